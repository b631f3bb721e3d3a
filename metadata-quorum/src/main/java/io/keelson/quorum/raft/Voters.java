package io.keelson.quorum.raft;

import io.keelson.proto.peer.v1.RaftVoters;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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

    /** The nodes that have a seat, filled or vacant, in order. No change of voters alters them. */
    List<Integer> seatNodeIds() {
        return Stream.concat(members.stream().map(Member::nodeId), vacantNodeIds.stream())
                .sorted()
                .toList();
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
