package io.keelson.quorum.raft;

import static io.keelson.model.Invariant.check;

import io.keelson.model.CannotRunException;
import io.keelson.model.UserText;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;

/**
 * What a node's Raft is told at start.
 *
 * @param firstVoterIds the nodes that found the cluster, and to which observers announce themselves
 * @param mayVote whether this node has the controller role
 * @param knownClusterId the cluster that the node's data folder belongs to; the node founds or joins no other
 * @param electionTimeoutMillis about the longest that it takes to notice a silent leader and elect another
 * @param snapshotThresholdBytes how much log is applied between one snapshot and the next
 */
public record RaftConfig(
        int nodeId,
        List<Integer> firstVoterIds,
        boolean mayVote,
        Optional<String> knownClusterId,
        long electionTimeoutMillis,
        long snapshotThresholdBytes) {
    public static final String ONLY_VOTER_REMEDY = "If the cluster has gained other voters, name them in"
            + " controller.quorum.voters. Otherwise no other node can supply the store: restore the data folder from a"
            + " backup, or use an empty one to found a new cluster.";

    public RaftConfig {
        firstVoterIds = List.copyOf(new TreeSet<>(firstVoterIds));
        check(!firstVoterIds.isEmpty(), "a voter is configured", nodeId);
    }

    /** Goes by the settings, which are all that a node knows once it has lost its store. */
    public boolean isOnlyVoter() {
        return firstVoterIds.equals(List.of(nodeId));
    }

    /** Refuses a blank store where starting on it would found a second cluster over the data of the first. */
    public void requireMayStartBlank() {
        if (isOnlyVoter() && knownClusterId.isPresent()) {
            throw new CannotRunException(
                    "Cannot start: the data folder belongs to cluster " + UserText.quote(knownClusterId.get())
                            + ", but its metadata store is missing or empty, and node " + nodeId
                            + " is the only voter. Nothing on disk was changed. " + ONLY_VOTER_REMEDY);
        }
    }
}
