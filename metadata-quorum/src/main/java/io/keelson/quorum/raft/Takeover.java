package io.keelson.quorum.raft;

import io.keelson.model.CannotRunException;
import io.keelson.proto.peer.v1.RaftEntry;
import io.keelson.proto.peer.v1.RaftHardState;
import java.io.IOException;
import java.util.List;

/**
 * The last resort of a cluster that has lost most of its voters: it makes one stopped node the only voter, by a change
 * to its store. That breaks Raft's rules, so whatever only the lost nodes had committed is gone.
 */
public final class Takeover {
    /**
     * Beyond any term that the lost voters can have reached unseen, so that no entry of theirs passes for a new one.
     */
    private static final long TERM_LEAP = 1_000_000;

    private final RaftConfig config;
    private final RaftStore store;
    private final RaftHardState hardState;
    private final RaftLog log;

    /** Loads the store, or throws {@link CannotRunException} if it has never been part of a cluster. */
    public Takeover(RaftConfig config, RaftStore store) {
        StoredState stored = store.load();
        this.config = config;
        this.store = store;
        this.hardState = stored.hardState();
        this.log = new RaftLog(stored);
        if (log.lastIndex() == 0) {
            throw new CannotRunException("Node " + config.nodeId() + " holds no metadata. Choose another survivor.");
        }
    }

    /** Where the log ends, for a person to compare with other survivors'. */
    public String describe() {
        return "The metadata of node " + config.nodeId() + " ends in term " + log.lastTerm() + " at entry "
                + log.lastIndex() + ". Its voters are the nodes " + log.voters().seatNodeIds() + ".";
    }

    /** Writes the change, or throws {@link CannotRunException} if the node may not vote. */
    public void carryOut() throws IOException {
        if (!config.mayVote()) {
            throw new CannotRunException("Node " + config.nodeId()
                    + " lacks the controller role. Add it to process.roles, and run this again. Nothing was changed.");
        }
        long term = hardState.getTerm() + TERM_LEAP;
        Voters alone = new Voters(
                log.voters().clusterId(), List.of(new Member(config.nodeId(), hardState.getStoreId())), List.of());
        long index = log.append(term, RaftEntry.newBuilder().setVoters(alone.toProto()));
        store.write(log.beginWrite(hardState.toBuilder()
                .setTerm(term)
                .clearVote()
                .setCommitIndex(index)
                .build()));
    }
}
