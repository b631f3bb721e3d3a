package io.keelson.quorum.raft;

import java.util.List;
import java.util.OptionalInt;

/** Hears of changes in the quorum, on Raft's loop. A method may call back into the {@link RaftNode}. */
public interface RaftListener {
    /** The cluster's founding is on a majority's disks. Called once in each run, before anything is applied. */
    void onClusterId(String clusterId);

    /** The leader, which may be this node, or the term has changed. */
    void onLeaderChanged(OptionalInt leaderId, long term);

    /** This node leads, has applied everything that earlier leaders committed, and may propose. */
    void onActivated(long term);

    /**
     * This node may no longer propose. Proposals that have not been applied yet may still commit, or other entries may
     * take their indexes; this is called before any such entry is applied.
     */
    void onDeactivated();

    /** The committed voters have changed, or have become known. They come in order of node id. */
    void onVotersChanged(List<Member> voters);
}
