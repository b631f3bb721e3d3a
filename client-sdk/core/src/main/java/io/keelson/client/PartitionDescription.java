package io.keelson.client;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Where a partition lives. Nodes are given by id.
 *
 * @param replicas the first is the preferred leader
 * @param isr the replicas that are in sync
 * @param eligible replicas outside the ISR that hold every committed record, and so may lead
 * @param minInSync how many replicas must be in sync for a write to commit
 * @param damage present if the partition has no leader and a copy is damaged: the nodes, the files and the remedy, to
 *     show to a person
 * @param move while it is present, the replicas are those of both its sides
 * @param isPinned placed by hand, so the balancer moves it only off a node that is leaving or dead
 */
public record PartitionDescription(
        TopicPartition topicPartition,
        OptionalInt leader,
        int leaderEpoch,
        List<Integer> replicas,
        List<Integer> isr,
        List<Integer> eligible,
        int minInSync,
        Optional<String> damage,
        Optional<ReplicaMove> move,
        boolean isPinned) {
    public PartitionDescription {
        replicas = List.copyOf(replicas);
        isr = List.copyOf(isr);
        eligible = List.copyOf(eligible);
    }

    public int partition() {
        return topicPartition.partition();
    }

    /** Whether every replica is in sync, apart from those that a move is adding. */
    public boolean isFullyInSync() {
        return isr.containsAll(move.map(ReplicaMove::from).orElse(replicas));
    }
}
