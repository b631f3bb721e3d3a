package io.keelson.quorum.raft;

import io.keelson.model.CannotRunException;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.RaftVoteRequest;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rules by which blank nodes found a cluster. Founding is an election, called by a node with an empty log, that
 * must be unanimous. Its pre-vote collects the store ids of the first voters, its vote is addressed to exactly those
 * stores, and the winner writes them as the first entry. A node is bound for good once it knows that entry to be
 * committed. Until then it joins a new attempt if it does not hold the entry, or if the entry's set has lost a majority
 * of its stores and so can never elect anyone.
 *
 * <p>Two sets cannot both have a majority. Every store of the later set existed before its votes were asked for, so the
 * stores that they replaced were already gone. Each vote then shows that the earlier set is dead or that the voter does
 * not hold it; and, having voted, each refuses any leader of an earlier term that might still deliver it.
 */
final class Formation {
    private static final Logger LOG = LoggerFactory.getLogger(Formation.class);
    private static final int CLUSTER_ID_BYTES = 16;

    private final RaftConfig config;
    private final RaftLog log;
    private final Peers peers;
    private boolean hasWarned;

    Formation(RaftConfig config, RaftLog log, Peers peers) {
        this.config = config;
        this.log = log;
        this.peers = peers;
    }

    /** Refuses to start on a store that contradicts the data folder. */
    void requireOwnCluster() {
        String stored = log.voters().clusterId();
        if (stored.isEmpty()) {
            config.requireMayStartBlank();
        } else if (!config.knownClusterId().orElse(stored).equals(stored)) {
            throw new CannotRunException("Cannot start: the data folder belongs to cluster "
                    + UserText.quote(config.knownClusterId().orElseThrow())
                    + ", but its metadata store belongs to cluster " + UserText.quote(stored)
                    + ". Put back this node's own store, or remove this one so that the node copies it from the"
                    + " other voters.");
        }
    }

    /** Whether this node may call a founding election. */
    boolean mayFound() {
        return log.lastIndex() == 0 && isUnboundFirstVoter();
    }

    /** The first voters, whichever stores they have. */
    List<Member> founders() {
        return config.firstVoterIds().stream()
                .map(nodeId -> new Member(nodeId, Post.ANY_STORE))
                .toList();
    }

    /** Whether this node would found the cluster that a candidate with an empty log proposes. */
    boolean agreesToFound(Member candidate, RaftVoteRequest request) {
        if (!isUnboundFirstVoter()) {
            return false;
        }
        List<Member> founders =
                request.getFoundersList().stream().map(Member::of).toList();
        List<Integer> founderIds = founders.stream().map(Member::nodeId).toList();
        if (!founderIds.equals(config.firstVoterIds())) {
            if (!hasWarned) {
                hasWarned = true;
                LOG.warn(
                        "Cannot found a cluster: node {} has the voters {}, and this node has {}. Give every node"
                                + " the same list.",
                        candidate.nodeId(),
                        founderIds,
                        config.firstVoterIds());
            }
            return false;
        }
        // Announcements can be stale, which is good enough for a pre-vote. The vote names the stores.
        List<Member> present = request.getPreVote()
                ? peers.announcements().stream().map(Peers.Announcement::member).toList()
                : founders;
        return log.lastIndex() == 0 || log.voters().hasLostMajorityTo(present);
    }

    /** The first voters of the cluster that these members, in order of node id, found. */
    static Voters found(List<Member> founders) {
        ByteBuffer set = ByteBuffer.allocate(founders.size() * (Integer.BYTES + Long.BYTES));
        founders.forEach(founder -> set.putInt(founder.nodeId()).putLong(founder.storeId()));
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(set.array());
            return new Voters(HexFormat.of().formatHex(hash, 0, CLUSTER_ID_BYTES), founders, List.of());
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException("Every Java runtime has SHA-256", impossible);
        }
    }

    private boolean isUnboundFirstVoter() {
        return log.commitIndex() == 0
                && config.knownClusterId().isEmpty()
                && config.firstVoterIds().contains(config.nodeId());
    }
}
