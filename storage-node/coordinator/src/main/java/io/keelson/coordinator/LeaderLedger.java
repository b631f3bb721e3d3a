package io.keelson.coordinator;

import io.keelson.batch.RecordBatch;
import io.keelson.coordinator.journal.Ledger;
import io.keelson.loop.Loop;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.Isolation;
import io.keelson.replication.Leader;
import java.util.Optional;
import java.util.function.Consumer;

/** A coordinator's partition, as its leader keeps it. */
record LeaderLedger(PartitionId partition, Leader leader, Loop loop) implements Ledger {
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
        return leader.objectionToOwnWrite();
    }

    @Override
    public void append(RecordBatch batch) {
        leader.appendOwn(batch);
    }

    @Override
    public void whenCommitted(Consumer<Optional<Refusal>> done) {
        leader.whenCommitted(answer -> loop.execute(() ->
                answer.handle(offset -> done.accept(Optional.empty()), refusal -> done.accept(Optional.of(refusal)))));
    }
}
