package io.keelson.log;

import static io.keelson.model.Invariant.check;
import static io.keelson.model.Invariant.checkAtMost;

import io.keelson.batch.RecordBatch;
import io.keelson.log.redo.RedoLog;
import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.Baseline;
import io.keelson.proto.peer.v1.Origin;
import io.keelson.replication.log.Cleanup;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.LogSlice;
import io.keelson.replication.log.ProducerTable;
import io.keelson.replication.log.ReplicaLog;
import io.keelson.replication.log.TimedOffset;
import io.keelson.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A replica's log on disk. It belongs to the loop that was given to {@link LogStore#open}.
 *
 * <p>One write is in flight at a time: a commit, a seal or a rework. What is appended meanwhile forms the next commit.
 * Reads, snapshots and clean-up run beside the first two, and a rework waits for them. The first job that fails takes
 * the log offline.
 */
public final class PartitionLog implements ReplicaLog {
    private final LogFolder folder;
    private final LoopShare share;
    private final Checkpointer.Entry checkpoint;
    private final LogMetrics metrics;
    private final long producerExpirationMillis;
    private final LogActivity activity;

    private final LogScrub scrub;
    private final LogCleanup cleanup;
    private LogTail.RollPolicy rollPolicy;
    private LogTail tail;
    private LogContents contents;
    private Committer committer;
    private Marks marks;

    private @Nullable Rework rework;

    PartitionLog(
            LogFolder folder,
            Restoration.Result restored,
            Settings topicSettings,
            long producerExpirationMillis,
            LoopShare share,
            Checkpointer.Entry checkpoint,
            LogMetrics metrics) {
        this.folder = folder;
        this.share = share;
        this.checkpoint = checkpoint;
        this.metrics = metrics;
        this.producerExpirationMillis = producerExpirationMillis;
        activity = new LogActivity(folder, share, metrics, this::startNextWrite, this::onStopped);

        scrub = new LogScrub(activity, metrics);
        CleanupRules rules = CleanupRules.of(topicSettings);
        cleanup = new LogCleanup(this, folder, share, metrics, rules);
        rollPolicy = rules.roll();
        marks = checkpoint.marks();
        takeOver(restored);
    }

    /** Takes the topic's new effective settings, which apply from the next append. */
    public void reconfigure(Settings topicSettings) {
        CleanupRules rules = CleanupRules.of(topicSettings);
        rollPolicy = rules.roll();
        cleanup.reconfigure(rules);
    }

    /** What its segments hold. Unlike the rest, this may be asked while it is being reworked, or after a fault. */
    public long sizeBytes() {
        return Segment.sizeOf(contents.segments());
    }

    @Override
    public long firstOffset() {
        return manifest().firstOffset();
    }

    @Override
    public long startOffset() {
        return marks.startOffset();
    }

    @Override
    public long endOffset() {
        return tail.endOffset();
    }

    @Override
    public long syncedEndOffset() {
        return marks.syncedEndOffset();
    }

    @Override
    public long highWatermark() {
        return marks.highWatermark();
    }

    @Override
    public EpochHistory epochs() {
        return tail.epochs();
    }

    @Override
    public ProducerTable producers() {
        return tail.producers();
    }

    @Override
    public Baseline baseline() {
        return manifest().baseline();
    }

    @Override
    public Cleanup cleanup() {
        return cleanup;
    }

    @Override
    public void listen(Listener listener) {
        activity.listen(listener);
    }

    @Override
    public void advanceHighWatermark(long offset) {
        if (isFree() && offset > highWatermark()) {
            checkAtMost("the high watermark", offset, "the synced end", syncedEndOffset(), this);
            publish(new Marks(startOffset(), syncedEndOffset(), offset));
            producers().transactions().onCommitted(offset);
            contents.onCommitted(offset);
            cleanup.onCommitted();
        }
    }

    @Override
    public Optional<Refusal> refusalToLead(int sizeBytes) {
        return share.space().refusalToLead(sizeBytes);
    }

