package io.keelson.broker;

import io.keelson.broker.access.Access;
import io.keelson.loop.Loop;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.AclEntry.Operation;
import io.keelson.proto.v1.Isolation;
import io.keelson.replication.CommittedLog;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The calls of a {@link Broker} that look offsets up. Each goes to the partition's leader here, and comes back. */
public final class OffsetCalls {
    private final Loop loop;
    private final Shards shards;
    private final Access access;

    OffsetCalls(Loop loop, Shards shards, Access access) {
        this.access = access;
        this.loop = loop;
        this.shards = shards;
    }

    public void earliest(PartitionId partition, Consumer<OffsetFound> done) {
        find(
                partition,
                Isolation.READ_UNCOMMITTED,
                (log, reply) -> reply.accept(OffsetFound.at(log.startOffset())),
                done);
    }

    public void latest(PartitionId partition, Isolation isolation, Consumer<OffsetFound> done) {
        find(
                partition,
                isolation,
                (log, reply) -> reply.accept(log.doubtAboutEnd()
                        .map(doubt -> OffsetFound.inDoubt(doubt, log.endOffset()))
                        .orElseGet(() -> OffsetFound.at(log.endOffset()))),
                done);
    }

    /** Finds the first record that a reader at the offset would get, or at the log's start if that is later. */
    public void firstUnread(PartitionId partition, Isolation isolation, long offset, Consumer<OffsetFound> done) {
        find(
                partition,
                isolation,
                (log, reply) -> new UnreadSearch(log, reply).from(Math.max(offset, log.startOffset())),
                done);
    }

    public void atTime(PartitionId partition, Isolation isolation, long timestampMillis, Consumer<OffsetFound> done) {
        find(partition, isolation, (log, reply) -> search(log, timestampMillis, reply), done);
    }

    /** Finds the first record that has the highest timestamp. */
    public void youngest(PartitionId partition, Isolation isolation, Consumer<OffsetFound> done) {
        find(partition, isolation, (log, reply) -> bisect(log, OffsetFound.NOTHING, 0, Long.MAX_VALUE, reply), done);
    }

    /** Finds where the log stops agreeing with a reader that has seen the epoch, which may be a successor's. */
    public void endOfEpoch(PartitionId partition, int epoch, Consumer<OffsetFound> done) {
        ask(
                partition,
                Isolation.READ_UNCOMMITTED,
                (log, reply) -> reply.accept(log.endOfEpoch(epoch)
                        .map(end -> OffsetFound.at(end.getEndOffset()).inEpoch(end.getEpoch()))
                        .or(() -> log.doubtAboutEnd().map(OffsetFound::refused))
                        .orElse(OffsetFound.NOTHING)),
                done);
    }

    /** Any record younger than the best so far has a timestamp in this range, inclusive. */
    private static void bisect(CommittedLog log, OffsetFound best, long low, long high, Consumer<OffsetFound> done) {
        long middle = low + (high - low) / 2;
        search(log, middle, found -> {
            boolean exists = found.timestampMillis().isPresent();
            long millis = found.timestampMillis().orElse(middle);
            if (found.refusal().isPresent() || (exists && millis >= high)) {
                done.accept(found);
            } else if (exists) {
                bisect(log, found, millis + 1, high, done);
            } else if (middle == low) {
                done.accept(best);
            } else {
                bisect(log, best, low, middle - 1, done);
            }
        });
    }

    private static void search(CommittedLog log, long timestampMillis, Consumer<OffsetFound> done) {
        log.findByTime(
                timestampMillis,
                answer -> answer.handle(
                        found -> done.accept(found.map(OffsetFound::at).orElse(OffsetFound.NOTHING)),
                        refusal -> done.accept(OffsetFound.refused(refusal))));
    }

    /** Adds the epoch of the offset that the query finds. */
    private void find(
            PartitionId partition,
            Isolation isolation,
            BiConsumer<CommittedLog, Consumer<OffsetFound>> query,
            Consumer<OffsetFound> done) {
        ask(
                partition,
                isolation,
                (log, reply) -> query.accept(
                        log,
                        found -> reply.accept(
                                found.offset().isPresent()
                                        ? found.inEpoch(
                                                log.epochAt(found.offset().getAsLong()))
                                        : found)),
                done);
    }

    private void ask(
            PartitionId partition,
            Isolation isolation,
            BiConsumer<CommittedLog, Consumer<OffsetFound>> query,
            Consumer<OffsetFound> done) {
        Consumer<OffsetFound> reply = found -> loop.execute(() -> done.accept(found));
        Consumer<Refusal> refuse = refusal -> reply.accept(OffsetFound.refused(refusal));
        access.objectionTo(Operation.DESCRIBE, partition.topic())
                .ifPresentOrElse(
                        refuse,
                        () -> shards.onLeader(
                                partition, leader -> query.accept(leader.committed(isolation), reply), refuse));
    }
}
