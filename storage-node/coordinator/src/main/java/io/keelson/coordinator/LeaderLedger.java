package io.keelson.coordinator;

import io.keelson.batch.RecordBatch;
import io.keelson.coordinator.journal.Ledger;
import io.keelson.loop.Loop;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Isolation;
import io.keelson.replication.Leader;
import java.util.Optional;
import java.util.function.Consumer;

/** A coordinator's partition, as its leader keeps it. Owned by the partition's loop. */
final class LeaderLedger implements Ledger {
    /** A client that gives up on a call can make another, so nothing else bounds what waits for a stalled disk. */
    private static final long MAX_UNCOMMITTED_BYTES = 4 << 20;

    private static final long BATCH_OVERHEAD_BYTES = 512;
    private static final Refusal BACKED_UP =
            new Refusal(ErrorCode.UNAVAILABLE, "Its earlier writes are waiting for the disks. Try again shortly.");

    private final PartitionId partition;
    private final Leader leader;
    private final Loop loop;
    private long uncommittedBytes;

    LeaderLedger(PartitionId partition, Leader leader, Loop loop) {
        this.partition = partition;
        this.leader = leader;
        this.loop = loop;
    }

    Leader leader() {
        return leader;
    }

    @Override
    public PartitionId partition() {
        return partition;
    }

    @Override
    public int leaderEpoch() {
        return leader.epoch();
    }

    @Override
    public Optional<Refusal> doubt() {
        return leader.committed(Isolation.READ_UNCOMMITTED).doubtAboutEnd();
    }

    @Override
    public Optional<Refusal> objectionToWrite() {
        return uncommittedBytes > MAX_UNCOMMITTED_BYTES ? Optional.of(BACKED_UP) : leader.objectionToOwnWrite();
    }

    @Override
    public void append(RecordBatch batch) {
        long bytes = batch.sizeBytes() + BATCH_OVERHEAD_BYTES;
        uncommittedBytes += bytes;
        leader.appendOwn(batch);
        leader.whenCommitted(answer -> uncommittedBytes -= bytes);
    }

    @Override
    public void whenCommitted(Consumer<Optional<Refusal>> done) {
        leader.whenCommitted(answer -> loop.execute(() ->
                answer.handle(offset -> done.accept(Optional.empty()), refusal -> done.accept(Optional.of(refusal)))));
    }
}
