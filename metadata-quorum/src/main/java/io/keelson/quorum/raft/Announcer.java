package io.keelson.quorum.raft;

import io.keelson.proto.peer.v1.RaftAnnouncement;
import io.keelson.proto.peer.v1.RaftMessage;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;

/** Asks the voters for the log, for as long as this node is an observer or knows no leader. Runs on Raft's loop. */
final class Announcer {
    private final RaftConfig config;
    private final Member self;
    private final RaftLog log;
    private final Post post;
    private final Set<Integer> connected = new TreeSet<>();

    Announcer(RaftConfig config, Member self, RaftLog log, Post post) {
        this.config = config;
        this.self = self;
        this.log = log;
        this.post = post;
    }

    void onPeerConnected(int nodeId) {
        connected.add(nodeId);
    }

    void onPeerDead(int nodeId) {
        connected.remove(nodeId);
    }

    /** Announces this node, if it has reason to, to those of the voters that are picked. */
    void announce(Role role, IntPredicate picked) {
        // A voter with no leader asks too: the entry that made it a voter may not have survived.
        if (log.voters().contains(self) && role.leaderId().isPresent()) {
            return;
        }
        Set<Integer> nodeIds = new TreeSet<>(config.firstVoterIds());
        log.voters().members().forEach(voter -> nodeIds.add(voter.nodeId()));
        // Every voter that it knows of may have been replaced while it was away.
        role.leaderId().ifPresentOrElse(nodeIds::add, () -> nodeIds.addAll(connected));
        for (int nodeId : nodeIds) {
            if (nodeId != self.nodeId() && picked.test(nodeId)) {
                post.send(
                        new Member(nodeId, Post.ANY_STORE),
                        RaftMessage.newBuilder()
                                .setAnnouncement(RaftAnnouncement.newBuilder().setMayVote(config.mayVote())));
            }
        }
    }
}
