package io.keelson.quorum.raft;

import static io.keelson.model.Invariant.check;
import static io.keelson.model.Invariant.checkAtMost;

import com.google.protobuf.ByteString;
import io.keelson.loop.Alarm;
import io.keelson.model.CannotRunException;
import io.keelson.model.Limits;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.QuorumStatus;
import io.keelson.proto.peer.v1.RaftAppendRejection;
import io.keelson.proto.peer.v1.RaftEntry;
import io.keelson.proto.peer.v1.RaftMessage;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One node's part in the quorum, as a voter or an observer. It keeps the term and the current {@link Role}, and passes
 * each input to that role. Every method but the constructor is called on the environment's loop.
 */
public final class RaftNode {
    /** The most that one proposal may hold. It travels in one message. */
    public static final int MAX_ENTRY_BYTES = Limits.MAX_NODE_MESSAGE_BYTES / 4 * 3;

    private final RaftConfig config;
    private final Steps steps;
    private final Timing timing;
    private final Ballot ballot;
    private final RaftLog log;
    private final StoreWriter writer;
    private final Post post;
    private final Peers peers;
    private final Formation formation;
    private final Elector elector;
    private final Announcer announcer;
    private final Reporter reporter;
    private final RaftGauges gauges;
    private final Confirmations confirmations = new Confirmations();
    private final Role.Changes changes = new RoleChanges();
    private Role role;
    private Alarm ticker = Alarm.NONE;
    private boolean isRetiring;
    private boolean isReporting;

    /**
     * Loads the store, so call this off the loop or before it runs. Nothing is called back until {@link #start}.
     *
     * @throws CannotRunException if the store belongs to another cluster, or is blank where it must not be
     */
    public RaftNode(RaftConfig config, RaftEnvironment environment, StateMachine machine, RaftListener listener) {
        StoredState stored = environment.store().load();
        this.config = config;
        log = new RaftLog(stored);
        ballot = new Ballot(config.nodeId(), stored.hardState(), environment.random());
        steps = new Steps(environment.loop(), this::settle);
        timing = new Timing(config.electionTimeoutMillis(), environment.loop(), environment.random(), steps);
        writer = new StoreWriter(environment, ballot, log, steps, this::onSynced);
        post = new Post(config, environment.transport(), ballot, log);
        peers = new Peers(timing);
        formation = new Formation(config, log, peers);
        formation.requireOwnCluster();
        elector = new Elector(config.mayVote(), ballot, log, formation, post);
        announcer = new Announcer(config, ballot.self(), log, post);
        reporter = new Reporter(
                config,
                ballot,
                log,
                new Replay(log, machine, config.snapshotThresholdBytes(), environment.metrics()),
                listener);
        gauges = new RaftGauges(environment.metrics());
        role = new Follower(ballot, log, post, peers, timing, changes);
    }

    /** Replays what the store knows to be committed, and joins the quorum. */
    public void start() {
        steps.open();
        ticker = steps.repeat(timing.heartbeatMillis(), this::tick);
        steps.run(() -> {
            // A pre-vote cannot disturb a leader, so there is no need to wait and see whether there is one.
            if (!changes.campaign(true)) {
                changes.follow();
            }
            tick();
        });
    }

    public void onMessage(int fromNodeId, RaftMessage message) {
        if (post.admits(fromNodeId, message)) {
            steps.run(() -> receive(new Member(fromNodeId, message.getFromStoreId()), message));
        }
    }

    /** A connection to the node has closed and a new one was refused, so its process is gone. */
    public void onPeerDead(int nodeId) {
        steps.run(() -> {
            peers.markDead(nodeId);
            announcer.onPeerDead(nodeId);
            role.onPeerDead(nodeId);
        });
    }

    /** Messages to the node can now get through. */
    public void onPeerConnected(int nodeId) {
        steps.run(() -> {
            peers.markAlive(nodeId);
            announcer.onPeerConnected(nodeId);
            announcer.announce(role, voterId -> voterId == nodeId);
            role.onPeerConnected(nodeId);
        });
    }

    /** Whether this node is between {@link RaftListener#onActivated} and {@link RaftListener#onDeactivated}. */
    public boolean isActiveLeader() {
        return steps.isOpen() && reporter.hasReportedActive() && role instanceof Leader leader && leader.isActive();
    }

    /**
     * Appends an entry and returns its index. Only the active leader may. It is never applied before this returns.
     * Entries wait in memory until they commit, so the caller bounds how many it has outstanding.
     */
    public long propose(ByteString data) {
        check(isActiveLeader(), "only the active leader proposes", ballot.self());
        checkAtMost("a proposal's size", data.size(), "its limit", MAX_ENTRY_BYTES, ballot.self());
        long index = ((Leader) role).append(RaftEntry.newBuilder().setData(data));
        writer.writeSoon();
        return index;
    }

