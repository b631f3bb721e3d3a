package io.keelson.quorum.raft;

import static io.keelson.model.Invariant.check;
import static java.util.Objects.requireNonNull;

import io.keelson.loop.Deferred;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.MemberStatus;
import io.keelson.proto.peer.v1.QuorumStatus;
import io.keelson.proto.peer.v1.RaftEntry;
import io.keelson.proto.peer.v1.RaftMessage;
import io.keelson.proto.v1.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Leads one term. It sends entries while its own disk is still writing them, and counts itself toward a majority only
 * for what that disk has synced. It resigns when it cannot hear a majority, or when its disk has stalled and it cannot
 * hear a majority without itself.
 */
final class Leader implements Role {
    private static final Logger LOG = LoggerFactory.getLogger(Leader.class);

    private final Ballot ballot;
    private final RaftLog log;
    private final Post post;
    private final Peers peers;
    private final Timing timing;
    private final Confirmations confirmations;
    private final Changes changes;
    private final Countdown nextHeartbeat;
    private final Deferred flush;
    /** Every other voter, and the observers that have been heard from lately. */
    private final Map<Member, Progress> progress = new TreeMap<>();

    private final long openingIndex;
    private long round = 1;
    /** When the disk last finished a write or had none to do. */
    private long diskWorkedMillis;

    private boolean isRoundWanted;
    private boolean hasLeft;
    private @Nullable Handover handover;

    Leader(
            Ballot ballot,
            RaftLog log,
            Post post,
            Peers peers,
            Timing timing,
            Steps steps,
            Confirmations confirmations,
            Changes changes) {
        this.ballot = ballot;
        this.log = log;
        this.post = post;
        this.peers = peers;
        this.timing = timing;
        this.confirmations = confirmations;
        this.changes = changes;
        this.nextHeartbeat = timing.countdown(this::onHeartbeatDue);
        this.flush = steps.deferred(this::flush);
        this.openingIndex = log.lastIndex() + 1;
        this.diskWorkedMillis = timing.nowMillis();
    }

    @Override
    public void enter() {
        log.voters().members().stream()
                .filter(voter -> !voter.equals(ballot.self()))
                .forEach(this::track);
        append(RaftEntry.newBuilder());
        nextHeartbeat.set(timing.heartbeatMillis());
    }

    @Override
    public void leave() {
        hasLeft = true;
        nextHeartbeat.cancel();
        confirmations.refuseAll();
    }

    /** Whether it has committed an entry of its own term, and with it all earlier ones, and is not stopping. */
    boolean isActive() {
        return log.commitIndex() >= openingIndex && handover == null;
    }

    long append(RaftEntry.Builder content) {
        flush.request();
        return log.append(ballot.term(), content);
    }

    void confirm(Consumer<Boolean> answer) {
        confirmations.await(round + 1, answer);
        isRoundWanted = true;
        flush.request();
    }

    QuorumStatus describe() {
        QuorumStatus.Builder status = QuorumStatus.newBuilder()
                .setLeaderId(ballot.self().nodeId())
                .setTerm(ballot.term())
                .setCommitIndex(log.commitIndex())
                .addMembers(MemberStatus.newBuilder()
                        .setMember(ballot.self().toProto())
                        .setVoter(true)
                        .setSyncedIndex(log.syncedIndex())
                        .setSilentMillis(0)
                        .setBehindMillis(0));
        progress.values().forEach(other -> status.addMembers(other.describe(timing.nowMillis())));
        return status.build();
    }

    /** See {@link RaftNode#changeSeat}. */
    boolean changeSeat(int nodeId, boolean isWanted) {
        if (!mayChangeVoters()) {
            return false;
        }
        Voters voters = log.voters();
        if (isWanted ? voters.hasMemberOn(nodeId) : !voters.seatNodeIds().contains(nodeId)) {
            return true;
        }
        Optional<Voters> next = isWanted ? observerOn(nodeId).map(voters::with) : Optional.of(voters.without(nodeId));
        if (next.isPresent()) {
            next.get().requireViable(voter -> isSelf(voter) || isHeard(voter));
            if (next.get().contains(ballot.self())) {
                append(RaftEntry.newBuilder().setVoters(next.get().toProto()));
            } else {
                handOver(); // A leader never removes itself, so it always counts in the majorities that it relies on.
            }
        }
        return false;
    }

    /** Takes no more proposals and looks for a successor. Returns false if there is no other voter. */
    boolean handOver() {
        if (handover == null && log.voters().members().size() > 1) {
            handover = new Handover(post, timing);
            flush.request();
        }
        return handover != null;
    }

    @Override
    public void onMessage(Member from, RaftMessage message) {
        Progress sender = progress.get(from);
        if (sender == null) {
            trackObservers();
            return;
        }
        if (message.hasAppendAck()) {
            sender.onAck(message.getAppendAck(), timing.nowMillis());
        } else if (message.hasAppendRejection()) {
            sender.onRejection(message.getAppendRejection(), timing.nowMillis());
        } else if (message.hasSnapshotAck()) {
            sender.onSnapshotAck(message.getSnapshotAck(), round, timing.nowMillis());
        } else {
            return;
        }
        advance();
    }

    @Override
    public void onSynced() {
        diskWorkedMillis = timing.nowMillis();
        advance();
    }

    @Override
    public void onPeerDead(int nodeId) {
        resignWithoutMajority();
    }

    @Override
    public void onPeerConnected(int nodeId) {
        requestHeartbeats(member -> member.nodeId() == nodeId);
    }

    @Override
    public OptionalInt leaderId() {
        return OptionalInt.of(ballot.self().nodeId());
    }

    @Override
    public boolean entertains(Member rival) {
        // It has evidently missed the heartbeats, perhaps by restarting.
        requestHeartbeats(rival::equals);
        return false;
    }

