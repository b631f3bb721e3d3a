package io.keelson.replication;

import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.CleanupOrders;
import io.keelson.proto.peer.v1.Probe;
import io.keelson.proto.peer.v1.Round;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The latest probe for each partition of a loop, held until its replica can answer. A leader often hears of its
 * election before its followers do, and waiting here is quicker than having it ask again.
 */
final class Probes {
    private static final Comparator<Round> AGE =
            Comparator.comparingInt(Round::getLeaderEpoch).thenComparingInt(Round::getNumber);

    /** A probe, and the stream that the answer must take. */
    record Held(Upstream upstream, Round round, Probe probe) {}

    private final Map<PartitionId, Held> held = new LinkedHashMap<>();

    static boolean isOlder(Round round, Round than) {
        return AGE.compare(round, than) < 0;
    }

    void hold(PartitionId partition, Held probe) {
        if (held.size() < Limits.MAX_PARTITIONS_PER_CLUSTER || held.containsKey(partition)) {
            held.merge(partition, probe, (earlier, later) -> isOlder(later.round, earlier.round) ? earlier : later);
        }
    }

    /** The probe of the assignment's leader, if it has come. One of a later epoch stays, and any other is dropped. */
    @Nullable
    Held take(PartitionId partition, Assignment assignment) {
        Held probe = held.get(partition);
        if (probe == null || probe.round.getLeaderEpoch() > assignment.leaderEpoch()) {
            return null;
        }
        held.remove(partition);
        boolean isCurrent = probe.round.getLeaderEpoch() == assignment.leaderEpoch()
                && probe.upstream.leaderId() == assignment.leader();
        return isCurrent ? probe : null;
    }

    boolean bringsOrdersOtherThan(CleanupOrders orders, PartitionId partition) {
        Held probe = held.get(partition);
        return probe != null && !probe.probe.getOrders().equals(orders);
    }

    /** One of a later epoch stays, for the replica may be about to come back. */
    void forgetThrough(PartitionId partition, int leaderEpoch) {
        held.computeIfPresent(partition, (id, probe) -> probe.round.getLeaderEpoch() > leaderEpoch ? probe : null);
    }

    void forgetAllFrom(Upstream upstream) {
        held.values().removeIf(probe -> probe.upstream.equals(upstream));
    }
}
