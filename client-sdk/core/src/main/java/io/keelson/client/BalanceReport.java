package io.keelson.client;

import java.util.List;

/**
 * What the balancer has begun, or would.
 *
 * @param hasMore whether more moves will follow these
 * @param obstacles what keeps it from doing all that it would, for a person to read
 */
public record BalanceReport(List<Step> steps, boolean hasMore, List<String> obstacles) {
    /** Why a partition moves. */
    public enum Cause {
        DECOMMISSION,
        DEAD_NODE,
        RACKS,
        REPLICA_COUNT,
        DISK_USE,
        LEADER_COUNT,
        /** One that this client is too old to know. */
        OTHER
    }

    /** One move, with the size that the partition's leader last reported. */
    public record Step(ReplicaMove move, long sizeBytes, Cause cause) {}

    public BalanceReport {
        steps = List.copyOf(steps);
        obstacles = List.copyOf(obstacles);
    }
}
