package io.keelson.quorum.raft;

import io.keelson.proto.peer.v1.RaftMessage;
import java.util.OptionalInt;

/** What a node does as a follower, a candidate or a leader. An instance serves once, on Raft's loop. */
interface Role {
    /** The ways out of a role. Each takes effect at once, so the caller must do nothing more. */
    interface Changes {
        void follow();

        /** Stands for election, with a pre-vote first or without. Returns false, changing nothing, if it may not. */
        boolean campaign(boolean withPreVote);

        void lead();
    }

    void enter();

    void leave();

    /** Handles a message of the current term, or an announcement, or the reply to a pre-vote. */
    void onMessage(Member from, RaftMessage message);

    /** A write to the store has finished. */
    void onSynced();

    void onPeerDead(int nodeId);

    void onPeerConnected(int nodeId);

    OptionalInt leaderId();

    /** A rival asks for a pre-vote. Returns whether this node's present allegiance leaves it free to grant one. */
    boolean entertains(Member rival);

    /** This node has granted a pre-vote, to a rival that has a better claim than its own or not. */
    void onPreVoteGranted(boolean isOutranked);

    /** This node has voted for another. */
    void onVoteGranted(Member candidate);
}
