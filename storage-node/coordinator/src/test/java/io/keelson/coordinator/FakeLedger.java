package io.keelson.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordCursor;
import io.keelson.coordinator.journal.Ledger;
import io.keelson.loop.Loop;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.ErrorCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** One epoch of a coordinator's partition. It commits in the next turn, unless it is held. */
final class FakeLedger implements Ledger {
    static final Refusal DEPOSED = new Refusal(ErrorCode.NOT_LEADER, "It has been replaced.");

    /** A key and its value, or null. */
    record Stored(ByteString key, ByteString value) {}

    private record Waiter(int endOffset, Consumer<Optional<Refusal>> done) {}

    final List<Stored> records;
    int committed;
    Optional<Refusal> objection = Optional.empty();

    private final Loop loop;
    private final PartitionId partition;
    private final int epoch;
    private final Deque<Waiter> waiters = new ArrayDeque<>();
    private boolean isHeld;
    private boolean isOver;

    FakeLedger(Loop loop, PartitionId partition, int epoch, List<Stored> inherited) {
        this.loop = loop;
        this.partition = partition;
        this.epoch = epoch;
        this.records = new ArrayList<>(inherited);
        this.committed = records.size();
    }

    void hold() {
        isHeld = true;
    }

    void release() {
        isHeld = false;
        loop.execute(this::commit);
    }

    void stepDown() {
        isOver = true;
        objection = Optional.of(DEPOSED);
        waiters.forEach(waiter -> loop.execute(() -> waiter.done.accept(Optional.of(DEPOSED))));
        waiters.clear();
    }

    @Override
    public PartitionId partition() {
        return partition;
    }

    @Override
    public int leaderEpoch() {
        return epoch;
    }

    @Override
    public Optional<Refusal> doubt() {
        return isOver ? Optional.of(DEPOSED) : Optional.empty();
    }

    @Override
    public Optional<Refusal> objectionToWrite() {
        return objection;
    }

    @Override
    public void append(RecordBatch batch) {
        assertThat(objection).isEmpty();
        for (RecordCursor record = batch.records(); record.advance(); ) {
            records.add(new Stored(
                    ByteString.copyFrom(record.key()),
                    record.isTombstone() ? null : ByteString.copyFrom(record.value())));
        }
        loop.execute(this::commit);
    }

    @Override
    public void whenCommitted(Consumer<Optional<Refusal>> done) {
        if (isOver) {
            loop.execute(() -> done.accept(Optional.of(DEPOSED)));
        } else {
            waiters.add(new Waiter(records.size(), done));
            loop.execute(this::commit);
        }
    }

    private void commit() {
        if (!isHeld && !isOver) {
            committed = records.size();
        }
        while (!waiters.isEmpty() && waiters.element().endOffset <= committed) {
            Waiter waiter = waiters.remove();
            loop.execute(() -> waiter.done.accept(Optional.empty()));
        }
    }
}
