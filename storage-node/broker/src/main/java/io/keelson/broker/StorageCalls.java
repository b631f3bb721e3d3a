package io.keelson.broker;

import io.keelson.broker.access.Access;
import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.AclEntry.Operation;
import io.keelson.proto.v1.AclEntry.Resource;
import io.keelson.proto.v1.Isolation;
import io.keelson.proto.v1.PartitionStorage;
import io.keelson.quorum.controller.Protection;
import io.keelson.quorum.image.Topic;
import io.keelson.replication.CommittedLog;
import io.keelson.replication.Leader;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The calls of a {@link Broker} that clean logs up and describe them. Each for a partition goes to its leader here. */
public final class StorageCalls {
    private final Loop loop;
    private final Shards shards;
    private final Station station;
    private final Access access;

    StorageCalls(Station station, Access access) {
        this.loop = station.loop();
        this.shards = station.shards;
        this.station = station;
        this.access = access;
    }

    /** Deletes the records before the offset. The answer is the log's start, once every in-sync replica has it. */
    public void trim(PartitionId partition, long offset, Consumer<Answer<Long>> done) {
        askToTrim(
                partition,
                (leader, reply) -> leader.steward().trim(offset, reply),
                reported("trim", partition, " to " + offset, done));
    }

    /** The same for all that is committed, up to any open transaction. */
    public void trimToEnd(PartitionId partition, Consumer<Answer<Long>> done) {
        askToTrim(
                partition,
                (leader, reply) -> {
                    CommittedLog log = leader.committed(Isolation.READ_COMMITTED);
                    log.doubtAboutEnd()
                            .ifPresentOrElse(
                                    doubt -> reply.accept(Answer.refused(doubt)),
                                    () -> leader.steward().trim(log.endOffset(), reply));
                },
                reported("trim", partition, " to its end", done));
    }

    /** Starts a compaction on every replica, and answers with its target. */
    public void compact(PartitionId partition, Consumer<Answer<PartitionStorage>> done) {
        ask(
                Operation.ALTER,
                partition,
                (leader, reply) -> leader.steward()
                        .compact()
                        .ifPresentOrElse(
                                refusal -> reply.accept(Answer.refused(refusal)),
                                () -> reply.accept(Answer.of(storageOf(leader)))),
                reported("compact", partition, "", done));
    }

    public void describe(PartitionId partition, Consumer<Answer<PartitionStorage>> done) {
        ask(Operation.DESCRIBE, partition, (leader, reply) -> reply.accept(Answer.of(storageOf(leader))), done);
    }

    public void describeWithSegments(PartitionId partition, Consumer<Answer<PartitionStorage>> done) {
        ask(
                Operation.DESCRIBE,
                partition,
                (leader, reply) -> reply.accept(Answer.of(storageOf(leader).toBuilder()
                        .addAllSegmentRuns(leader.steward().describeSegments())
                        .build())),
                done);
    }

    public Path dataDir() {
        return shards.dataDir();
    }

    /**
     * Gives the size of each open log on this node, whether it leads or follows.
     *
     * @param wanted is called on other loops
     */
    public void measureLogs(Predicate<PartitionId> wanted, Consumer<Answer<NavigableMap<PartitionId, Long>>> done) {
        Optional<Refusal> objection = access.objectionOnCluster(Operation.DESCRIBE);
        if (objection.isPresent()) {
            loop.execute(() -> done.accept(Answer.refused(objection.get())));
            return;
        }
        shards.askEach(shard -> shard.logs().sizesOf(wanted), loop, answers -> {
            NavigableMap<PartitionId, Long> sizes = new TreeMap<>();
            answers.forEach(sizes::putAll);
            done.accept(Answer.of(sizes));
        });
    }

    private static PartitionStorage storageOf(Leader leader) {
        return leader.steward().describe().toBuilder()
                .addAllOpenTransactions(leader.markers().describe())
                .build();
    }

    private <T> Consumer<Answer<T>> reported(
            String action, PartitionId partition, String extent, Consumer<Answer<T>> done) {
        String topic = station.view()
                .image()
                .topic(partition.topic())
                .map(Topic::name)
                .orElse(partition.topic().toString());
        Consumer<Optional<Refusal>> report = failure ->
                access.reportChange(action, Resource.TOPIC, topic, "partition " + partition.index() + extent, failure);
        return answer -> {
            answer.handle(any -> report.accept(Optional.empty()), refusal -> report.accept(Optional.of(refusal)));
            done.accept(answer);
        };
    }

    private void askToTrim(
            PartitionId partition, BiConsumer<Leader, Consumer<Answer<Long>>> trim, Consumer<Answer<Long>> done) {
        Optional<Refusal> objection = station.view()
                .image()
                .topic(partition.topic())
                .flatMap(topic -> new Protection(station.settings).objectionTo(topic, "be trimmed"));
        ask(
                Operation.DELETE,
                partition,
                objection.isEmpty() ? trim : (leader, reply) -> reply.accept(Answer.refused(objection.get())),
                done);
    }

    private <T> void ask(
            Operation operation,
            PartitionId partition,
            BiConsumer<Leader, Consumer<Answer<T>>> call,
            Consumer<Answer<T>> done) {
        Consumer<Answer<T>> reply = answer -> loop.execute(() -> done.accept(answer));
        Consumer<Refusal> refuse = refusal -> reply.accept(Answer.refused(refusal));
        access.objectionTo(operation, partition.topic())
                .ifPresentOrElse(
                        refuse, () -> shards.onLeader(partition, leader -> call.accept(leader, reply), refuse));
    }
}
