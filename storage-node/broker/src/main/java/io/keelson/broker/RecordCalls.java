package io.keelson.broker;

import io.keelson.broker.access.Access;
import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.model.Authorship;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.UserText;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.AclEntry.Operation;
import io.keelson.proto.v1.AclEntry.Resource;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Isolation;
import io.keelson.quorum.ControlPlane;
import io.keelson.replication.CommittedLog;
import io.keelson.replication.Fetched;
import io.keelson.replication.log.ProducerStatus;
import io.keelson.security.Measure;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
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
    private final Traffic traffic;
    private final Access access;

    RecordCalls(Station station, Access access) {
        this.loop = station.loop();
        this.shards = station.shards;
        this.control = station.control;
        this.produceMemory = station.produceMemory();
        this.traffic = station.traffic;
        this.access = access;
    }

    /**
     * Validates and writes one batch, and takes over its bytes. A partition's batches are appended in the order of
     * these calls. With {@code ACKS_NONE} the answer comes as for {@code ACKS_LEADER}.
     *
     * @param author counts only for a batch that has the transactional bit
     */
    public void produce(
            PartitionId partition, ByteBuffer bytes, Acks acks, Authorship author, Consumer<Answer<Written>> done) {
        Optional<Refusal> objection = objectionToWrite(partition, author);
        access.throttle().charge(Measure.PRODUCER_BYTE_RATE, bytes.remaining());
        long heldBytes = objection.isPresent() ? 0 : bytes.remaining() + BATCH_OVERHEAD_BYTES;
        produceMemory.charge(heldBytes);
        Consumer<Answer<Written>> reply = onThisLoop(traffic.writes.timing(loop, answer -> {
            produceMemory.release(heldBytes);
            answer.handle(written -> {}, refusal -> traffic.onRefusedWrite());
            done.accept(answer);
        }));
        if (objection.isPresent()) {
            reply.accept(Answer.refused(objection.get()));
            return;
        }
        shards.onOwner(
                partition,
                shard -> shard.produce(
                        partition, bytes, acks, author, batch -> traffic.onValid(partition.topic(), batch), reply));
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
        Consumer<Fetched> reply = onThisLoop(traffic.reads.timing(loop, fetched -> {
            traffic.onRead(partition.topic(), fetched.slice());
            access.throttle().charge(Measure.CONSUMER_BYTE_RATE, fetched.slice().sizeBytes());
            done.accept(fetched);
        }));
        Consumer<Refusal> refuse = refusal -> reply.accept(Fetched.refused(refusal));
        int portionBytes = access.throttle().portionOf(maxBytes);
        access.objectionTo(Operation.READ, partition.topic())
                .ifPresentOrElse(
                        refuse,
                        () -> onCommitted(
                                partition,
                                isolation,
                                log -> log.readAsStored(offset, lastEpoch, portionBytes, reply),
                                refuse));
    }

    /** Runs the task once a fetch at the offset has something to say. It may still run just after being cancelled. */
    public Alarm whenFetchable(PartitionId partition, Isolation isolation, long offset, Runnable task) {
        return access.isBound()
                ? new GuardedWatch(partition, isolation, offset, task)
                : watch(partition, isolation, offset, task);
    }

    private Alarm watch(PartitionId partition, Isolation isolation, long offset, Runnable task) {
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
        Consumer<Refusal> refuse = refusal -> reply.accept(Answer.refused(refusal));
        access.objectionTo(Operation.READ, partition.topic())
                .ifPresentOrElse(
                        refuse,
                        () -> shards.onLeader(
                                partition,
                                leader ->
                                        reply.accept(Answer.of(leader.markers().describeProducers())),
                                refuse));
    }

    public void newProducerId(Consumer<Answer<Long>> done) {
        Optional<Refusal> objection = access.mayOnSome(Operation.WRITE, Resource.TOPIC)
                ? Optional.empty()
                : access.objectionOnCluster(Operation.IDEMPOTENT_WRITE)
                        .map(denial -> Refusal.of(
                                denial.code(),
                                "%s may write to no topic. An administrator can grant that with `keelson acl add`.",
                                UserText.quote(access.principal())));
        objection.ifPresentOrElse(
                denial -> onThisLoop(done).accept(Answer.refused(denial)),
                () -> control.ask(loop, ControlPlane::newProducerId, done));
    }

    private Optional<Refusal> objectionToWrite(PartitionId partition, Authorship author) {
        Optional<Refusal> objection = author.transactionalId().isEmpty()
                ? Optional.empty()
                : access.objectionTo(Operation.WRITE, Resource.TRANSACTIONAL_ID, author.transactionalId());
        return objection
                .or(() -> access.objectionTo(Operation.WRITE, partition.topic()))
                .or(() -> produceMemory.isOverrun() ? Optional.of(OVERRUN) : Optional.empty());
    }

    private void onCommitted(
            PartitionId partition, Isolation isolation, Consumer<CommittedLog> task, Consumer<Refusal> otherwise) {
        shards.onLeader(partition, leader -> task.accept(leader.committed(isolation)), otherwise);
    }

    private <T> Consumer<T> onThisLoop(Consumer<T> done) {
        return result -> loop.execute(() -> done.accept(result));
    }

    /** Also fires when the ACLs change, so that a reader which has lost its right hears so at once. */
    private final class GuardedWatch implements Alarm {
        private final Runnable task;
        private final Alarm onAcls;
        private final Alarm onRecords;
        private boolean isOver;

        GuardedWatch(PartitionId partition, Isolation isolation, long offset, Runnable task) {
            this.task = task;
            this.onRecords = watch(partition, isolation, offset, () -> fire(false));
            this.onAcls = access.whenAclsChange(() -> fire(true));
        }

        @Override
        public void cancel() {
            isOver = true;
            onAcls.cancel();
            onRecords.cancel();
        }

        private void fire(boolean byAcls) {
            if (!isOver) {
                isOver = true;
                (byAcls ? onRecords : onAcls).cancel();
                task.run();
            }
        }
    }
}
