package io.keelson.quorum.raft;

import static io.keelson.model.Invariant.check;

import io.keelson.proto.peer.v1.RaftHardState;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Who this node is, its term and its vote, and whether the disk has them yet. Runs on Raft's loop. */
final class Ballot {
    private final Member self;
    private long term;
    private @Nullable Member vote;
    private long changeCount;
    private long handedChangeCount;
    private long syncedChangeCount;

    Ballot(int nodeId, RaftHardState stored, RandomGenerator random) {
        // A new store id is written with the first term, and so before any vote or acknowledgement that bears it.
        long storeId = stored.getStoreId() != 0 ? stored.getStoreId() : random.nextLong(1, Long.MAX_VALUE);
        this.self = new Member(nodeId, storeId);
        this.term = stored.getTerm();
        this.vote = stored.hasVote() ? Member.of(stored.getVote()) : null;
    }

    Member self() {
        return self;
    }

    long term() {
        return term;
    }

    void enterTerm(long newTerm) {
        check(newTerm > term, "terms rise", self);
        term = newTerm;
        vote = null;
        changeCount++;
    }

    /** Casts this term's vote, unless it has gone to another. Returns whether the candidate has it. */
    boolean voteFor(Member candidate) {
        if (vote == null) {
            vote = candidate;
            changeCount++;
        }
        return vote.equals(candidate);
    }

    /** Until this holds, nothing may be sent that relies on the term or the vote. */
    boolean isSynced() {
        return syncedChangeCount == changeCount;
    }

    RaftHardState.Builder beginWrite() {
        handedChangeCount = changeCount;
        RaftHardState.Builder state =
                RaftHardState.newBuilder().setStoreId(self.storeId()).setTerm(term);
        return vote == null ? state : state.setVote(vote.toProto());
    }

    void onWritten() {
        syncedChangeCount = handedChangeCount;
    }
}
