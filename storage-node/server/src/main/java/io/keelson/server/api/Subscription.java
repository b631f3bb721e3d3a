package io.keelson.server.api;

import io.keelson.batch.RecordBatch;
import io.keelson.broker.RecordCalls;
import io.keelson.loop.Alarm;
import io.keelson.model.PartitionId;
import io.keelson.proto.v1.FetchResult;
import io.keelson.proto.v1.Isolation;
import io.keelson.proto.v1.Subscribe;
import io.keelson.replication.Fetched;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;

/** One partition of a fetch stream: where its reader stands, and how much more it has asked for. */
final class Subscription {
    private final long id;
    private final PartitionId partition;
    private final Isolation isolation;
    private long offset;
    private OptionalInt lastEpoch;
    private long creditBytes;
    private boolean answered;

    /** Set while it waits for records to be committed. */
    Alarm watch = Alarm.NONE;

    /** Whether it is waiting for credit, rather than for a read or for records. */
    boolean isStarved;

    Subscription(Subscribe request) {
        this.id = request.getSubscription();
        this.partition = PartitionId.from(request.getPartition());
        this.isolation = request.getIsolation();
        this.offset = request.getOffset();
        this.lastEpoch = request.hasLastEpoch() ? OptionalInt.of(request.getLastEpoch()) : OptionalInt.empty();
        this.creditBytes = request.getCreditBytes();
    }

    long id() {
        return id;
    }

    boolean isAnswered() {
        return answered;
    }

    boolean hasCredit() {
        return creditBytes > 0;
    }

    void addCredit(int bytes) {
        creditBytes += bytes;
    }

    void read(RecordCalls records, int maxBytes, Consumer<Fetched> done) {

        records.fetch(
                partition,
                isolation,
                offset,
                lastEpoch,
                (int) Math.max(0, Math.min(creditBytes, maxBytes)),
                fetched -> done.accept(fetched.filtered()));
    }

    void awaitRecords(RecordCalls records, Runnable task) {
        watch = records.whenFetchable(partition, isolation, offset, task);
    }

    /** Whether there was more that it could have read. */
    boolean isBehind(Fetched fetched) {
        return fetched.isBehind(isolation);
    }

    /** Moves past what was read, and returns it as the reader will get it. */
    FetchResult advance(Fetched fetched) {
        answered = true;
        offset = fetched.nextOffset();
        List<RecordBatch> batches = fetched.slice().batches();
        if (!batches.isEmpty()) {
            lastEpoch = OptionalInt.of(batches.get(batches.size() - 1).leaderEpoch());
            creditBytes -= fetched.slice().sizeBytes();
        }
        FetchResult.Builder result = FetchResult.newBuilder()
                .setSubscription(id)
                .setBatches(fetched.slice().toByteString())
                .setNextOffset(fetched.nextOffset())
                .setLogStartOffset(fetched.logStartOffset())
                .setHighWatermark(fetched.highWatermark())
                .setLastStableOffset(fetched.stableOffset())
                .setCompactedEndOffset(fetched.compactedEndOffset())
                .setTombstoneEndOffset(fetched.tombstoneEndOffset());
        fetched.refusal().ifPresent(refusal -> result.setFailure(refusal.toProto()));
        return result.build();
    }
}
