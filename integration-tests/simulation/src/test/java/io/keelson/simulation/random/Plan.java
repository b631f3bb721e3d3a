package io.keelson.simulation.random;

import io.keelson.simulation.ClusterShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * What a seed has chosen before its run begins.
 *
 * @param victim the one node whose disk may be damaged, where the promise covers that
 * @param faults each run uses only some kinds, so that rare pairs of them meet often
 */
record Plan(
        ClusterShape shape,
        int partitions,
        int replicas,
        int minInSync,
        Policy policy,
        OptionalInt victim,
        List<Fault> faults,
        long meanMillisBetweenFaults,
        long durationMillis,
        boolean faultsFromTheStart) {
    static final long RESERVE_BYTES = 2_000_000;

    /** @param hasRoomToMove whether there must be more storage nodes than most partitions need */
    static Plan draw(Dice dice, boolean hasRoomToMove) {
        ClusterShape shape = tuned(
                dice,
                hasRoomToMove
                        ? roomy(dice)
                        : dice.of(
                                ClusterShape.combined(3),
                                ClusterShape.combined(3),
                                ClusterShape.combined(3),
                                ClusterShape.combined(3),
                                ClusterShape.combined(4),
                                new ClusterShape(5, 5, true, Map.of()),
                                ClusterShape.separate(1, 3),
                                ClusterShape.separate(3, 3),
                                new ClusterShape(dice.between(1, 2), 1, true, Map.of())));
        int replicas = Math.min(shape.storageNodes(), dice.of(2, 3, 3, 3, 3, 3, 4));
        int minInSync = Math.min(replicas, dice.of(1, 2, 2, 2, 2, 2, 3));
        // The metadata of a lone voter has no second copy.
        int firstExpendable = shape.voters() == 1 ? 2 : 1;
        OptionalInt victim =
                minInSync >= 2 ? OptionalInt.of(dice.between(firstExpendable, shape.nodes())) : OptionalInt.empty();
        List<Fault> faults = new ArrayList<>();
        while (faults.isEmpty()) {
            Stream.of(Fault.values())
                    .filter(fault -> dice.oneIn(2) && (victim.isPresent() || !fault.damagesADisk()))
                    .forEach(faults::add);
        }
        return new Plan(
                shape,
                dice.between(1, 4),
                replicas,
                minInSync,
                Policy.draw(dice),
                victim,
                faults,
                dice.anyScale(200, 2500),
                dice.between(5000, 13_000),
                dice.oneIn(6));
    }

    private static ClusterShape roomy(Dice dice) {
        return dice.of(
                        ClusterShape.combined(4),
                        ClusterShape.combined(5),
                        new ClusterShape(5, 5, true, Map.of()),
                        new ClusterShape(4, 1, true, Map.of()),
                        ClusterShape.separate(1, 4))
                .with("move.max.bytes.per.second", dice.of(20_000, 1 << 20))
                .with("balance.interval.ms", dice.of(300, 2000))
                .with("balance.rebuild.after.ms", dice.of(1000, 3000, 600_000))
                .with("balance.max.moves", dice.of(1, 32));
    }

    private static ClusterShape tuned(Dice dice, ClusterShape shape) {
        return shape.with("log.segment.bytes", dice.of(1024, 1024, 4096, 100_000))
                .with("log.redo.bytes", dice.of(0, 32_768, 65_536, 400_000))
                .with("log.scrub.interval.ms", dice.of(3000, 10_000))
                .with("log.retention.check.interval.ms", dice.of(50, 300, 1000))
                .with("log.cleaner.backoff.ms", dice.of(50, 300, 1000))
                .with("log.cleaner.dedupe.buffer.size", dice.of(512, 65_536))
                .with("log.cleaner.io.max.bytes.per.second", dice.of(500_000, 1 << 27))
                .with("disk.reserve.bytes", RESERVE_BYTES)
                .with("topic.delete.grace.ms", dice.of(0, 1500))
                .with("log.roll.ms", dice.of(700, 600_000))
                .with("broker.session.timeout.ms", dice.of(1000, 1000, 2000))
                .with("replica.lag.time.max.ms", dice.of(300, 1000, 5000))
                .with("replica.fetch.max.bytes", dice.of(1, 500, 1 << 20))
                .with("leader.imbalance.check.interval.seconds", dice.of(1, 3, 30))
                .with("metadata.log.max.record.bytes.between.snapshots", dice.of(300, 3000, 1 << 20))
                .with("queued.max.request.bytes", dice.of(1 << 16, 1 << 25))
                .with("num.network.threads", dice.of(1, 1, 2));
    }
}
