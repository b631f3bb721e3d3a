package io.keelson.quorum.raft;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The grants of one vote or pre-vote. */
final class Tally {
    private final List<Member> electorate;
    private final int needed;
    private final Map<Integer, Member> grantsByNodeId = new TreeMap<>();

    private Tally(List<Member> electorate, int needed) {
        this.electorate = electorate;
        this.needed = needed;
    }

    static Tally ofMajority(Voters voters) {
        return new Tally(voters.members(), voters.majority());
    }

    /** A member with {@link Post#ANY_STORE} stands for whichever store its node has. */
    static Tally unanimous(List<Member> founders) {
        return new Tally(founders, founders.size());
    }

    List<Member> electorate() {
        return electorate;
    }

    void grant(Member from) {
        if (electorate.contains(from) || electorate.contains(new Member(from.nodeId(), Post.ANY_STORE))) {
            grantsByNodeId.put(from.nodeId(), from);
        }
    }

    boolean awaits(Member member) {
        return !grantsByNodeId.containsKey(member.nodeId());
    }

    boolean isWon() {
        return grantsByNodeId.size() >= needed;
    }

    /** In order of node id. */
    List<Member> grants() {
        return List.copyOf(grantsByNodeId.values());
    }
}
