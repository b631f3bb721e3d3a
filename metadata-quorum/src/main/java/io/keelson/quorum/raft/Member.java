package io.keelson.quorum.raft;

import io.keelson.proto.peer.v1.RaftMember;

/** A voter or an observer. A node that has lost its store is a new member: it has forgotten its votes and its log. */
public record Member(int nodeId, long storeId) implements Comparable<Member> {
    static Member of(RaftMember member) {
        return new Member(member.getNodeId(), member.getStoreId());
    }

    RaftMember toProto() {
        return RaftMember.newBuilder().setNodeId(nodeId).setStoreId(storeId).build();
    }

    @Override
    public int compareTo(Member other) {
        return nodeId != other.nodeId ? Integer.compare(nodeId, other.nodeId) : Long.compare(storeId, other.storeId);
    }

    @Override
    public String toString() {
        return "node %d (store %016x)".formatted(nodeId, storeId);
    }
}
