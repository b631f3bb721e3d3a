package io.keelson.quorum.raft;

import io.keelson.proto.peer.v1.RaftMessage;

/** Carries messages to other nodes. It may lose, repeat or reorder them. */
public interface RaftTransport {
    /** Called on Raft's loop. It must neither block nor call back into Raft before it returns. */
    void send(int nodeId, RaftMessage message);
}
