package io.keelson.replication;

import static io.keelson.model.Invariant.checkAtMost;

import io.keelson.model.Answer;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.Append;
import io.keelson.proto.peer.v1.CleanupOrders;
import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.proto.peer.v1.Probe;
import io.keelson.proto.peer.v1.Round;
import io.keelson.proto.v1.EpochEnd;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.replication.log.LogFault;
import io.keelson.replication.log.ReplicaLog;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's copy of one partition, and the role that its assignment and the state of its log allow. Owned by the
 * partition's loop.
 *
 * <p>Invariant: it has at most one role, which ends with its leader epoch; and none while its log is opening, faulty or
 * being reworked.
 */
final class Replica implements ReplicaLog.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);

    private final PartitionId partition;
    private final String name;
    private final Peers peers;
    private final Probes probes;
    private final ReplicationSettings settings;
    private final ReplicationMetrics metrics;
    private final Repair repair = new Repair();
    private final Runnable needsTicks;

    private Assignment assignment;
    private @Nullable ReplicaLog log;
    private boolean isReworking;
    private @Nullable Leader leader;
    private @Nullable Follower follower;
    private Round latestRound = Round.getDefaultInstance();

    /** The size of an append that the disk had no room for, or 0. Probes of that leader wait until it has. */
    private int awaitedBytes;

    /** Those of the latest probe answered. Other orders may make room, so a probe that brings some does not wait. */
    private CleanupOrders probedOrders = CleanupOrders.getDefaultInstance();

    Replica(
            PartitionId partition,
            Assignment assignment,
            Peers peers,
            Probes probes,
            ReplicationSettings settings,
            ReplicationMetrics metrics,
            Consumer<Replica> needsTicks) {
        this.partition = partition;
        this.name = assignment.name();
        this.assignment = assignment;
        this.peers = peers;
        this.probes = probes;
        this.settings = settings;
        this.metrics = metrics;
        this.needsTicks = () -> needsTicks.accept(this);
    }

    PartitionId partition() {
        return partition;
    }

    int leaderEpoch() {
        return assignment.leaderEpoch();
    }

    Answer<Leader> asLeader() {
        return leader != null ? Answer.of(leader) : Answer.refused(whyNotLeading());
    }

    boolean isInSync() {
        return log != null && assignment.isInSync();
    }

    void assign(Assignment next) {
        checkAtMost("the partition epoch", assignment.partitionEpoch(), "the next", next.partitionEpoch(), name);
        boolean isNewEpoch = next.leaderEpoch() != assignment.leaderEpoch();
        assignment = next;
        if (isNewEpoch) {
            awaitedBytes = 0;
            dropRole();
            if (log != null) {
                log.cleanup().obey(CleanupOrders.getDefaultInstance());
            }
        }
        if (isInSync()) {
            repair.onInSync();
        }
        takeRole();
    }

    void attach(ReplicaLog opened) {
        log = opened;
        opened.listen(this);
        takeRole();
    }

    /** Brings the role in line with the assignment, the peers and any probe that is waiting. */
    void takeRole() {
        checkOffsets();
        needsTicks.run();
        if (log == null || isReworking) {
            return;
        }
        if (assignment.standing() == Assignment.Standing.LEADER) {
            if (leader == null) {
                leader = new Leader(partition, assignment, log, peers, settings, metrics, needsTicks);
            }
            leader.update(assignment);
            return;
        }
        if (probes.bringsOrdersOtherThan(probedOrders, partition)) {
            awaitedBytes = 0;
        }
        Probes.Held probe = awaitedBytes > 0 ? null : probes.take(partition, assignment);
        if (probe != null && !Probes.isOlder(probe.round(), latestRound)) {
            answer(log, probe);
        }
    }

    void onAppend(Round round, Append append) {
        if (log == null || follower == null || !follower.round().equals(round)) {
            return;
        }
        int sizeBytes = append.getBatchesCount() == 0 ? 0 : append.getSerializedSize();
        if (sizeBytes > 0 && !log.hasRoomToFollow(sizeBytes)) {
            LOG.warn("{}: the disk is down to its reserve, so this replica stops following until there is room", name);
            follower.heed(append);
            follower.reportNoSpace();
            follower = null;
            awaitedBytes = sizeBytes;
            needsTicks.run();
        } else if (!follower.onAppend(append)) {
            dropRole();
        }
        checkOffsets();
    }

    @Override
    public void onSynced() {
        checkOffsets();
        if (leader != null) {
            leader.onProgress();
        } else if (follower != null) {
            follower.onSynced();
        }
    }

    @Override
    public void onCleaned() {
        checkOffsets();
        if (leader != null) {
            leader.steward().onCleaned();
            leader.onProgress();
        } else if (follower != null) {
            follower.onCleaned();
        }
    }

    @Override
    public void onFault(LogFault fault) {
        if (fault.kind() != LogFault.Kind.SALVAGED) {
            LOG.error(
                    "{} is offline on this node, and will be copied afresh once another replica leads. {}",
                    name,
                    fault.description());
        }
        log = null;
        isReworking = false;
        repair.onFault(fault, assignment, peers.awakeMillis());
        dropRole();
        needsTicks.run();
    }

    /** Does nothing unless this replica leads. */
    void withSteward(Consumer<Steward> review) {
        if (leader != null) {
            review.accept(leader.steward());
        }
    }

    /** It is 0 unless this replica leads. */
    long oldestTransactionMillis() {
        return leader == null ? 0 : leader.markers().oldestMillis().orElse(0);
    }

    /** Does what is due, and says whether more will be. */
    boolean tick(ReplicaHost host) {
        if (repair.begin(assignment, peers.awakeMillis())) {
            if (assignment.hasLeader()) {
                LOG.warn(
                        "{}: setting the faulty log aside, and copying the partition from node {}",
                        name,
                        assignment.leader());
            }
            metrics.repairs().inc();
            host.replaceLog(partition);
        }
        if (awaitedBytes > 0 && (log == null || log.hasRoomToFollow(awaitedBytes))) {
            awaitedBytes = 0;
            takeRole();
        }
        return leader != null ? leader.tick() : repair.fault() != null || awaitedBytes > 0;
    }

    /** What this replica wants of the controller now. */
    @Nullable
    PartitionRequest request() {
        PartitionRequest.Builder request = leader != null ? leader.request() : repair.request(assignment);
        if (!assignment.hasLeader() && log != null && !isReworking) {
            request = PartitionRequest.newBuilder().setReportLog(log.epochs().positionAt(log.endOffset()));
        }
        return request == null
                ? null
                : request.setPartition(partition.toProto())
                        .setLeaderEpoch(assignment.leaderEpoch())
                        .setPartitionEpoch(assignment.partitionEpoch())
                        .build();
    }

    void close() {
        log = null;
        dropRole();
    }

    private void answer(ReplicaLog open, Probes.Held probe) {
        latestRound = probe.round();
        follower = new Follower(name, open, probe.upstream(), probe.round(), metrics.bytesIn());
        Probe asked = probe.probe();
        probedOrders = asked.getOrders();
        if (asked.hasOrigin()) {
            LOG.info(
                    "{}: this copy, which ends at offset {}, cannot go on from what node {} holds, and starts"
                            + " afresh at offset {}",
                    name,
                    open.endOffset(),
                    assignment.leader(),
                    asked.getOrigin().getOffset());
            metrics.restarts().inc();
            open.restart(asked.getOrigin(), asked.getBaseline(), beginRework());
        } else if (asked.hasBaseline()) {
            open.adopt(asked.getBaseline(), beginRework());
        } else if (asked.hasDivergence()) {
            truncate(open, asked.getDivergence());
        } else {
            follower.reportPosition();
        }
    }

    private void truncate(ReplicaLog open, EpochEnd leaders) {
        long agreedEndOffset = Math.min(
                leaders.getEndOffset(),
                open.epochs().endOf(leaders.getEpoch(), open.endOffset()).getEndOffset());
        if (agreedEndOffset < open.highWatermark()) {
            LOG.error(
                    "{}: removing committed offsets {} to {}, which node {} lacks after an unclean election",
                    name,
                    agreedEndOffset,
                    open.highWatermark(),
                    assignment.leader());
        }
        LOG.info(
                "{}: truncating from offset {} to {}, where it parts from the leader's log",
                name,
                open.endOffset(),
                agreedEndOffset);
        metrics.truncations().inc();
        open.truncate(agreedEndOffset, beginRework());
    }

    /** Suspends every role while the log changes under it, until the result is run. */
    private Runnable beginRework() {
        isReworking = true;
        return () -> {
            isReworking = false;
            if (follower != null) {
                follower.reportPosition();
            }
            takeRole();
        };
    }

    private void checkOffsets() {
        if (log != null && !isReworking) {
            checkAtMost("the first offset", log.firstOffset(), "the log start", log.startOffset(), name);
            checkAtMost("the log start", log.startOffset(), "the high watermark", log.highWatermark(), name);
            checkAtMost("the high watermark", log.highWatermark(), "the synced end", log.syncedEndOffset(), name);
            checkAtMost("the synced end", log.syncedEndOffset(), "the end", log.endOffset(), name);
        }
    }

    private void dropRole() {
        Leader former = leader;
        leader = null;
        if (former != null) {
            former.stepDown(whyNotLeading());
        }
        if (follower != null) {
            follower.abandon();
            follower = null;
        }
    }

    private Refusal whyNotLeading() {
        LogFault fault = repair.fault();
        if (fault != null) {
            return Refusal.of(
                    ErrorCode.STORAGE_FAILED,
                    "%s is offline on node %d. %s Another replica will lead if one is intact.",
                    name,
                    peers.membership().nodeId(),
                    fault.description());
        }
        return Refusal.of(
                ErrorCode.NOT_LEADER,
                "Node %d does not lead %s.",
                peers.membership().nodeId(),
                name);
    }
}
