package io.keelson.quorum.controller;

import static io.keelson.model.Invariant.check;

import io.keelson.model.PartitionId;
import io.keelson.quorum.image.Candidate;
import io.keelson.quorum.image.Move;
import io.keelson.quorum.image.PartitionState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * One step of a partition's state, which keeps every candidate complete. Whoever leaves the ISR becomes eligible, and
 * the eligible set is cleared if the step ends with a leader and enough replicas in sync: only then can the high
 * watermark move on without them.
 */
final class PartitionChange {
    private final PartitionId id;
    private final PartitionState before;
    private final SortedMap<Integer, Candidate> isr = new TreeMap<>();
    private final SortedMap<Integer, Candidate> eligible = new TreeMap<>();
    private final List<Integer> replicas;
    private Optional<Move> move;
    private boolean isPinned;
    private int leader;
    private int minInSync;
    private boolean raisesLeaderEpoch;
    private boolean raisesPartitionEpoch;

    PartitionChange(PartitionId id, PartitionState before) {
        this.id = id;
        this.before = before;
        this.replicas = new ArrayList<>(before.replicas());
        this.move = before.move();
        this.isPinned = before.pinned();
        this.leader = before.leader();
        this.minInSync = before.minInSync();
        before.isr().forEach(member -> isr.put(member.nodeId(), member));
        before.eligible().forEach(member -> eligible.put(member.nodeId(), member));
    }

    PartitionId id() {
        return id;
    }

    List<Integer> replicas() {
        return List.copyOf(replicas);
    }

    /** The replicas, apart from those that are arriving and are no candidates. */
    List<Integer> home() {
        return replicas.stream()
                .filter(nodeId -> before.home().contains(nodeId)
                        || before.candidate(nodeId).isPresent())
                .toList();
    }

    boolean hasLeader() {
        return leader != PartitionState.NO_LEADER;
    }

    /** The leader epoch that this step will end with, as things stand. */
    int leaderEpoch() {
        return before.leaderEpoch() + (raisesLeaderEpoch ? 1 : 0);
    }

    /** In the order of the replicas, which is the order of preference. */
    List<Candidate> isr() {
        return inReplicaOrder(isr);
    }

    /** The ISR, then the eligible replicas. */
    List<Candidate> candidates() {
        return Stream.concat(isr().stream(), inReplicaOrder(eligible).stream()).toList();
    }

    void join(Candidate member) {
        eligible.remove(member.nodeId());
        isr.put(member.nodeId(), member);
    }

    void leave(int nodeId) {
        Candidate member = isr.remove(nodeId);
        if (member != null) {
            eligible.put(nodeId, member);
        }
        if (leader == nodeId) {
            leader = PartitionState.NO_LEADER;
            raisesLeaderEpoch = true;
        }
    }

    /** Takes the replica out of the ISR and bars it from election. */
    void lose(int nodeId, String why) {
        leave(nodeId);
        eligible.computeIfPresent(nodeId, (node, candidate) -> candidate.asLost(why));
    }

    /** A winner from outside the ISR starts a new one, since nothing says that the old members hold what it holds. */
    void elect(Candidate winner) {
        if (!winner.equals(isr.get(winner.nodeId()))) {
            List.copyOf(isr.keySet()).forEach(this::leave);
            join(winner);
        }
        leader = winner.nodeId();
        raisesLeaderEpoch = true;
    }

    /** The winner's log becomes the truth, so no other replica is known to be complete. */
    void electUncleanly(Candidate winner) {
        isr.clear();
        eligible.clear();
        elect(winner);
    }

    /** Begins a move, or gives the one under way another end. It drops no replica. */
    void moveTo(List<Integer> target) {
        move = Optional.of(new Move(
                move.map(Move::from).orElse(replicas),
                target,
                move.map(Move::epoch).orElse(leaderEpoch())));
        target.stream().filter(nodeId -> !replicas.contains(nodeId)).forEach(replicas::add);
    }

    /** The new epoch voids all that the replica has acknowledged, so it may delete its copy as soon as it sees this. */
    void drop(int nodeId) {
        leave(nodeId);
        eligible.remove(nodeId);
        replicas.remove(Integer.valueOf(nodeId));
        raisesLeaderEpoch = true;
        move = move.map(current -> new Move(current.from(), current.to(), leaderEpoch()));
    }

    /** Drops the replicas that the move does not end on. */
    void finishMove() {
        List<Integer> target = move.orElseThrow().to();
        replicas().stream().filter(nodeId -> !target.contains(nodeId)).forEach(this::drop);
        replicas.sort(Comparator.comparingInt(target::indexOf));
        move = Optional.empty();
    }

    void setPinned(boolean pinned) {
        isPinned = pinned;
    }

    void setMinInSync(int minimum) {
        minInSync = minimum;
    }

    void raiseLeaderEpoch() {
        raisesLeaderEpoch = true;
    }

    void raisePartitionEpoch() {
        raisesPartitionEpoch = true;
    }

    /** The next state, or empty if nothing changes. */
    Optional<PartitionState> result() {
        List<Candidate> nextIsr = isr();
        List<Candidate> nextEligible = hasLeader() && isr.size() >= minInSync ? List.of() : inReplicaOrder(eligible);
        boolean changes = raisesLeaderEpoch
                || raisesPartitionEpoch
                || minInSync != before.minInSync()
                || isPinned != before.pinned()
                || !move.equals(before.move())
                || !replicas.equals(before.replicas())
                || !nextIsr.equals(before.isr())
                || !nextEligible.equals(before.eligible());
        if (!changes) {
            return Optional.empty();
        }
        check(!nextIsr.isEmpty() || !nextEligible.isEmpty(), "a partition keeps a candidate", id);
        return Optional.of(new PartitionState(
                replicas,
                leader,
                leaderEpoch(),
                before.partitionEpoch() + 1,
                minInSync,
                nextIsr,
                nextEligible,
                move,
                isPinned));
    }

    private List<Candidate> inReplicaOrder(Map<Integer, Candidate> members) {
        return replicas.stream().filter(members::containsKey).map(members::get).toList();
    }
}
