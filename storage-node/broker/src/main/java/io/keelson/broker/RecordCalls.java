package io.keelson.broker;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Meter;
import com.codahale.metrics.MetricRegistry;
import io.keelson.batch.RecordBatch;
import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.model.Authorship;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Isolation;
import io.keelson.quorum.ControlPlane;
import io.keelson.replication.CommittedLog;
import io.keelson.replication.Fetched;
import io.keelson.replication.log.ProducerStatus;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;

/** The calls of a {@link Broker} that write and read records. Each goes to the partition's loop and comes back. */
public final class RecordCalls {
    /** What a batch costs to keep, beyond its bytes. Without it, tiny batches would slip past the budget. */
    public static final int BATCH_OVERHEAD_BYTES = 512;

    public static final Refusal OVERRUN = new Refusal(
            ErrorCode.UNAVAILABLE,
            "The node holds as many unfinished writes as it may. Send more slowly, or raise"
                    + " queued.max.request.bytes.");

    private final Loop loop;
    private final Shards shards;
    private final ControlCalls control;
    private final MemoryBudget produceMemory;
    private final Meter bytesIn;
    private final Meter recordsIn;
    private final Meter bytesOut;
    private final Counter reads;
    private final Counter refusedWrites;

    RecordCalls(Loop loop, Shards shards, ControlCalls control, MemoryBudget produceMemory, MetricRegistry metrics) {
        this.loop = loop;
        this.shards = shards;
        this.control = control;
        this.produceMemory = produceMemory;
        this.bytesIn = metrics.meter("broker.produce.bytes");
        this.recordsIn = metrics.meter("broker.produce.records");
        this.bytesOut = metrics.meter("broker.fetch.bytes");
        this.reads = metrics.counter("broker.fetch.reads");
        this.refusedWrites = metrics.counter("broker.produce.failures");
    }

    /**
     * Validates and writes one batch, and takes over its bytes. A partition's batches are appended in the order of
     * these calls. With {@code ACKS_NONE} the answer comes as for {@code ACKS_LEADER}.
     *
     * @param author counts only for a batch that has the transactional bit
     */
    public void produce(
            PartitionId partition, ByteBuffer bytes, Acks acks, Authorship author, Consumer<Answer<Written>> done) {
        boolean overrun = produceMemory.isOverrun();
        long heldBytes = overrun ? 0 : bytes.remaining() + BATCH_OVERHEAD_BYTES;
        produceMemory.charge(heldBytes);
        Consumer<Answer<Written>> reply = onThisLoop(answer -> {
            produceMemory.release(heldBytes);
            answer.handle(written -> {}, refusal -> refusedWrites.inc());
            done.accept(answer);
        });
        if (overrun) {
            reply.accept(Answer.refused(OVERRUN));
            return;
        }
        shards.onOwner(partition, shard -> shard.produce(partition, bytes, acks, author, this::count, reply));
    }

    /**
     * Reads what is committed from the offset on, without waiting for more: whole batches within {@code maxBytes}, and
     * at least one unless that is 0. They are as stored, so use {@link Fetched#filtered} for a reader that does not
     * filter.
     *
     * @param lastEpoch the leader epoch of the record before the offset, if the reader has seen it
     */
    public void fetch(
            PartitionId partition,
            Isolation isolation,
            long offset,
            OptionalInt lastEpoch,
            int maxBytes,
            Consumer<Fetched> done) {
        Consumer<Fetched> reply = onThisLoop(fetched -> {
            reads.inc();
            bytesOut.mark(fetched.slice().sizeBytes());
            done.accept(fetched);
        });
        onCommitted(
                partition,
                isolation,
                log -> log.readAsStored(offset, lastEpoch, maxBytes, reply),
                refusal -> reply.accept(Fetched.refused(refusal)));
    }

    /** Runs the task once a fetch at the offset has something to say. It may still run just after being cancelled. */
    public Alarm whenFetchable(PartitionId partition, Isolation isolation, long offset, Runnable task) {
        Runnable watcher = () -> loop.execute(task);
        onCommitted(partition, isolation, log -> log.watch(offset, watcher), refusal -> watcher.run());
        return () -> onCommitted(partition, isolation, log -> log.unwatch(watcher), refusal -> {});
    }

    /** Says whether a client should look for another leader: because there is one, or there may be one unseen. */
    public void isDeposed(PartitionId partition, Consumer<Boolean> done) {
        Consumer<Boolean> reply = onThisLoop(done);
        shards.onLeader(
                partition, leader -> reply.accept(leader.fearOfSuccessor().isPresent()), refusal -> reply.accept(true));
    }

    public void describeProducers(PartitionId partition, Consumer<Answer<List<ProducerStatus>>> done) {
        Consumer<Answer<List<ProducerStatus>>> reply = onThisLoop(done);
        shards.onLeader(
                partition,
                leader -> reply.accept(Answer.of(leader.markers().describeProducers())),
                refusal -> reply.accept(Answer.refused(refusal)));
    }

    public void newProducerId(Consumer<Answer<Long>> done) {
        control.ask(loop, ControlPlane::newProducerId, done);
    }

    private void count(RecordBatch batch) {
        bytesIn.mark(batch.sizeBytes());
        recordsIn.mark(batch.recordCount());
    }

    private void onCommitted(
            PartitionId partition, Isolation isolation, Consumer<CommittedLog> task, Consumer<Refusal> otherwise) {
        shards.onLeader(partition, leader -> task.accept(leader.committed(isolation)), otherwise);
    }

    private <T> Consumer<T> onThisLoop(Consumer<T> done) {
        return result -> loop.execute(() -> done.accept(result));
    }
}
