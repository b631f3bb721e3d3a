package io.keelson.client;

import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * The part of {@link Admin} with which an operator runs the cluster. Its methods wait and fail as the others do, and
 * each is safe to repeat.
 */
public interface ClusterAdmin {
    /**
     * Begins to move partitions, by index, to these nodes, the preferred leader first. It does not wait: see
     * {@link #listMoves}. The partitions are pinned, so the balancer leaves them there.
     */
    ChangeResult moveReplicas(String topic, Map<Integer, List<Integer>> targets);

    /** Returns each of these partitions that is moving to the replicas that it had, and pins it. */
    ChangeResult cancelMoves(String topic, Collection<Integer> partitions);

    /** Gives partitions that were placed by hand back to the balancer. */
    ChangeResult unpin(String topic, Collection<Integer> partitions);

    /** Begins the moves that give each partition this many replicas. Show the warnings to whoever asked. */
    ChangeResult changeReplicationFactor(String topic, int factor);

    /** Lists the moves that are under way, sorted, whoever began them. */
    List<MoveProgress> listMoves();

    /** Lists up to 1,000 of the moves that the balancer would make, and begins none. */
    BalanceReport planBalance();

    /**
     * Begins the balancer's next moves now, even if {@code balance.enable} is false. Repeat it as they end, until there
     * are none.
     */
    BalanceReport balance();

    /**
     * Says what it would cost if these nodes stopped now, together with any that are drained. They are safe to stop if
     * the list is empty.
     */
    List<String> risksOfStopping(Collection<Integer> nodeIds);

    /**
     * Moves leadership off a node, and keeps it off through restarts until {@link #undrainNode}. Unless it is forced, a
     * node that is not safe to stop throws {@link Reason#UNSAFE_CHANGE}.
     */
    ChangeResult drainNode(int nodeId, boolean isForced);

    /** Returns a node to service. This also calls off a decommission that has not ended. */
    ChangeResult undrainNode(int nodeId);

    /**
     * Begins to move a node's replicas and its vote to others, or throws {@link Reason#UNSAFE_CHANGE}. It is done once
     * {@link Admin#describeCluster} no longer shows the node, which then stops by itself.
     */
    ChangeResult decommissionNode(int nodeId);

    /** Describes how far each node has got with the metadata log. */
    QuorumDescription describeQuorum();

    /** Asks each node that is up, and leaves out any that does not answer within 2 s. It needs no quorum. */
    List<NodeActivity> describeActivity();

    /** Gives a vote to a running node that has the controller role. */
    ChangeResult addVoter(int nodeId);

    /** Takes a node's vote away, or throws {@link Reason#UNSAFE_CHANGE} if that would cost the quorum. */
    ChangeResult removeVoter(int nodeId);

    /**
     * Lets the cluster use a newer format, after which no node can go back to a release that lacks it. It throws
     * {@link Reason#UNSAFE_CHANGE} unless every node has been upgraded.
     */
    ChangeResult finalizeFormat(int version);

    /** Sets some of the cluster's settings, and returns others to what the nodes' files say. */
    ChangeResult configureCluster(Map<String, String> settings, Collection<String> resets);

    /** Lists the settings that can change while the nodes run, by name. */
    List<ClusterSetting> listClusterSettings();
}
