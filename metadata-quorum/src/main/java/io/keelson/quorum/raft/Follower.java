package io.keelson.quorum.raft;

import static io.keelson.model.Invariant.check;

import io.keelson.proto.peer.v1.RaftAppend;
import io.keelson.proto.peer.v1.RaftAppendAck;
import io.keelson.proto.peer.v1.RaftAppendRejection;
import io.keelson.proto.peer.v1.RaftMessage;
import io.keelson.proto.peer.v1.RaftSnapshot;
import io.keelson.proto.peer.v1.RaftSnapshotChunk;
import io.keelson.proto.peer.v1.RaftSnapshotHeader;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Copies a leader's log, as a voter or an observer, and watches for the leader's loss. It serves within one term.
 *
 * <p>An acknowledgement is composed when it is sent, from what is on disk at that moment. None waits in a queue, where
 * a later truncation could make it false; and a heartbeat is answered while the disk is busy, so that a slow disk does
 * not look like a dead node.
 */
final class Follower implements Role {
    private final Ballot ballot;
    private final RaftLog log;
    private final Post post;
    private final Peers peers;
    private final Timing timing;
    private final Changes changes;
    private final Countdown patience;
    private final SnapshotDownload download = new SnapshotDownload();
    private @Nullable Member leader;
    /** The leader, or the candidate that this node has just voted for. Its rivals get no pre-vote for a while. */
    private @Nullable Member favourite;

    private long loyalUntilMillis;
    private long matchedIndex;
    private long round;

    Follower(Ballot ballot, RaftLog log, Post post, Peers peers, Timing timing, Changes changes) {
        this.ballot = ballot;
        this.log = log;
        this.post = post;
        this.peers = peers;
        this.timing = timing;
        this.changes = changes;
        this.patience = timing.countdown(this::onPatienceEnded);
    }

    @Override
    public void enter() {
        patience.set(timing.courtesyMillis());
    }

    @Override
    public void leave() {
        patience.cancel();
    }

    @Override
    public void onMessage(Member from, RaftMessage message) {
        if (message.hasAppend()) {
            onAppend(from, message.getAppend());
        } else if (message.hasSnapshotChunk()) {
            onChunk(from, message.getSnapshotChunk());
        } else if (message.hasTakeOver()) {
            changes.campaign(false);
        }
    }

    @Override
    public void onSynced() {
        acknowledge();
    }

    @Override
    public void onPeerDead(int nodeId) {
        if (isFavourite(nodeId)) {
            abandon();
            // Every survivor learns of the death at about the same time, so they stand in order of node id.
            long ahead = log.voters().members().stream()
                    .filter(voter -> voter.nodeId() < ballot.self().nodeId() && !peers.isDead(voter.nodeId()))
                    .count();
            patience.set(ahead * timing.staggerMillis());
        }
    }

    @Override
    public void onPeerConnected(int nodeId) {
        if (favourite == null) {
            patience.set(Math.min(patience.remainingMillis(), timing.staggerMillis()));
        }
    }

    @Override
    public OptionalInt leaderId() {
        return leader == null ? OptionalInt.empty() : OptionalInt.of(leader.nodeId());
    }

    @Override
    public boolean entertains(Member rival) {
        if (isFavourite(rival.nodeId())) {
            // A node that asks to lead the next term does not lead this one: it has resigned or restarted.
            abandon();
            patience.set(timing.courtesyMillis());
        }
        return favourite == null || timing.nowMillis() >= loyalUntilMillis;
    }

    @Override
    public void onPreVoteGranted(boolean isOutranked) {
        patience.set(Math.max(patience.remainingMillis(), timing.courtesyMillis()));
    }

    @Override
    public void onVoteGranted(Member candidate) {
        if (leader == null) {
            favour(candidate, timing.heartbeatMillis());
            patience.set(timing.electionMillis());
        }
    }

    private void onAppend(Member from, RaftAppend append) {
        heardLeader(from, append.getRound());
        if (!log.agreesAt(append.getPreviousIndex(), append.getPreviousTerm())) {
            long hint = log.lastPossibleAgreement(append.getPreviousIndex(), append.getPreviousTerm());
            post.send(
                    from,
                    RaftMessage.newBuilder()
                            .setAppendRejection(RaftAppendRejection.newBuilder()
                                    .setPreviousIndex(append.getPreviousIndex())
                                    .setHintIndex(hint)
                                    .setHintTerm(log.termAt(hint))
                                    .setRound(round)));
            return;
        }
        log.merge(append.getEntriesList());
        matchedIndex = Math.max(matchedIndex, append.getPreviousIndex() + append.getEntriesCount());
        log.commitTo(Math.min(append.getCommitIndex(), matchedIndex));
        if (append.getEntriesCount() == 0 || matchedIndex <= log.syncedIndex()) {
            acknowledge();
        }
    }

    private void onChunk(Member from, RaftSnapshotChunk chunk) {
        heardLeader(from, chunk.getRound());
        RaftSnapshotHeader header = chunk.getHeader();
        if (!log.agreesAt(header.getIndex(), header.getTerm())) {
            Optional<RaftSnapshot> whole = download.add(chunk);
            if (whole.isEmpty()) {
                post.send(
                        from,
                        RaftMessage.newBuilder()
                                .setSnapshotAck(download.progress().setRound(round)));
                return;
            }
            log.install(whole.get());
        }
        matchedIndex = Math.max(matchedIndex, header.getIndex());
        log.commitTo(header.getIndex());
        acknowledge();
    }

    private void acknowledge() {
        // With the term unsynced, a crash could let an older leader overwrite what is acknowledged here.
        if (leader != null && ballot.isSynced()) {
            post.send(
                    leader,
                    RaftMessage.newBuilder()
                            .setAppendAck(RaftAppendAck.newBuilder()
                                    .setMatchedIndex(matchedIndex)
                                    .setSyncedIndex(Math.min(matchedIndex, log.syncedIndex()))
                                    .setRound(round)));
        }
    }

    private void heardLeader(Member from, long itsRound) {
        check(leader == null || leader.equals(from), "a term has one leader", ballot.self());
        leader = from;
        round = Math.max(round, itsRound);
        favour(from, timing.loyaltyMillis());
        patience.set(timing.patienceMillis());
    }

    private void onPatienceEnded() {
        abandon();
        if (!ballot.isSynced() || !changes.campaign(true)) {
            patience.set(timing.courtesyMillis());
        }
    }

    private void favour(Member member, long forMillis) {
        favourite = member;
        loyalUntilMillis = timing.nowMillis() + forMillis;
    }

    private boolean isFavourite(int nodeId) {
        return favourite != null && favourite.nodeId() == nodeId;
    }

    private void abandon() {
        leader = null;
        favourite = null;
    }
}
