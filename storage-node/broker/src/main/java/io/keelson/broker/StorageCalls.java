package io.keelson.broker;

import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.model.PartitionId;
import io.keelson.proto.v1.PartitionStorage;
import io.keelson.replication.Steward;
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
        ask(partition, (steward, reply) -> steward.trim(offset, reply), done);
    }

    /** Starts a compaction on every replica, and answers with its target. */
    public void compact(PartitionId partition, Consumer<Answer<PartitionStorage>> done) {
        ask(
                partition,
                (steward, reply) -> steward.compact()
                        .ifPresentOrElse(
                                refusal -> reply.accept(Answer.refused(refusal)),
                                () -> reply.accept(Answer.of(steward.describe()))),
                done);
    }

    public void describe(PartitionId partition, Consumer<Answer<PartitionStorage>> done) {
        ask(partition, (steward, reply) -> reply.accept(Answer.of(steward.describe())), done);
    }

    private <T> void ask(
            PartitionId partition, BiConsumer<Steward, Consumer<Answer<T>>> call, Consumer<Answer<T>> done) {
        Consumer<Answer<T>> reply = answer -> loop.execute(() -> done.accept(answer));
        shards.onOwner(
                partition,
                shard -> shard.replicas()
                        .leaderOf(partition)
                        .handle(
                                leader -> call.accept(leader.steward(), reply),
                                refusal -> reply.accept(Answer.refused(refusal))));
    }
}
