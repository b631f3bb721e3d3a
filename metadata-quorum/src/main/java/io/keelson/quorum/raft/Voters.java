package io.keelson.quorum.raft;

import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.RaftVoters;
import io.keelson.proto.v1.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * The voters of a cluster at some point in its log.
 *
 * @param members in order of node id
 * @param vacantNodeIds nodes whose lost store has been removed, and whose new store is yet to be added
 */
record Voters(String clusterId, List<Member> members, List<Integer> vacantNodeIds) {
    /** What an empty log has. */
    static final Voters NONE = new Voters("", List.of(), List.of());

    Voters {
        members = members.stream().sorted().toList();
        vacantNodeIds = List.copyOf(vacantNodeIds);
    }

    static Voters of(RaftVoters voters) {
        return new Voters(
                voters.getClusterId(),
                voters.getMembersList().stream().map(Member::of).toList(),
                voters.getVacantNodeIdsList());
    }

    RaftVoters toProto() {
        return RaftVoters.newBuilder()
                .setClusterId(clusterId)
                .addAllMembers(members.stream().map(Member::toProto).toList())
                .addAllVacantNodeIds(vacantNodeIds)
                .build();
    }

    boolean contains(Member member) {
        return members.contains(member);
    }

    /** The nodes that have a seat, filled or vacant, in order. */
    List<Integer> seatNodeIds() {
        return Stream.concat(members.stream().map(Member::nodeId), vacantNodeIds.stream())
                .sorted()
                .toList();
    }

    boolean hasMemberOn(int nodeId) {
        return members.stream().anyMatch(voter -> voter.nodeId() == nodeId);
    }

    /** Gives the member a seat: its node's vacant one, or a new one. */
    Voters with(Member member) {
        Voters others = without(member.nodeId());
        return new Voters(
                clusterId,
                Stream.concat(others.members.stream(), Stream.of(member)).toList(),
                others.vacantNodeIds);
    }

    /** Does away with the node's seat, filled or vacant. */
    Voters without(int nodeId) {
        return new Voters(
                clusterId,
                members.stream().filter(voter -> voter.nodeId() != nodeId).toList(),
                vacantNodeIds.stream().filter(vacant -> vacant != nodeId).toList());
    }

    /** Refuses voters that would be too many, or that could commit nothing as things stand. */
    void requireViable(Predicate<Member> isUp) {
        if (seatNodeIds().size() > Limits.MAX_VOTERS) {
            throw new RefusedException(Refusal.of(
                    ErrorCode.INVALID_REQUEST, "A quorum has at most %d voters. Remove one first.", Limits.MAX_VOTERS));
        }
        List<Integer> up = members.stream().filter(isUp).map(Member::nodeId).toList();
        if (up.size() < majority()) {
            throw new RefusedException(Refusal.of(
                    ErrorCode.UNSAFE_CHANGE,
                    "That would cost the quorum: the voters would be %s, of which %s are up. First"
                            + " add a voter, or bring"
                            + " back or remove those that are down.",
                    members.stream().map(Member::nodeId).toList(),
                    up));
        }
    }

    int majority() {
        return members.size() / 2 + 1;
    }

    /** Whether so many voters' nodes now have other stores, among those present, that the rest are no majority. */
    boolean hasLostMajorityTo(List<Member> present) {
        long lost = members.stream()
                .filter(voter ->
                        present.stream().anyMatch(other -> other.nodeId() == voter.nodeId() && !other.equals(voter)))
                .count();
        return members.size() - lost < majority();
    }

    /** The highest value that a majority has reached. */
    long reachedByMajority(ToLongFunction<Member> value) {
        long[] ascending = members.stream().mapToLong(value).sorted().toArray();
        return ascending[ascending.length - majority()];
    }

    /**
     * The next step in giving an observer the seat of its node's lost store, if that node has one. It takes two steps,
     * out and then in, so that the majorities before and after each step overlap.
     */
    Optional<Voters> stepTowardSeating(Member observer) {
        List<Member> next = new ArrayList<>(members);
        List<Integer> vacant = new ArrayList<>(vacantNodeIds);
        if (next.removeIf(voter -> voter.nodeId() == observer.nodeId())) {
            vacant.add(observer.nodeId());
        } else if (vacant.removeIf(nodeId -> nodeId == observer.nodeId())) {
            next.add(observer);
        } else {
            return Optional.empty();
        }
        return Optional.of(new Voters(clusterId, next, vacant));
    }
}
