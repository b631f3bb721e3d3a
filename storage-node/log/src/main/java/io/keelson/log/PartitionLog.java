package io.keelson.log;

import static io.keelson.model.Invariant.check;
import static io.keelson.model.Invariant.checkAtMost;

import io.keelson.batch.RecordBatch;
import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.LogSlice;
import io.keelson.replication.log.ProducerTable;
import io.keelson.replication.log.ReplicaLog;
import io.keelson.replication.log.TimedOffset;
import io.keelson.settings.Settings;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A replica's log on disk. It belongs to the loop that was given to {@link LogStore#open}.
 *
 * <p>One write is in flight at a time: a commit, a snapshot or a truncation. What is appended meanwhile forms the next
 * commit. Reads run beside commits and snapshots, and a truncation waits for them. The first job that fails takes the
 * log offline.
 */
public final class PartitionLog implements ReplicaLog {
    private record Truncation(long endOffset, Runnable done) {}

    private final LogFolder folder;
    private final LoopShare share;
    private final Checkpointer.Entry checkpoint;
    private final LogMetrics metrics;
    private final long producerExpirationMillis;
    private final LogActivity activity;
    private final SnapshotSchedule.Debt snapshotDebt;

    private final LogScrub scrub;
    private LogTail.RollPolicy rollPolicy;
    private LogTail tail;
    private LogContents contents;
    private LogWriter writer;
    private Marks marks;

    /** The producers as of the end of the group that was last taken, if a snapshot is to follow that group. */
    private @Nullable ByteBuffer producersToSnapshot;

