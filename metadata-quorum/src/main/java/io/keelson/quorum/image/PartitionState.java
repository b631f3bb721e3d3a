package io.keelson.quorum.image;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Who holds and who leads one partition. The leader is in the ISR, and no node is both in the ISR and eligible.
 *
 * @param replicas the first is the preferred leader. During a move, those of both its sides
 * @param leaderEpoch rises with every change of leader, also to none, and when a replica reports damage or is dropped
 * @param partitionEpoch rises with every change
 * @param eligible outside the ISR, but the high watermark has not moved since they left it
 * @param pinned placed by hand, so the balancer moves it only off a node that is leaving or dead
 */
public record PartitionState(
        List<Integer> replicas,
        int leader,
        int leaderEpoch,
        int partitionEpoch,
        int minInSync,
        List<Candidate> isr,
        List<Candidate> eligible,
        Optional<Move> move,
        boolean pinned) {
    public static final int NO_LEADER = -1;

    public PartitionState {
        replicas = List.copyOf(replicas);
        isr = List.copyOf(isr);
        eligible = List.copyOf(eligible);
    }

    public boolean hasLeader() {
        return leader != NO_LEADER;
    }

    /** The replicas that it has, leaving out those that a move is adding. */
    public List<Integer> home() {
        return move.map(Move::from).orElse(replicas);
    }

    /** The replicas that it will have once any move is over. */
    public List<Integer> target() {
        return move.map(Move::to).orElse(replicas);
    }

    /** The replicas that a move is adding. */
    public List<Integer> arriving() {
        return move.isEmpty()
                ? List.of()
                : replicas.stream().filter(id -> !home().contains(id)).toList();
    }

    /** Replicas that are arriving do not count. */
    public boolean isFullyInSync() {
        return home().stream().allMatch(this::isInSync);
    }

    /** Whether it lacks a leader or, if that one is asked for, its preferred leader. */
    public boolean needsElection(boolean ofPreferred) {
        return ofPreferred ? leader != replicas.get(0) : !hasLeader();
    }

    /** Whether that very run of the node leads. A later run never resumes its leadership. */
    public boolean isLedBy(int nodeId, long nodeEpoch) {
        return leader == nodeId && isr.contains(new Candidate(nodeId, nodeEpoch, false, ""));
    }

    public boolean isInSync(int nodeId) {
        return isr.stream().anyMatch(member -> member.nodeId() == nodeId);
    }

    /** The node's entry in the ISR or among the eligible replicas. */
    public Optional<Candidate> candidate(int nodeId) {
        return Stream.concat(isr.stream(), eligible.stream())
                .filter(each -> each.nodeId() == nodeId)
                .findFirst();
    }
}
