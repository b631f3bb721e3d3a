package io.keelson.quorum.raft;

import com.google.protobuf.ByteString;

/** What the log is replayed into. Called on Raft's loop, with committed state only; an exception halts the node. */
public interface StateMachine {
    /** Applies the next entry. Indexes rise, with gaps where Raft has entries of its own. */
    void apply(long index, ByteString data);

    /** The state after everything applied so far. */
    ByteString snapshot();

    /** Replaces the state with a snapshot that covers the log up to and including the index. */
    void restore(long index, ByteString snapshot);
}
