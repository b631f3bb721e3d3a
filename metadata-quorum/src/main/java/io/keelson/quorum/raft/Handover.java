package io.keelson.quorum.raft;

import io.keelson.proto.peer.v1.RaftMessage;
import io.keelson.proto.peer.v1.RaftTakeOver;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** A stopping leader's search for a successor. It asks one voter at a time, since two would split the vote. */
final class Handover {
    private final Post post;
    private final Timing timing;
    private final long deadlineMillis;
    private final Set<Member> asked = new TreeSet<>();
    private long nextOfferMillis;

    Handover(Post post, Timing timing) {
        this.post = post;
        this.timing = timing;
        this.deadlineMillis = timing.nowMillis() + timing.handoverMillis();
    }

    boolean hasExpired() {
        return timing.nowMillis() >= deadlineMillis;
    }

    /** Asks one of the voters that hold the whole log to take over, unless the last to be asked may still do so. */
    void offerTo(List<Member> upToDate) {
        if (upToDate.isEmpty() || timing.nowMillis() < nextOfferMillis) {
            return;
        }
        Member successor = upToDate.stream()
                .filter(voter -> !asked.contains(voter))
                .findFirst()
                .orElse(upToDate.get(0));
        asked.add(successor);
        nextOfferMillis = timing.nowMillis() + timing.heartbeatMillis();
        post.send(successor, RaftMessage.newBuilder().setTakeOver(RaftTakeOver.getDefaultInstance()));
    }
}
