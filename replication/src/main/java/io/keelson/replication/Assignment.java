package io.keelson.replication;

import java.util.List;

/**
 * What the metadata says of a partition, from this node's point of view.
 *
 * @param name for messages, such as {@code orders-0}
 * @param leader a node id, or {@link #NO_LEADER}
 * @param arriving the replicas that a move is adding
 * @param standing of this run of this node. What the metadata says of an earlier run does not carry over.
 */
public record Assignment(
        String name,
        int leader,
        int leaderEpoch,
        int partitionEpoch,
        int minInSync,
        List<Integer> replicas,
        List<Integer> arriving,
        List<Integer> isr,
        Standing standing) {
    public static final int NO_LEADER = -1;

    /** How far the controller relies on this replica. */
    public enum Standing {
        LEADER,
        IN_SYNC,
        /** Outside the ISR, and may still be elected. */
        ELIGIBLE,
        OUT_OF_SYNC
    }

    public Assignment {
        replicas = List.copyOf(replicas);
        arriving = List.copyOf(arriving);
        isr = List.copyOf(isr);
    }

    boolean hasLeader() {
        return leader != NO_LEADER;
    }

    boolean isInSync() {
        return standing == Standing.LEADER || standing == Standing.IN_SYNC;
    }
}
