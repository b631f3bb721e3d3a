package io.keelson.quorum.session;

import static io.keelson.model.Invariant.check;

import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.NodeRegistration;
import io.keelson.quorum.raft.RaftNode;

/**
 * A clean stop: first the partitions go to other nodes, then the quorum's leadership. It ends early when no quorum is
 * left to take them. Runs on the control loop.
 */
public final class HandOver {
    private static final long LIMIT_MILLIS = 4500;
    private static final long TRANSFER_LIMIT_MILLIS = 500;

    private enum Stage {
        NOT_BEGUN,
        MOVING_PARTITIONS,
        MOVING_QUORUM,
        DONE
    }

    private final int nodeId;
    private final Loop loop;
    private final QuorumContact quorum;
    private final NodeSession session;
    private final RaftNode raft;
    private Stage stage = Stage.NOT_BEGUN;
    private Runnable done = () -> {};
    private Alarm deadline = Alarm.NONE;

    public HandOver(int nodeId, Loop loop, QuorumContact quorum, NodeSession session, RaftNode raft) {
        this.nodeId = nodeId;
        this.loop = loop;
        this.quorum = quorum;
        this.session = session;
        this.raft = raft;
    }

    /** Call this once, and {@link #poll} after it. */
    public void begin(Runnable onDone) {
        check(stage == Stage.NOT_BEGUN, "a node hands over once", stage);
        stage = Stage.MOVING_PARTITIONS;
        done = onDone;
        deadline = loop.schedule(LIMIT_MILLIS, this::finish);
        session.stop();
    }

    /** Moves on if it can. Call this whenever the image, the leader or a peer's reachability changes. */
    public void poll(MetadataImage image) {
        if (stage == Stage.MOVING_PARTITIONS && session.isRetired()) {
            stage = Stage.MOVING_QUORUM;
            deadline.cancel();
            deadline = loop.schedule(TRANSFER_LIMIT_MILLIS, this::finish);
            if (!raft.transferLeadership()) {
                finish();
            }
        }
        boolean hasMoved = quorum.leader().orElse(nodeId) != nodeId;
        if (!quorum.hearsMajority() || (stage == Stage.MOVING_QUORUM && (hasMoved || !hasSuccessor(image)))) {
            finish();
        }
    }

    /** Ends the hand-over now, if one is under way. */
    public void finish() {
        if (stage == Stage.MOVING_PARTITIONS || stage == Stage.MOVING_QUORUM) {
            stage = Stage.DONE;
            deadline.cancel();
            loop.execute(done);
        }
    }

    private boolean hasSuccessor(MetadataImage image) {
        return quorum.voters().stream()
                .filter(voter -> voter != nodeId && quorum.isUp(voter))
                .anyMatch(voter ->
                        image.node(voter).filter(NodeRegistration::stopping).isEmpty());
    }
}
