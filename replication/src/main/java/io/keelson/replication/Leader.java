package io.keelson.replication;

import static io.keelson.model.Invariant.check;
import static io.keelson.model.Invariant.checkAtMost;

import io.keelson.batch.RecordBatch;
import io.keelson.model.Answer;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.proto.peer.v1.ProposeIsr;
import io.keelson.proto.peer.v1.Resign;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Isolation;
import io.keelson.replication.log.Admission;
import io.keelson.replication.log.ReplicaLog;
import io.keelson.replication.log.Sequencing;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One epoch of leading one partition: takes writes, and commits them once they are on the disk of every replica that
 * could be the next leader. Owned by the partition's loop. Callbacks may run inside a call.
 *
 * <p>Invariant: the high watermark is at most the synced end of the leader, of every member of the ISR and of every
 * proposed member, and stands still while the ISR is below its minimum.
 */
public final class Leader {
    private final String name;
    private final int self;
    private final int epoch;
    private final long epochStartOffset;
    private final ReplicaLog log;
    private final Peers peers;
    private final ReplicationSettings settings;
    private final Runnable needsTicks;
    private final InSyncSet inSync;
    private final Followers followers;
    private final IsrKeeper keeper;
    private final CommittedLog committed;
    private final CommittedLog stable;
    private final Steward steward;
    private final PendingWrites awaitingSync = new PendingWrites();
    private final PendingWrites awaitingCommit = new PendingWrites();
    private final Stall ownDisk = new Stall();

    private Optional<String> reasonToResign = Optional.empty();
    private Optional<Refusal> whyOver = Optional.empty();

    Leader(
            PartitionId partition,
            Assignment assignment,
            ReplicaLog log,
            Peers peers,
            ReplicationSettings settings,
            ReplicationMetrics metrics,
            Runnable needsTicks) {
        checkAtMost(
                "the log's last epoch",
                log.epochs().lastEpoch(),
                "the epoch before",
                assignment.leaderEpoch() - 1L,
                assignment);
        this.name = assignment.name();
        this.self = assignment.leader();
        this.epoch = assignment.leaderEpoch();
        this.epochStartOffset = log.endOffset();
        this.log = log;
        this.peers = peers;
        this.settings = settings;
        this.needsTicks = needsTicks;

        this.inSync = new InSyncSet(assignment);
        this.followers =
                new Followers(partition, epoch, log, peers, settings, inSync::isStillArriving, this::onProgress);
        this.keeper = new IsrKeeper(name, self, inSync, followers, metrics);
        this.committed = new CommittedLog(
                name, epoch, epochStartOffset, Isolation.READ_UNCOMMITTED, log, this::mayHaveBeenReplaced);
        this.stable = new CommittedLog(
                name, epoch, epochStartOffset, Isolation.READ_COMMITTED, log, this::mayHaveBeenReplaced);
        this.steward = new Steward(log, inSync, followers, committed, peers::awakeMillis);
    }

    public int epoch() {
        return epoch;
    }

    /** What readers may see. An isolation that is unknown gets the stricter view. */
    public CommittedLog committed(Isolation isolation) {
        return isolation == Isolation.READ_UNCOMMITTED ? committed : stable;
    }

    /** The transactions in this log, and the way to end them. */
    public Markers markers() {
        return new Markers(this, log, peers::appendTimeMillis);
    }

    /** Who decides what the replicas may remove. */
    public Steward steward() {
        return steward;
    }

    /** Present while a follower may have taken over unseen. One whose process is known to be dead has not. */
    public Optional<Refusal> fearOfSuccessor() {
        boolean isAfraid =
                mayHaveBeenReplaced() && inSync.members().stream().anyMatch(id -> id != self && !followers.isDead(id));
        return isAfraid ? Optional.of(CommittedLog.cutOff(name)) : Optional.empty();
    }

    /** Appends a validated batch and takes over its bytes. The answer is the offset of its first record. */
    public void append(RecordBatch batch, Acks acks, Consumer<Answer<Long>> done) {
        append(batch, acks, Sequencing.CONTINUOUS, done);
    }

    /** The same, for a producer that may number its records otherwise. */
    public void append(RecordBatch batch, Acks acks, Sequencing sequencing, Consumer<Answer<Long>> done) {
        if (whyOver.isPresent()) {
            done.accept(Answer.refused(whyOver.get()));
            return;
        }
        needsTicks.run();
        long nowMillis = peers.appendTimeMillis();
        Admission admission = log.producers().admit(batch, sequencing, settings.maxProducers(), nowMillis);
        if (admission instanceof Admission.Repeat repeat) {
            await(repeat.baseOffset(), batch, acks, done);
            return;
        }
        Refusal refusal = acks == Acks.ACKS_ALL ? refusalToCommit() : refusalToWriteAlone();
        if (refusal == null && admission instanceof Admission.Refuse refuse) {
            refusal = refuse.refusal();
        }
        refusal = log.refusalToLead(batch.sizeBytes()).orElse(refusal);
        if (refusal != null) {
            done.accept(Answer.refused(refusal));
            return;
        }
        write(batch, nowMillis);
        await(batch.baseOffset(), batch, acks, done);
    }

    /**
     * Why {@link #appendOwn} may not be called in this turn of the loop. A node's own batches go as far into the disk's
     * reserve as a follower's, since ending a transaction or committing an offset may be what frees space.
     */
    public Optional<Refusal> objectionToOwnWrite() {
        return whyOver.or(() -> log.hasRoomToFollow(0) ? Optional.empty() : log.refusalToLead(0))
                .or(() -> Optional.ofNullable(refusalToCommit()));
    }

