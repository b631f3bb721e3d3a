package io.keelson.replication;

import static io.keelson.model.Invariant.check;

import io.keelson.batch.Batches;
import io.keelson.batch.RecordBatch;
import io.keelson.loop.Loop;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.Baseline;
import io.keelson.proto.peer.v1.Origin;
import io.keelson.proto.v1.EpochEnd;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.replication.log.Cleanup;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.LogFault;
import io.keelson.replication.log.LogSlice;
import io.keelson.replication.log.Positions;
import io.keelson.replication.log.ProducerTable;
import io.keelson.replication.log.ReplicaLog;
import io.keelson.replication.log.TimedOffset;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** A log in memory. Its disk takes a millisecond for each job, unless the test holds that kind of job back. */
final class FakeLog implements ReplicaLog {
    static final int CACHED_BATCHES = 4;

    /** The kinds of work that the disk does. */
    enum Job {
        SYNC,
        READ,
        TRUNCATE
    }

    private record Held(Job job, Runnable work) {}

    final FakeCleanup cleanup = new FakeCleanup(() -> this.listener.onCleaned());

    /** What the log says of its clean-up, though it keeps every batch. */
    long firstOffset;

    EpochEnd baselinePosition = Positions.ORIGIN;

    private final Loop loop;
    private final List<RecordBatch> batches = new ArrayList<>();
    private final Set<Job> stalled = EnumSet.noneOf(Job.class);
    private final List<Held> held = new ArrayList<>();
    private EpochHistory epochs = EpochHistory.EMPTY;
    private ProducerTable producers = new ProducerTable(Long.MAX_VALUE);
    private Listener listener;
    private long syncedEndOffset;
    private long highWatermark;
    private long readMillis = 1;
    private int diskReads;
    private int truncations;
    private boolean truncating;
    private boolean closed;
    private boolean isFull;

    FakeLog(Loop loop) {
        this.loop = loop;
    }

    void stall(Job job) {
        stalled.add(job);
    }

    void resume() {
        stalled.clear();
        held.forEach(job -> submit(job.job, job.work));
        held.clear();
    }

    void setFull(boolean full) {
        isFull = full;
    }

    void takeMillisToRead(long millis) {
        readMillis = millis;
    }

    void fail() {
        closed = true;
        listener.onFault(new LogFault(LogFault.Kind.IO_ERROR, "the disk broke"));
    }

    /** Closes this log, and returns what a power cut leaves of it. */
    FakeLog afterPowerCut() {
        closed = true;
        FakeLog reopened = new FakeLog(loop);
        batches.stream().filter(batch -> batch.endOffset() <= syncedEndOffset).forEach(reopened::add);
        reopened.syncedEndOffset = reopened.endOffset();
        return reopened;
    }

    List<String> values() {
        return Batches.valuesOf(batches);
    }

    int diskReads() {
        return diskReads;
    }

    int truncations() {
        return truncations;
    }

    @Override
    public long firstOffset() {
        return firstOffset;
    }

    @Override
    public Baseline baseline() {
        return Baseline.newBuilder().setPosition(baselinePosition).build();
    }

    @Override
    public Cleanup cleanup() {
        return cleanup;
    }

    @Override
    public long startOffset() {
        return cleanup.startOffset;
    }

    @Override
    public long endOffset() {
        return batches.isEmpty() ? 0 : batches.get(batches.size() - 1).endOffset();
    }

    @Override
    public long syncedEndOffset() {
        return syncedEndOffset;
    }

    @Override
    public long highWatermark() {
        return highWatermark;
    }

    @Override
    public void advanceHighWatermark(long offset) {
        check(!truncating && highWatermark <= offset && offset <= syncedEndOffset, "the watermark is on disk", offset);
        highWatermark = offset;
    }

    @Override
    public EpochHistory epochs() {
        return epochs;
    }

    @Override
    public ProducerTable producers() {
        return producers;
    }

    @Override
    public Optional<Refusal> refusalToLead(int sizeBytes) {
        return isFull ? Optional.of(new Refusal(ErrorCode.DISK_FULL, "The disk is full.")) : Optional.empty();
    }