    @Override
    public boolean hasRoomToFollow(int sizeBytes) {
        return share.space().hasRoomToFollow(sizeBytes);
    }

    @Override
    public void append(RecordBatch batch, long appendTimeMillis) {
        if (!takesRequests()) {
            return;
        }
        check(batch.baseOffset() == endOffset(), "a batch starts at the end offset", this);
        checkAtMost("a batch's size", batch.sizeBytes(), "the limit", Limits.MAX_STORED_BATCH_BYTES, this);
        Appended appended = tail.append(batch, appendTimeMillis, rollPolicy);
        contents.add(appended);
        committer.onAppended(appended);
        activity.wake();
    }

    @Override
    public Optional<LogSlice> readRecent(long offset, long belowOffset, int maxBytes) {
        if (!takesRequests()) {
            return Optional.empty();
        }
        checkAtMost("the first offset", firstOffset(), "a read's offset", offset, this);
        check(offset < belowOffset, "a read asks for at least one offset", this);
        checkAtMost("a read's limit", belowOffset, "the end offset", endOffset(), this);
        return contents.readRecent(offset, belowOffset, maxBytes);
    }

    @Override
    public void read(long offset, long belowOffset, int maxBytes, Consumer<LogSlice> done) {
        if (!takesRequests()) {
            return;
        }
        Consumer<LogSlice> deliver = slice -> done.accept(isCutting() ? LogSlice.EMPTY : slice);
        Optional<LogSlice> recent = readRecent(offset, belowOffset, maxBytes);
        if (recent.isPresent()) {
            activity.answer(() -> deliver.accept(recent.get()));
        } else {
            activity.read(contents.reading(offset, belowOffset, maxBytes, epochs()), deliver);
        }
    }

    @Override
    public boolean mayHaveAborted(long offset) {
        return contents.hasAbortAfter(offset);
    }

    @Override
    public void readWithAborts(long offset, long belowOffset, int maxBytes, Consumer<LogSlice> done) {
        if (takesRequests()) {
            checkAtMost("a read's limit", belowOffset, "the stable offset", stableOffset(), this);
            activity.read(
                    contents.readingWithAborts(offset, belowOffset, maxBytes, epochs()),
                    slice -> done.accept(isCutting() ? LogSlice.EMPTY : slice));
        }
    }

    @Override
    public void findByTime(long timestampMillis, long belowOffset, Consumer<Optional<TimedOffset>> done) {
        if (takesRequests()) {
            activity.read(contents.searching(timestampMillis, marks, epochs()), found -> {
                long limit = rework == null ? belowOffset : Math.min(belowOffset, rework.endOffset());
                done.accept(found.filter(record -> record.offset() < limit));
            });
        }
    }

    @Override
    public void truncate(long endOffset, Runnable done) {
        request(Rework.truncating(this, folder, endOffset, done));
    }

    @Override
    public void adopt(Baseline baseline, Runnable done) {
        request(Rework.adopting(this, folder, baseline, done));
    }

    @Override
    public void restart(Origin origin, Baseline baseline, Runnable done) {
        request(Rework.restarting(this, folder, Manifest.startingAt(origin, baseline), done));
    }

    @Override
    public String toString() {
        return "the log of " + folder.name();
    }

    /** Through this the store stops the log, and clean-up runs its jobs. */
    LogActivity activity() {
        return activity;
    }

    LogContents contents() {
        return contents;
    }

    /** Whether a job other than a write may start. */
    boolean isFree() {
        return activity.isOnline() && rework == null;
    }

    /** Lets the last segment take no more batches. Clean-up hears once that holds on disk. */
    void seal() {
        tail.seal();
        activity.wake();
    }

    /** For reading the log again, up to about this offset. */
    Survey surveyAt(long offset) {
        return new Survey(
                folder, producerExpirationMillis, contents.appendTimeAt(offset).orElseGet(share.clock()::latestMillis));
    }

