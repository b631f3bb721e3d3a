package io.keelson.broker;

import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.model.PartitionId;
import io.keelson.proto.v1.PartitionStorage;
import io.keelson.replication.Leader;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The calls of a {@link Broker} that clean logs up and describe them. Each goes to the partition's leader here. */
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

    private static PartitionStorage storageOf(Leader leader) {
        return leader.steward().describe().toBuilder()
                .addAllOpenTransactions(leader.markers().describe())
                .build();
    }

    private <T> void ask(
            PartitionId partition, BiConsumer<Leader, Consumer<Answer<T>>> call, Consumer<Answer<T>> done) {
        Consumer<Answer<T>> reply = answer -> loop.execute(() -> done.accept(answer));
        shards.onOwner(
                partition,
                shard -> shard.replicas()
                        .leaderOf(partition)
                        .handle(
                                leader -> call.accept(leader, reply),
                                refusal -> reply.accept(Answer.refused(refusal))));
    }
}