    private @Nullable Truncation truncation;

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
        activity = new LogActivity(folder, share, metrics, this::startNextWrite, this::release);
        snapshotDebt = share.snapshots().newDebt(activity::wake);
        scrub = new LogScrub(activity, metrics);
        rollPolicy = LogTail.RollPolicy.of(topicSettings);
        marks = checkpoint.marks();
        adopt(restored);
    }

    /** Takes the topic's new effective settings, which apply from the next append. */
    public void reconfigure(Settings topicSettings) {
        rollPolicy = LogTail.RollPolicy.of(topicSettings);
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
    public void listen(Listener listener) {
        activity.listen(listener);
    }

    @Override
    public void advanceHighWatermark(long offset) {
        if (activity.isOnline() && truncation == null && offset > highWatermark()) {
            checkAtMost("the high watermark", offset, "the synced end", syncedEndOffset(), this);
            publish(new Marks(startOffset(), syncedEndOffset(), offset));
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
        checkAtMost("a batch's size", batch.sizeBytes(), "the limit", Limits.MAX_BATCH_BYTES, this);
        Appended appended = tail.append(batch, appendTimeMillis, rollPolicy);
        contents.add(appended);
        if (appended.startsSegment()) {
            snapshotDebt.clear();
        }
        snapshotDebt.add(batch.sizeBytes());
        activity.wake();
    }

    @Override
    public Optional<LogSlice> readRecent(long offset, long belowOffset, int maxBytes) {
        if (!takesRequests()) {
            return Optional.empty();
        }
        checkAtMost("the start offset", startOffset(), "a read's offset", offset, this);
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
    public void findByTime(long timestampMillis, long belowOffset, Consumer<Optional<TimedOffset>> done) {
        if (takesRequests()) {
            activity.read(contents.searching(timestampMillis, syncedEndOffset(), epochs()), found -> {
                long limit = truncation == null ? belowOffset : Math.min(belowOffset, truncation.endOffset());
                done.accept(found.filter(record -> record.offset() < limit));
            });
        }
    }

    @Override
    public void truncate(long endOffset, Runnable done) {
        if (takesRequests()) {
            truncation = new Truncation(Math.max(endOffset, startOffset()), done);
            activity.wake();
        }
    }

    @Override
    public String toString() {
        return "the log of " + folder.name();
    }

    /** Through this the store stops the log. */
    LogActivity activity() {
        return activity;
    }

    /** Takes one step of a scrub, and calls back whatever happens, perhaps from inside this call. */
    void scrub(Stretch stretch, Consumer<LogScrub.Progress> done) {
        if (!activity.isOnline() || stretch.offset() >= syncedEndOffset()) {
            done.accept(LogScrub.Progress.OVER);
        } else if (truncation != null) {
            done.accept(new LogScrub.Progress(stretch, 0));
        } else if (stretch.equals(Stretch.WHOLE)) {
            scrub.begin(done);
        } else {
            scrub.verify(folder, contents.segmentAt(stretch.offset()), epochs(), stretch, done);
        }
    }

    private boolean takesRequests() {
        check(!activity.isOnline() || truncation == null, "no request comes during a truncation", this);
        return activity.isOnline();
    }

    private boolean isCutting() {
        return truncation != null && truncation.endOffset() < endOffset();
    }

    private void startNextWrite() {
        if (producersToSnapshot != null) {
            snapshot(producersToSnapshot);
        } else if (scrub.wantsWriter()) {
            scrub.checkSideFiles(writer, new Stretch(startOffset(), syncedEndOffset()), snapshotDebt);
        } else if (tail.hasGroup()) {
            commit();
        } else if (truncation != null) {
            startTruncation(truncation);
        } else if (activity.isOnline() ? snapshotDebt.isDue() : snapshotDebt.isOwed()) {
            snapshot(captureProducers());
        }
    }

    private void commit() {
        Group group = tail.takeGroup();
        // The table describes the end of the log, which under load is on disk at no other moment than after this group.
        producersToSnapshot = snapshotDebt.isDue() ? captureProducers() : null;
        LogWriter current = writer;
        long committed = highWatermark();
        long startNanos = share.loop().nowNanos();
        activity.write(() -> current.commit(group, committed), changed -> {
            metrics.syncNanos().update(share.loop().nowNanos() - startNanos);
            metrics.groupBatches().update(group.batches().size());
            metrics.writtenBytes().inc(group.sizeBytes());
            contents.onSynced(group, changed);
            publish(marks.syncedTo(changed.get(changed.size() - 1).endOffset()));
            if (!isCutting()) {
                activity.announceSync();
            }
        });
    }

    private ByteBuffer captureProducers() {
        snapshotDebt.clear();
        return producers().encode();
    }

    private void snapshot(ByteBuffer producers) {
        producersToSnapshot = null;
        LogWriter current = writer;
        long committed = highWatermark();
        activity.write(() -> current.snapshot(producers, committed));
    }

    private void startTruncation(Truncation request) {
        if (activity.isReading()) {
            return;
        }
        if (!isCutting()) {
            endTruncation(request);
            return;
        }
        Survey survey = new Survey(folder, producerExpirationMillis, contents.appendTimeAt(request.endOffset()));
        activity.write(() -> survey.toTruncate(request.endOffset()), found -> {
            // The checkpoint goes first, or a crash after the cut would look like damage.
            publish(marks.syncedTo(found.end().endOffset()));
            activity.record(checkpoint, () -> cut(found, request));
        });
    }

    private void cut(Survey.Findings found, Truncation request) {
        activity.write(() -> Restoration.apply(folder, found), restored -> {
            release();
            adopt(restored);
            endTruncation(request);
        });
    }

    private void endTruncation(Truncation request) {
        truncation = null;
        if (activity.isOnline()) {
            activity.wake();
            request.done().run();
        } else {
            startNextWrite();
        }
    }

    private void adopt(Restoration.Result restored) {
        tail = new LogTail(restored.end(), producerExpirationMillis);
        contents = new LogContents(folder, restored.segments(), share, metrics);
        writer = new LogWriter(folder, producerExpirationMillis, restored);
        publish(marks.syncedTo(restored.end().endOffset()));
    }

    private void publish(Marks newMarks) {
        marks = newMarks;
        checkpoint.publish(newMarks);
    }

    private void release() {
        contents.discard();
        scrub.abandon();
        snapshotDebt.clear();
        tail.takeGroup();
    }
}