    /** A new manifest is durable. Gives the segments that are no longer part of the log. */
    List<Segment> onManifest() {
        publish(marks.following(manifest()));
        List<Segment> obsolete = contents.follow(manifest());
        share.loop().execute(activity::announceCleanup);
        return obsolete;
    }

    Manifest manifest() {
        return cleanup.manifest();
    }

    Marks marks() {
        return marks;
    }

    /** Has the checkpoint written with these marks, which counts as this log's write. */
    void record(Marks lowered, Runnable done) {
        publish(lowered);
        activity.record(checkpoint, done);
    }

    /** A commit has ended, and left these segments so. */
    void onSynced(Group group, List<Segment> changed) {
        contents.onSynced(group, changed);
        publish(marks.syncedTo(changed.get(changed.size() - 1).endOffset()));
        if (!isCutting()) {
            activity.announceSync();
        }
        if (group.producersAtFirstRoll() != null) {
            cleanup.proceed();
        }
    }

    void abandonCleanup() {
        cleanup.abandon();
    }

    RedoLog redo() {
        return share.redo();
    }

    void replaceWith(Restoration.Result restored) {
        release();
        takeOver(restored);
    }

    void endRework(Runnable done) {
        rework = null;
        if (activity.isOnline()) {
            activity.wake();
            done.run();
            cleanup.proceed();
        } else {
            startNextWrite();
        }
    }

    /** Takes one step of a scrub, and calls back whatever happens, perhaps from inside this call. */
    void scrub(Stretch stretch, Consumer<LogScrub.Progress> done) {
        if (!activity.isOnline() || stretch.offset() >= syncedEndOffset()) {
            done.accept(LogScrub.Progress.OVER);
        } else if (rework != null) {
            done.accept(new LogScrub.Progress(stretch, 0));
        } else if (stretch.equals(Stretch.WHOLE)) {
            cleanup.verifyManifest();
            scrub.begin(done);
        } else if (stretch.offset() < firstOffset()) {
            done.accept(new LogScrub.Progress(new Stretch(firstOffset(), stretch.endOffset()), 0));
        } else {
            scrub.verify(
                    folder,
                    contents.segmentAt(stretch.offset()),
                    epochs(),
                    manifest().floorOffset(),
                    stretch,
                    done);
        }
    }

    private boolean takesRequests() {
        check(!activity.isOnline() || rework == null, "no request comes during a rework", this);
        return activity.isOnline();
    }

    private boolean isCutting() {
        return rework != null && rework.isCutting();
    }

    private void startNextWrite() {
        if (scrub.wantsWriter()) {
            committer.checkSideFiles(scrub, new Stretch(firstOffset(), syncedEndOffset()));
        } else if (tail.hasGroup()) {
            committer.commit();
        } else if (rework != null) {
            if (!activity.isReading()) {
                rework.start();
            }
        } else if (tail.takeSeal()) {
            long endOffset = endOffset();
            committer.roll(() -> {
                contents.onSealed(endOffset);
                cleanup.proceed();
            });
        } else {
            committer.snapshotIfDue();
        }
    }

    private void request(Rework next) {
        if (takesRequests()) {
            rework = next;
            activity.wake();
        }
    }

    private void takeOver(Restoration.Result restored) {
        tail = new LogTail(restored.end(), producerExpirationMillis);
        contents = new LogContents(folder, restored, share, metrics);
        committer =
                new Committer(this, tail, new LogWriter(folder, producerExpirationMillis, restored), share, metrics);
        cleanup.reset(restored.manifest());
        publish(marks.syncedTo(restored.end().endOffset()).following(restored.manifest()));
    }

    private void publish(Marks newMarks) {
        marks = newMarks;
        checkpoint.publish(newMarks);
    }

    private void onStopped() {
        share.redo().onOffline(folder.folderName());
        abandonCleanup();
        release();
    }

    private void release() {
        contents.discard();
        scrub.abandon();
        committer.discard();
    }
}
