package io.keelson.quorum.raft;

import io.keelson.proto.peer.v1.RaftMessage;
import io.keelson.proto.peer.v1.RaftVoteReply;
import io.keelson.proto.peer.v1.RaftVoteRequest;
import org.jspecify.annotations.Nullable;

/** Answers requests for votes and pre-votes, in any role. Runs on Raft's loop. */
final class Elector {
    private final boolean mayVote;
    private final Ballot ballot;
    private final RaftLog log;
    private final Formation formation;
    private final Post post;
    /** The candidate whose vote is waiting for the disk, and the term of that vote. */
    private @Nullable Member owed;

    private long owedTerm;

    Elector(boolean mayVote, Ballot ballot, RaftLog log, Formation formation, Post post) {
        this.mayVote = mayVote;
        this.ballot = ballot;
        this.log = log;
        this.formation = formation;
        this.post = post;
    }

    void onPreVoteRequest(Member candidate, long term, RaftVoteRequest request, Role role) {
        // An unsynced ballot means that an election is under way. Were it interrupted, slow disks might never end one.
        boolean granted =
                term >= ballot.term() && role.entertains(candidate) && ballot.isSynced() && isFit(candidate, request);
        reply(candidate, true, granted, term);
        if (granted) {
            boolean isBehind = log.compareEndTo(request.getLastIndex(), request.getLastTerm()) < 0;
            role.onPreVoteGranted(isBehind || candidate.nodeId() < ballot.self().nodeId());
        }
    }

    /** The ballot has already moved on to the request's term, if that was the later. */
    void onVoteRequest(Member candidate, long term, RaftVoteRequest request, Role role) {
        if (term == ballot.term() && isFit(candidate, request) && ballot.voteFor(candidate)) {
            owed = candidate;
            owedTerm = term;
            role.onVoteGranted(candidate);
            onSynced();
        } else {
            reply(candidate, false, false, term);
        }
    }

    void onSynced() {
        if (owed != null && ballot.isSynced()) {
            reply(owed, false, true, owedTerm);
            owed = null;
        }
    }

    /**
     * Whether this node is a voter is for the candidate to say, by addressing its store: the entry that made it one may
     * not have arrived here yet.
     */
    private boolean isFit(Member candidate, RaftVoteRequest request) {
        if (request.getLastIndex() == 0) {
            return mayVote && formation.agreesToFound(candidate, request);
        }
        return mayVote && log.compareEndTo(request.getLastIndex(), request.getLastTerm()) <= 0;
    }

    private void reply(Member candidate, boolean preVote, boolean granted, long requestTerm) {
        post.send(
                candidate,
                RaftMessage.newBuilder()
                        .setVoteReply(RaftVoteReply.newBuilder()
                                .setPreVote(preVote)
                                .setGranted(granted)
                                .setRequestTerm(requestTerm)));
    }
}