    @Override
    public boolean hasRoomToFollow(int sizeBytes) {
        return !isFull;
    }

    @Override
    public void append(RecordBatch batch, long appendTimeMillis) {
        check(!truncating && batch.baseOffset() == endOffset(), "a batch continues the log", batch);
        add(batch);
        int truncationsBefore = truncations;
        submit(Job.SYNC, () -> {
            if (truncations == truncationsBefore && batch.endOffset() > syncedEndOffset) {
                syncedEndOffset = batch.endOffset();
                listener.onSynced();
            }
        });
    }

    @Override
    public Optional<LogSlice> readRecent(long offset, long belowOffset, int maxBytes) {
        long cachedFrom =
                batches.get(Math.max(0, batches.size() - CACHED_BATCHES)).baseOffset();
        return offset < cachedFrom ? Optional.empty() : Optional.of(slice(offset, belowOffset, maxBytes));
    }

    @Override
    public void read(long offset, long belowOffset, int maxBytes, Consumer<LogSlice> done) {
        LogSlice slice = slice(offset, belowOffset, maxBytes);
        int truncationsBefore = truncations;
        diskReads++;
        submit(Job.READ, () -> done.accept(truncations == truncationsBefore ? slice : LogSlice.EMPTY));
    }

    @Override
    public void findByTime(long timestampMillis, long belowOffset, Consumer<Optional<TimedOffset>> done) {
        Optional<TimedOffset> found = batches.stream()
                .filter(batch -> batch.endOffset() <= belowOffset && batch.maxTimestampMillis() >= timestampMillis)
                .map(batch -> new TimedOffset(batch.baseOffset(), batch.maxTimestampMillis()))
                .findFirst();
        submit(Job.READ, () -> done.accept(found));
    }

    @Override
    public void truncate(long endOffset, Runnable done) {
        check(!truncating, "one truncation runs at a time", endOffset);
        truncating = true;
        truncations++;
        submit(Job.TRUNCATE, () -> {
            List<RecordBatch> kept = batches.stream()
                    .filter(batch -> batch.endOffset() <= endOffset)
                    .toList();
            batches.clear();
            epochs = EpochHistory.EMPTY;
            producers = new ProducerTable(Long.MAX_VALUE);
            kept.forEach(this::add);
            syncedEndOffset = endOffset();
            highWatermark = Math.min(highWatermark, syncedEndOffset);
            truncating = false;
            done.run();
        });
    }

    @Override
    public void adopt(Baseline baseline, Runnable done) {
        throw new AssertionError("No leader here has a baseline");
    }

    @Override
    public void restart(Origin origin, Baseline baseline, Runnable done) {
        throw new AssertionError("No leader here has dropped a batch");
    }

    @Override
    public void listen(Listener next) {
        listener = next;
    }

    /** Puts a batch in the log, with no sync to follow. */
    void add(RecordBatch batch) {
        epochs = epochs.after(batch);
        producers.apply(batch, loop.wallClockMillis());
        batches.add(batch);
    }

    private LogSlice slice(long offset, long belowOffset, int maxBytes) {
        check(!truncating && offset < belowOffset && belowOffset <= endOffset(), "a read is within the log", offset);
        List<RecordBatch> found = new ArrayList<>();
        int sizeBytes = 0;
        for (RecordBatch batch : batches) {
            if (batch.endOffset() > offset && batch.endOffset() <= belowOffset) {
                sizeBytes += batch.sizeBytes();
                if (found.isEmpty() || sizeBytes <= maxBytes) {
                    found.add(batch);
                }
            }
        }
        return new LogSlice(found, loop.wallClockMillis());
    }

    private void submit(Job job, Runnable work) {
        loop.schedule(job == Job.READ ? readMillis : 1, () -> {
            if (stalled.contains(job)) {
                held.add(new Held(job, work));
            } else if (!closed) {
                work.run();
            }
        });
    }

    @Override
    public boolean mayHaveAborted(long offset) {
        return false;
    }

    @Override
    public void readWithAborts(long offset, long belowOffset, int maxBytes, Consumer<LogSlice> done) {
        throw new UnsupportedOperationException("This log indexes no aborts");
    }
}
