package io.keelson.quorum.raft;

import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.RaftMessage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Addresses outgoing messages, and turns away incoming ones that are for another cluster or another store. */
final class Post {
    /** Stands for a store id that the sender cannot know. */
    static final long ANY_STORE = 0;

    private static final Logger LOG = LoggerFactory.getLogger(Post.class);

    private final RaftConfig config;
    private final RaftTransport transport;
    private final Ballot ballot;
    private final RaftLog log;
    private boolean hasWarned;

    Post(RaftConfig config, RaftTransport transport, Ballot ballot, RaftLog log) {
        this.config = config;
        this.transport = transport;
        this.ballot = ballot;
        this.log = log;
    }

    void send(Member to, RaftMessage.Builder body) {
        transport.send(
                to.nodeId(),
                body.setClusterId(clusterId())
                        .setFromStoreId(ballot.self().storeId())
                        .setToStoreId(to.storeId())
                        .setTerm(ballot.term())
                        .build());
    }

    boolean admits(int fromNodeId, RaftMessage message) {
        String theirs = message.getClusterId();
        if (!theirs.isEmpty() && !clusterId().isEmpty() && !theirs.equals(clusterId())) {
            if (!hasWarned) {
                hasWarned = true;
                LOG.warn(
                        "Ignoring node {}: it belongs to cluster {}, and this node to {}. Check the voters' addresses.",
                        fromNodeId,
                        UserText.quote(theirs),
                        UserText.quote(clusterId()));
            }
            return false;
        }
        long to = message.getToStoreId();
        return fromNodeId != config.nodeId()
                && (to == ANY_STORE || to == ballot.self().storeId());
    }

    private String clusterId() {
        return config.knownClusterId().orElse(log.votersAt(log.commitIndex()).clusterId());
    }
}
