package io.keelson.quorum.raft;

import com.google.protobuf.ByteString;
import io.keelson.proto.peer.v1.RaftMessage;
import java.util.function.Consumer;

/** One node's part in the quorum. Every method but the constructor is called on the environment's loop. */
public final class RaftNode {
    /** The most that one proposal may hold. */
    public static final int MAX_ENTRY_BYTES = 32 << 20;

    /** Loads the store, so call this off the loop or before it runs. Nothing is called back until {@link #start}. */
    public RaftNode(RaftConfig config, RaftEnvironment environment, StateMachine machine, RaftListener listener) {}

    /** Replays what the store knows to be committed, and joins the quorum. */
    public void start() {}

    public void onMessage(int fromNodeId, RaftMessage message) {}

    /** A connection to the node has closed and a new one was refused, so its process is gone. */
    public void onPeerDead(int nodeId) {}

    /** Messages to the node can now get through. */
    public void onPeerConnected(int nodeId) {}

    /** Whether this node is between {@link RaftListener#onActivated} and {@link RaftListener#onDeactivated}. */
    public boolean isActiveLeader() {
        return false;
    }

    /** Appends an entry and returns its index. Only the active leader may. It is never applied before this returns. */
    public long propose(ByteString data) {
        throw new UnsupportedOperationException();
    }

    /** Answers true once a majority has acknowledged this active leader after the call, and false if it is not one. */
    public void confirmLeadership(Consumer<Boolean> answer) {}

    /** Never campaigns again. True if a hand-over has begun, whose end {@link RaftListener#onLeaderChanged} reports. */
    public boolean transferLeadership() {
        return false;
    }

    /** Stops at once, with no further callback. The store is the caller's to close. */
    public void close() {}
}
