package io.keelson.broker;

import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.model.PartitionId;
import io.keelson.proto.v1.Isolation;
import io.keelson.proto.v1.PartitionStorage;
import io.keelson.replication.CommittedLog;
import io.keelson.replication.Leader;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The calls of a {@link Broker} that clean logs up and describe them. Each for a partition goes to its leader here. */
public final class StorageCalls {
    private final Loop loop;
    private final Shards shards;

    StorageCalls(Loop loop, Shards shards) {
        this.loop = loop;
        this.shards = shards;
    }

    /** Deletes the records before the offset. The answer is the log's start, once every in-sync replica has it. */
    public void trim(PartitionId partition, long offset, Consumer<Answer<Long>> done) {
        ask(partition, (leader, reply) -> leader.steward().trim(offset, reply), done);
    }

    /** The same for all that is committed, up to any open transaction. */
    public void trimToEnd(PartitionId partition, Consumer<Answer<Long>> done) {
        ask(
                partition,
                (leader, reply) -> {
                    CommittedLog log = leader.committed(Isolation.READ_COMMITTED);
                    log.doubtAboutEnd()
                            .ifPresentOrElse(
                                    doubt -> reply.accept(Answer.refused(doubt)),
                                    () -> leader.steward().trim(log.endOffset(), reply));
                },
                done);
    }

    /** Starts a compaction on every replica, and answers with its target. */
    public void compact(PartitionId partition, Consumer<Answer<PartitionStorage>> done) {
        ask(
                partition,
                (leader, reply) -> leader.steward()
                        .compact()
                        .ifPresentOrElse(
                                refusal -> reply.accept(Answer.refused(refusal)),
                                () -> reply.accept(Answer.of(storageOf(leader)))),
                done);
    }

    public void describe(PartitionId partition, Consumer<Answer<PartitionStorage>> done) {
        ask(partition, (leader, reply) -> reply.accept(Answer.of(storageOf(leader))), done);
    }

    public Path dataDir() {
        return shards.dataDir();
    }

    /**
     * Gives the size of each open log on this node, whether it leads or follows.
     *
     * @param wanted is called on other loops
     */
    public void measureLogs(Predicate<PartitionId> wanted, Consumer<NavigableMap<PartitionId, Long>> done) {
        shards.askEach(shard -> shard.logs().sizesOf(wanted), loop, answers -> {
            NavigableMap<PartitionId, Long> sizes = new TreeMap<>();
            answers.forEach(sizes::putAll);
            done.accept(sizes);
        });
    }

    private static PartitionStorage storageOf(Leader leader) {
        return leader.steward().describe().toBuilder()
                .addAllOpenTransactions(leader.markers().describe())
                .build();
    }

    private <T> void ask(
            PartitionId partition, BiConsumer<Leader, Consumer<Answer<T>>> call, Consumer<Answer<T>> done) {
        Consumer<Answer<T>> reply = answer -> loop.execute(() -> done.accept(answer));
        shards.onLeader(
                partition, leader -> call.accept(leader, reply), refusal -> reply.accept(Answer.refused(refusal)));
    }
}
