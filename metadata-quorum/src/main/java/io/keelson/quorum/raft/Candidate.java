package io.keelson.quorum.raft;

import io.keelson.proto.peer.v1.RaftEntry;
import io.keelson.proto.peer.v1.RaftMessage;
import io.keelson.proto.peer.v1.RaftVoteReply;
import io.keelson.proto.peer.v1.RaftVoteRequest;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Seeks the leadership. It polls for pre-votes, which disturb nobody, until it could win; only then does it raise its
 * term and call an election. If that drags on it polls again, and still counts the votes that come late.
 */
final class Candidate implements Role {
    private final Ballot ballot;
    private final RaftLog log;
    private final Formation formation;
    private final Post post;
    private final Timing timing;
    private final Changes changes;
    private final boolean withPreVote;
    private final Countdown nextPoll;
    private @Nullable Tally poll;
    private @Nullable Tally election;
    private int pollCount;

    Candidate(
            Ballot ballot,
            RaftLog log,
            Formation formation,
            Post post,
            Timing timing,
            Changes changes,
            boolean withPreVote) {
        this.ballot = ballot;
        this.log = log;
        this.formation = formation;
        this.post = post;
        this.timing = timing;
        this.changes = changes;
        this.withPreVote = withPreVote;
        this.nextPoll = timing.countdown(this::beginPoll);
    }

    @Override
    public void enter() {
        if (withPreVote) {
            beginPoll();
        } else {
            beginElection(Tally.ofMajority(log.voters()));
        }
    }

    @Override
    public void leave() {
        nextPoll.cancel();
    }

    @Override
    public void onMessage(Member from, RaftMessage message) {
        RaftVoteReply reply = message.getVoteReply();
        if (!message.hasVoteReply() || reply.getRequestTerm() != ballot.term()) {
            return;
        }
        if (reply.getPreVote()) {
            if (poll != null && reply.getGranted()) {
                countPreVote(poll, from);
            }
        } else if (election != null && reply.getGranted()) {
            countVote(election, from);
        } else if (poll == null) {
            // The vote may be split, which waiting will not mend.
            nextPoll.set(Math.min(nextPoll.remainingMillis(), timing.retryMillis(pollCount)));
        }
    }

    @Override
    public void onSynced() {
        // The requests wait for the disk, so that they describe a term and a log that a crash cannot take back.
        if (election != null && ballot.isSynced() && election.awaits(ballot.self())) {
            nextPoll.set(timing.electionMillis());
            ask(election, false);
            countVote(election, ballot.self());
        }
    }

    @Override
    public void onPeerDead(int nodeId) {}

    @Override
    public void onPeerConnected(int nodeId) {
        if (poll != null) {
            pollCount = 0;
            beginPoll();
        } else if (election != null && ballot.isSynced()) {
            ask(election, false);
        }
    }

    @Override
    public OptionalInt leaderId() {
        return OptionalInt.empty();
    }

    @Override
    public boolean entertains(Member rival) {
        return poll != null;
    }

    @Override
    public void onPreVoteGranted(boolean isOutranked) {
        // Two that poll at once would grant each other and then split the vote, so the weaker claim gives way.
        if (isOutranked) {
            changes.follow();
        }
    }

    @Override
    public void onVoteGranted(Member candidate) {
        poll = null;
        nextPoll.set(timing.electionMillis());
    }

    private void beginPoll() {
        Tally fresh = isFounding() ? Tally.unanimous(formation.founders()) : Tally.ofMajority(log.voters());
        poll = fresh;
        nextPoll.set(timing.retryMillis(pollCount));
        pollCount = Math.min(pollCount + 1, Byte.MAX_VALUE);
        ask(fresh, true);
        countPreVote(fresh, ballot.self());
    }

    private void countPreVote(Tally tally, Member from) {
        tally.grant(from);
        if (tally.isWon()) {
            beginElection(isFounding() ? Tally.unanimous(tally.grants()) : Tally.ofMajority(log.voters()));
        }
    }

    private void beginElection(Tally tally) {
        poll = null;
        election = tally;
        nextPoll.cancel();
        ballot.enterTerm(ballot.term() + 1);
        ballot.voteFor(ballot.self());
    }

    private void countVote(Tally tally, Member from) {
        tally.grant(from);
        if (tally.isWon()) {
            if (isFounding()) {
                log.append(
                        ballot.term(),
                        RaftEntry.newBuilder()
                                .setVoters(Formation.found(tally.grants()).toProto()));
            }
            changes.lead();
        }
    }

    private void ask(Tally tally, boolean preVote) {
        List<Member> founders = isFounding() ? tally.electorate() : List.of();
        RaftVoteRequest request = RaftVoteRequest.newBuilder()
                .setPreVote(preVote)
                .setLastIndex(log.lastIndex())
                .setLastTerm(log.lastTerm())
                .addAllFounders(founders.stream().map(Member::toProto).toList())
                .build();
        for (Member voter : tally.electorate()) {
            if (voter.nodeId() != ballot.self().nodeId() && tally.awaits(voter)) {
                post.send(voter, RaftMessage.newBuilder().setVoteRequest(request));
            }
        }
    }

    private boolean isFounding() {
        return log.lastIndex() == 0;
    }
}