    /** Appends a marker or a coordinator's batch, and takes over its bytes. */
    public void appendOwn(RecordBatch batch) {
        check(whyOver.isEmpty(), "only a leader appends", name);
        needsTicks.run();
        write(batch, peers.appendTimeMillis());
    }

    /** Answers, with the end offset, once all that is in the log now is committed. */
    public void whenCommitted(Consumer<Answer<Long>> done) {
        if (whyOver.isPresent()) {
            done.accept(Answer.refused(whyOver.get()));
            return;
        }
        needsTicks.run();
        awaitingCommit.add(log.endOffset(), log.endOffset(), done);
        awaitingCommit.acknowledgeThrough(log.highWatermark());
    }

    /** The ISR, the replicas or the peers have changed within this epoch. */
    void update(Assignment assignment) {

        inSync.update(assignment);
        followers.follow(replicas());
        onProgress();
    }

    /** Some disk, the leader's or a follower's, may hold more than it did. */
    void onProgress() {
        needsTicks.run();
        awaitingSync.acknowledgeThrough(log.syncedEndOffset());
        long replicatedEndOffset = log.syncedEndOffset();
        for (int id : inSync.possibleMembers()) {
            if (id != self) {
                replicatedEndOffset = Math.min(replicatedEndOffset, followers.syncedEndOffsetOf(id));
            }
        }
        if (inSync.meetsMinimum() && replicatedEndOffset > log.highWatermark()) {
            log.advanceHighWatermark(replicatedEndOffset);
            awaitingCommit.acknowledgeThrough(replicatedEndOffset);
            committed.onCommitted();
            stable.onCommitted();
            followers.onCommitted();
        }
        steward.onProgress();
        // An earlier leader may have committed anything up to the start of this epoch, unknown to this one.
        keeper.admit(replicas(), Math.max(log.highWatermark(), epochStartOffset));
    }

    /** Looks for what has stopped moving, and says whether it will need to look again. */
    boolean tick() {
        long nowMillis = peers.awakeMillis();
        boolean diskStalled =
                ownDisk.millisBehind(log.syncedEndOffset(), log.endOffset(), nowMillis) > settings.diskStallMillis();
        reasonToResign = diskStalled ? Optional.of("its disk does not finish syncs") : keeper.weed(nowMillis);
        Refusal refusal = refusalToCommit();
        if (refusal != null) {
            awaitingCommit.abandon(refusal.message());
        }
        return log.syncedEndOffset() < log.endOffset()
                || !awaitingCommit.isEmpty()
                || markers().oldestMillis().isPresent()
                || !inSync.members().stream()
                        .allMatch(id ->
                                id == self || (followers.isReachable(id) && followers.hasReached(id, log.endOffset())));
    }

    /** What the leader wants of the controller now. */
    PartitionRequest.@Nullable Builder request() {
        if (reasonToResign.isPresent() && inSync.members().size() > 1) {
            return PartitionRequest.newBuilder().setResign(Resign.newBuilder().setReason(reasonToResign.get()));
        }
        ProposeIsr proposal = inSync.proposal();
        return proposal == null ? null : PartitionRequest.newBuilder().setProposeIsr(proposal);
    }

    /** Ends the epoch. The next leader may give the offsets of unfinished writes to others. */
    void stepDown(Refusal why) {
        whyOver = Optional.of(why);
        followers.close();
        String cause = "The write to %s had not been acknowledged when its leader stepped down.".formatted(name);
        awaitingSync.abandon(cause);
        awaitingCommit.abandon(cause);
        steward.close();
        committed.close(why);
        stable.close(why);
    }

    private void write(RecordBatch batch, long nowMillis) {
        batch.stamp(log.endOffset(), epoch);
        log.append(batch, nowMillis);
        followers.onAppended();
    }

    private void await(long baseOffset, RecordBatch batch, Acks acks, Consumer<Answer<Long>> done) {
        PendingWrites pending = acks == Acks.ACKS_ALL ? awaitingCommit : awaitingSync;
        pending.add(baseOffset, baseOffset + batch.offsetCount(), done);
        pending.acknowledgeThrough(acks == Acks.ACKS_ALL ? log.highWatermark() : log.syncedEndOffset());
    }

    private @Nullable Refusal refusalToCommit() {
        int available = 0;
        for (int id : inSync.members()) {
            available += isAvailable(id) ? 1 : 0;
        }
        if (available >= inSync.minimum()) {
            return null;
        }
        List<Integer> full =
                replicas().stream().filter(followers::isOutOfSpace).sorted().toList();
        return Refusal.of(
                ErrorCode.NOT_ENOUGH_REPLICAS,
                "%s has not enough replicas: %d in sync and reachable, where min.insync.replicas is %d."
                        + " Bring back nodes %s%s.",
                name,
                available,
                inSync.minimum(),
                replicas().stream()
                        .filter(id -> !inSync.members().contains(id) || !isAvailable(id))
                        .sorted()
                        .toList(),
                full.isEmpty() ? "" : ": the disk is full on nodes " + full);
    }

    private List<Integer> replicas() {
        return inSync.assignment().replicas();
    }

    private boolean isAvailable(int id) {
        return id == self || followers.isReachable(id);
    }

    /** A write that waits for no follower would be lost, if one of them has taken over unseen. */
    private @Nullable Refusal refusalToWriteAlone() {
        return fearOfSuccessor().orElse(null);
    }

    private boolean mayHaveBeenReplaced() {
        return !peers.hasLease()
                && replicas().size() > 1
                && inSync.members().stream().noneMatch(followers::confirmsLeadership);
    }
}