    @Override
    public void onPreVoteGranted(boolean isOutranked) {
        check(false, "a leader grants no pre-vote", ballot.self());
    }

    @Override
    public void onVoteGranted(Member candidate) {
        check(false, "a leader has voted for itself", ballot.self());
    }

    private void advance() {
        long replicated = log.voters()
                .reachedByMajority(voter ->
                        isSelf(voter) ? log.syncedIndex() : progressOf(voter).syncedIndex());
        // An entry of an earlier term can be overwritten even when a majority has it, until one of this term follows.
        if (replicated >= openingIndex) {
            boolean wasActive = isActive();
            log.commitTo(replicated);
            if (!wasActive) {
                trackObservers();
            }
        }
        confirmAcknowledgedRounds();
        seatReturnedVoter();
        flush.request();
    }

    private void confirmAcknowledgedRounds() {
        confirmations.confirmThrough(log.voters()
                .reachedByMajority(
                        voter -> isSelf(voter) ? round : progressOf(voter).acknowledgedRound()));
    }

    /** Voters change one at a time, and only once this term has a commit, which rules out a rival's change. */
    private boolean mayChangeVoters() {
        return isActive() && log.lastVoterChangeIndex() <= log.commitIndex();
    }

    /** Empty while the node is still catching up. */
    private Optional<Member> observerOn(int nodeId) {
        Progress observer = progress.values().stream()
                .filter(other -> other.member().nodeId() == nodeId
                        && isHeard(other.member())
                        && peers.hasOfferedToVote(other.member()))
                .findFirst()
                .orElseThrow(() -> new RefusedException(Refusal.of(
                        ErrorCode.UNSAFE_CHANGE,
                        "Node %d is not following the metadata log, so it cannot be given a vote. Start it.",
                        nodeId)));
        return Optional.of(observer).filter(Progress::hasCaughtUp).map(Progress::member);
    }

    /**
     * A voter hears of its own removal only once that is committed. If it alone held the entry, it could neither stand
     * for election nor vote for those who need it.
     */
    private boolean isBeingRemoved(Member member) {
        return !log.voters().contains(member) && log.votersAt(log.commitIndex()).contains(member);
    }

    private void seatReturnedVoter() {
        if (!mayChangeVoters()) {
            return;
        }
        Voters voters = log.voters();
        progress.values().stream()
                .filter(other -> !voters.contains(other.member())
                        && other.hasCaughtUp()
                        && peers.hasOfferedToVote(other.member()))
                .flatMap(observer -> voters.stepTowardSeating(observer.member()).stream())
                .findFirst()
                .ifPresent(next -> append(RaftEntry.newBuilder().setVoters(next.toProto())));
    }

    private void flush() {
        if (hasLeft) {
            return;
        }
        if (isRoundWanted) {
            isRoundWanted = false;
            round++;
            log.voters().members().stream()
                    .filter(voter -> !isSelf(voter))
                    .map(this::progressOf)
                    .forEach(Progress::requestHeartbeat);
            confirmAcknowledgedRounds();
        }
        progress.values().stream()
                .filter(other -> !isBeingRemoved(other.member()))
                .forEach(other -> other.send(round));
        if (handover != null) {
            handover.offerTo(log.voters().members().stream()
                    .filter(voter -> !isSelf(voter)
                            && isHeard(voter)
                            && progressOf(voter).syncedIndex() == log.lastIndex())
                    .toList());
        }
    }

    private void onHeartbeatDue() {
        nextHeartbeat.set(timing.heartbeatMillis());
        if (log.syncedIndex() == log.lastIndex()) {
            diskWorkedMillis = timing.nowMillis();
        }
        progress.keySet().removeIf(member -> !log.voters().contains(member) && !isHeard(member));
        isRoundWanted = true;
        requestHeartbeats(member -> true);
        if (handover != null && handover.hasExpired()) {
            changes.follow();
        } else {
            resignWithoutMajority();
        }
    }

    private void resignWithoutMajority() {
        List<Member> unheard = log.voters().members().stream()
                .filter(voter -> !isSelf(voter) && !isHeard(voter))
                .toList();
        int majority = log.voters().majority();
        int others = log.voters().members().size() - 1;
        int othersHeard = others - unheard.size();
        if (othersHeard + 1 < majority) {
            LOG.warn("Giving up the leadership of the metadata quorum, which has no majority without {}", unheard);
            changes.follow();
        } else if (othersHeard < majority && others >= majority && timing.isStalledSince(diskWorkedMillis)) {
            // Nothing can commit here, and the other voters may yet reach each other.
            LOG.warn(
                    "Giving up the leadership of the metadata quorum: this node's disk has stalled, and it does not"
                            + " hear {}. Check the disk that holds data.dir.",
                    unheard);
            changes.follow();
        }
    }

    private void requestHeartbeats(Predicate<Member> picked) {
        progress.values().stream().filter(other -> picked.test(other.member())).forEach(Progress::requestHeartbeat);
        flush.request();
    }

    /** Observers wait for the first commit, so that none is bound to a founding that then comes to nothing. */
    private void trackObservers() {
        if (isActive()) {
            peers.announcements().forEach(announcement -> track(announcement.member()));
            flush.request();
        }
    }

    private void track(Member member) {
        progress.computeIfAbsent(member, absent -> new Progress(member, log, post, timing.nowMillis()));
    }

    private boolean isHeard(Member member) {
        return !peers.isDead(member.nodeId())
                && !timing.isSilentSince(progressOf(member).lastHeardMillis());
    }

    private boolean isSelf(Member member) {
        return member.equals(ballot.self());
    }

    private Progress progressOf(Member member) {
        return requireNonNull(progress.get(member));
    }
}