    /**
     * Answers true once a majority has acknowledged this active leader after the call: whatever had been committed
     * anywhere before the call has then been applied here. Answers false if this node is not the active leader, or
     * stops leading first. The answer never comes before this returns.
     */
    public void confirmLeadership(Consumer<Boolean> answer) {
        if (isActiveLeader()) {
            ((Leader) role).confirm(answer);
        } else {
            steps.post(() -> confirmations.refuse(answer));
        }
    }

    /**
     * Takes the next step toward giving the node a vote or taking it away, and says whether that is so and committed.
     * Call it until it is, on whichever node is the active leader: one that is to lose its vote hands over first.
     *
     * @throws RefusedException if the node is not there to vote, or the voters that are up would be no majority
     */
    public boolean changeSeat(int nodeId, boolean isWanted) {
        boolean isDone = isActiveLeader() && ((Leader) role).changeSeat(nodeId, isWanted);
        writer.writeSoon();
        return isDone;
    }

    public int nodeId() {
        return config.nodeId();
    }

    /** The nodes that vote, by the latest entry. */
    public List<Integer> voterIds() {
        return log.voters().members().stream().map(Member::nodeId).toList();
    }

    /** The nodes that have a seat, filled or vacant, or that will again if the latest change does not commit. */
    public List<Integer> seatIds() {
        return Stream.of(log.voters(), log.votersAt(log.commitIndex()))
                .flatMap(voters -> voters.seatNodeIds().stream())
                .distinct()
                .sorted()
                .toList();
    }

    /** How far each member has got. Only the active leader knows. */
    public Optional<QuorumStatus> describe() {
        return isActiveLeader() ? Optional.of(((Leader) role).describe()) : Optional.empty();
    }

    /**
     * Prepares to stop: this node still votes, but never campaigns again. If it leads and there are other voters, it
     * ceases to be active and asks one of them to take over.
     *
     * @return whether a hand-over has begun; {@link RaftListener#onLeaderChanged} reports its end, with or without a
     *     successor, within the election timeout
     */
    public boolean transferLeadership() {
        isRetiring = true;
        boolean isHandingOver = steps.isOpen() && role instanceof Leader leader && leader.handOver();
        steps.run(() -> {
            if (role instanceof Candidate) {
                changes.follow();
            }
        });
        return isHandingOver;
    }

    /** Stops at once, with no further callback. The store is the caller's to close. */
    public void close() {
        steps.close();
        ticker.cancel();
        role.leave();
    }

    private void receive(Member from, RaftMessage message) {
        peers.markAlive(from.nodeId());
        long term = message.getTerm();
        if (message.hasAnnouncement()) {
            peers.onAnnouncement(from, message.getAnnouncement().getMayVote());
            role.onMessage(from, message);
            return;
        }
        if (message.getVoteRequest().getPreVote()) {
            elector.onPreVoteRequest(from, term, message.getVoteRequest(), role);
            return;
        }
        boolean isFromLeader = message.hasAppend() || message.hasSnapshotChunk();
        if (term > ballot.term()) {
            ballot.enterTerm(term);
            changes.follow();
        } else if (term == ballot.term() && isFromLeader && !(role instanceof Follower)) {
            check(role instanceof Candidate, "a term has one leader", ballot.self());
            changes.follow();
        }
        if (message.hasVoteRequest()) {
            elector.onVoteRequest(from, term, message.getVoteRequest(), role);
        } else if (term == ballot.term() || message.getVoteReply().getPreVote()) {
            role.onMessage(from, message);
        } else if (isFromLeader) {
            // The term on the envelope tells a deposed leader so.
            post.send(from, RaftMessage.newBuilder().setAppendRejection(RaftAppendRejection.getDefaultInstance()));
        }
    }

    private void onSynced() {
        elector.onSynced();
        role.onSynced();
    }

    private void tick() {
        // The clock takes a long gap between readings for a pause, so it is read here even when nothing else happens.
        timing.nowMillis();
        peers.forgetSilent();
        announcer.announce(role, voterId -> true);
    }

    private void settle() {
        if (isReporting) {
            return;
        }
        isReporting = true;
        boolean hasMore = true;
        while (hasMore && steps.isOpen()) {
            hasMore = reporter.reportNext(role) || confirmations.answerNext();
        }
        isReporting = false;
        writer.writeSoon();
        gauges.update(ballot, log, role);
    }

    private final class RoleChanges implements Role.Changes {
        @Override
        public void follow() {
            become(new Follower(ballot, log, post, peers, timing, this));
        }

        @Override
        public boolean campaign(boolean withPreVote) {
            boolean hasSeat = log.voters().contains(ballot.self()) || (withPreVote && formation.mayFound());
            if (!hasSeat || !config.mayVote() || isRetiring) {
                return false;
            }
            become(new Candidate(ballot, log, formation, post, timing, this, withPreVote));
            return true;
        }

        @Override
        public void lead() {
            become(new Leader(ballot, log, post, peers, timing, steps, confirmations, this));
        }

        private void become(Role next) {
            role.leave();
            role = next;
            next.enter();
        }
    }
}
