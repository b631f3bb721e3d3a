package io.keelson.log;

import static io.keelson.model.Invariant.check;
import static io.keelson.model.Invariant.checkAtMost;

import io.keelson.batch.RecordBatch;
import io.keelson.loop.Deferred;
import io.keelson.model.Limits;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.LogFault;
import io.keelson.replication.log.LogSlice;
import io.keelson.replication.log.ProducerTable;
import io.keelson.replication.log.ReplicaLog;
import io.keelson.replication.log.TimedOffset;
import io.keelson.settings.Settings;
import java.io.IOException;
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
    private enum State {
        ONLINE,
        /** Takes no requests and makes no callbacks, but finishes its writes. */
        CLOSING,
        CLOSED,
        /** Faulted or abandoned, perhaps with writes undone. */
        OFFLINE
    }

    private record Truncation(long endOffset, Runnable done) {}

    private final LogFolder folder;
    private final LoopShare share;
    private final Checkpointer.Entry checkpoint;
    private final LogMetrics metrics;
    private final long producerExpirationMillis;
    private final Deferred nextWrite;
    private final SnapshotSchedule.Debt snapshotDebt;

    private LogTail.RollPolicy rollPolicy;
    private LogTail tail;
    private LogContents contents;
    private LogWriter writer;
    private Marks marks;

    private State state = State.ONLINE;
    private boolean isWriting;
    private int readsInFlight;

    /** The producers as of the end of the group that was last taken, if a snapshot is to follow that group. */
    private @Nullable ByteBuffer producersToSnapshot;

    private @Nullable Truncation truncation;
    private @Nullable Listener listener;
    private @Nullable Consumer<Boolean> onStopped;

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
        nextWrite = new Deferred(share.loop(), this::proceed);
        snapshotDebt = share.snapshots().newDebt(nextWrite::request);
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
    public void listen(Listener newListener) {
        listener = newListener;
    }

    @Override
    public void advanceHighWatermark(long offset) {
        if (state == State.ONLINE && truncation == null && offset > highWatermark()) {
            checkAtMost("the high watermark", offset, "the synced end", syncedEndOffset(), this);
            publish(new Marks(startOffset(), syncedEndOffset(), offset));
        }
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
        nextWrite.request();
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
        Consumer<LogSlice> deliver = slice -> endRead(() -> done.accept(isCutting() ? LogSlice.EMPTY : slice));
        Optional<LogSlice> recent = readRecent(offset, belowOffset, maxBytes);
        readsInFlight++;
        if (recent.isPresent()) {
            share.loop().execute(() -> deliver.accept(recent.get()));
        } else {
            share.jobs().run(contents.reading(offset, belowOffset, maxBytes, epochs()), deliver, this::onReadFailed);
        }
    }

    @Override
    public void findByTime(long timestampMillis, long belowOffset, Consumer<Optional<TimedOffset>> done) {
        if (!takesRequests()) {
            return;
        }
        readsInFlight++;
        Consumer<Optional<TimedOffset>> deliver = found -> endRead(() -> {
            long limit = truncation == null ? belowOffset : Math.min(belowOffset, truncation.endOffset());
            done.accept(found.filter(record -> record.offset() < limit));
        });
        share.jobs().run(contents.searching(timestampMillis, syncedEndOffset(), epochs()), deliver, this::onReadFailed);
    }

    @Override
    public void truncate(long endOffset, Runnable done) {
        if (takesRequests()) {
            truncation = new Truncation(Math.max(endOffset, startOffset()), done);
            nextWrite.request();
        }
    }

    @Override
    public String toString() {
        return "the log of " + folder.name();
    }

    /** Syncs and snapshots all that was appended. Once no job is left, it says whether that worked. */
    void close(Consumer<Boolean> synced) {
        if (state == State.ONLINE) {
            state = State.CLOSING;
        }
        onStopped = synced;
        nextWrite.request();
    }

    /** Drops whatever is not yet being written, and calls back once no job is left. */
    void abandon(Runnable stopped) {
        stop(State.OFFLINE);
        close(synced -> stopped.run());
    }

    private boolean takesRequests() {
        check(state != State.ONLINE || truncation == null, "no request comes during a truncation", this);
        return state == State.ONLINE;
    }

    private boolean isStopped() {
        return state == State.CLOSED || state == State.OFFLINE;
    }

    private boolean isCutting() {
        return truncation != null && truncation.endOffset() < endOffset();
    }

    /** Starts the next write, if none is in flight. */
    private void proceed() {
        if (isWriting) {
            return;
        }
        if (isStopped()) {
            reportStopped();
        } else if (producersToSnapshot != null) {
            snapshot(producersToSnapshot);
        } else if (tail.hasGroup()) {
            commit();
        } else if (truncation != null) {
            startTruncation(truncation);
        } else if (snapshotDebt.isDue() || (state == State.CLOSING && snapshotDebt.isOwed())) {
            snapshot(captureProducers());
        } else if (state == State.CLOSING) {
            stop(State.CLOSED);
            reportStopped();
        }
    }

    private void commit() {
        Group group = tail.takeGroup();
        // The table describes the end of the log, which under load is on disk at no other moment than after this group.
        producersToSnapshot = snapshotDebt.isDue() ? captureProducers() : null;
        LogWriter current = writer;
        long committed = highWatermark();
        long startNanos = share.loop().nowNanos();
        write(() -> current.commit(group, committed), changed -> {
            metrics.syncNanos().update(share.loop().nowNanos() - startNanos);
            metrics.groupBatches().update(group.batches().size());
            metrics.writtenBytes().inc(group.sizeBytes());
            contents.onSynced(group, changed);
            publish(marks.syncedTo(changed.get(changed.size() - 1).endOffset()));
            if (state == State.ONLINE && !isCutting() && listener != null) {
                listener.onSynced();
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
        isWriting = true;
        share.jobs()
                .perform(() -> current.snapshot(producers, committed), () -> endWrite(() -> {}), this::onWriteFailed);
    }

    private void startTruncation(Truncation request) {
        if (readsInFlight > 0) {
            return;
        }
        if (!isCutting()) {
            endTruncation(request);
            return;
        }
        Survey survey = new Survey(folder, producerExpirationMillis, contents.appendTimeAt(request.endOffset()));
        write(() -> survey.toTruncate(request.endOffset()), found -> {
            // The checkpoint goes first, or a crash after the cut would look like damage.
            publish(marks.syncedTo(found.end().endOffset()));
            isWriting = true;
            checkpoint.recordNow(share.loop(), () -> endWrite(() -> cut(found, request)), this::onWriteFailed);
        });
    }

    private void cut(Survey.Findings found, Truncation request) {
        write(() -> Restoration.apply(folder, found), restored -> {
            contents.discard();
            snapshotDebt.clear();
            adopt(restored);
            endTruncation(request);
        });
    }

    private void endTruncation(Truncation request) {
        truncation = null;
        nextWrite.request();
        if (state == State.ONLINE) {
            request.done().run();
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

    private <T> void write(DiskJobs.Job<T> job, Consumer<T> done) {
        isWriting = true;
        share.jobs().run(job, result -> endWrite(() -> done.accept(result)), this::onWriteFailed);
    }

    private void endWrite(Runnable then) {
        isWriting = false;
        if (!isStopped()) {
            then.run();
        }
        proceed();
    }

    private void endRead(Runnable then) {
        readsInFlight--;
        if (state == State.ONLINE) {
            then.run();
        }
        if (truncation != null || state != State.ONLINE) {
            nextWrite.request();
        }
    }

    private void onWriteFailed(IOException cause) {
        endWrite(() -> fence(cause));
    }

    private void onReadFailed(IOException cause) {
        fence(cause);
        endRead(() -> {});
    }

    /** Never tries again: after a failed force, a second one can report success for bytes that are lost. */
    private void fence(IOException cause) {
        if (state == State.OFFLINE) {
            return;
        }
        boolean wasOnline = state == State.ONLINE;
        stop(State.OFFLINE);
        LogFault fault = FaultReporter.report(folder.name(), cause, metrics);
        if (wasOnline && listener != null) {
            listener.onFault(fault);
        }
    }

    private void stop(State last) {
        if (!isStopped()) {
            contents.discard();
            snapshotDebt.clear();
            tail.takeGroup();
        }
        state = last;
    }

    private void reportStopped() {
        Consumer<Boolean> waiting = onStopped;
        if (waiting != null && readsInFlight == 0) {
            onStopped = null;
            waiting.accept(state == State.CLOSED);
        }
    }
}
