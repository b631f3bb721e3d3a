package io.keelson.replication;

import static java.util.Objects.requireNonNull;

import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.CleanupOrders;
import io.keelson.proto.peer.v1.CleanupReport;
import io.keelson.proto.peer.v1.ReplicaIncarnation;
import io.keelson.proto.peer.v1.Round;
import io.keelson.replication.log.ReplicaLog;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;

/** A leader's followers on nodes that are up, and what it can conclude from them. Owned by the partition's loop. */
final class Followers {
    private final PartitionId partition;
    private final int leaderEpoch;
    private final ReplicaLog log;
    private final Peers peers;
    private final ReplicationSettings settings;
    private final IntPredicate isThrottled;
    private final Runnable onChange;
    private final SortedMap<Integer, Watched> byNodeId = new TreeMap<>();
    private int rounds;
    private CleanupOrders orders = CleanupOrders.getDefaultInstance();

    /** How a follower in the ISR is doing, as of the last {@link #examine}. */
    enum Health {
        WELL,
        /** It answers, and has not caught up within the lag limit or has no space to. */
        LAGGING,
        /** Its node has said nothing for a good while. */
        SILENT,
        /** The leader's own disk has not given it anything to send for a good while. */
        STARVED
    }

    private static final class Watched {
        final FollowerCursor cursor;
        final Stall lag = new Stall();
        final Stall probing = new Stall();
        final Stall reading = new Stall();
        boolean ignoresProbes;
        /** Where the log ended when it was last found lagging. */
        long owedEndOffset;

        long examinedMillis;
        /** Time spent waiting for the leader's disk, which is left out of the lag. */
        long excusedMillis;

        Watched(FollowerCursor cursor) {
            this.cursor = cursor;
        }

        Connection connection() {
            return cursor.stream().connection();
        }
    }

    Followers(
            PartitionId partition,
            int leaderEpoch,
            ReplicaLog log,
            Peers peers,
            ReplicationSettings settings,
            IntPredicate isThrottled,
            Runnable onChange) {
        this.partition = partition;
        this.leaderEpoch = leaderEpoch;
        this.log = log;
        this.peers = peers;
        this.settings = settings;
        this.isThrottled = isThrottled;
        this.onChange = onChange;
    }

    /** Keeps one cursor for each replica's current run: what an earlier run acknowledged may be gone from its disk. */
    void follow(List<Integer> replicas) {
        for (int nodeId : List.copyOf(byNodeId.keySet())) {
            OutboundStream stream = requireNonNull(byNodeId.get(nodeId)).cursor.stream();
            if (!replicas.contains(nodeId) || !stream.equals(peers.streamTo(nodeId))) {
                byNodeId.remove(nodeId);
                stream.remove(partition);
            }
        }
        for (int nodeId : replicas) {
            OutboundStream stream = peers.streamTo(nodeId);
            if (stream != null && !byNodeId.containsKey(nodeId)) {
                FollowerCursor cursor = new FollowerCursor(
                        log, stream, settings, this::newRound, () -> orders, () -> isThrottled.test(nodeId), onChange);
                byNodeId.put(nodeId, new Watched(cursor));
                stream.add(partition, cursor);
            }
        }
    }

    void onAppended() {
        byNodeId.values().forEach(follower -> follower.cursor.onAppended());
    }

    void onCommitted() {
        byNodeId.values().forEach(follower -> follower.cursor.onCommitted());
    }

    void order(CleanupOrders next) {
        orders = next;
        byNodeId.values().forEach(follower -> follower.cursor.onOrders());
    }

    /** Empty unless the follower has reported in its current round. */
    Optional<CleanupReport> cleanupOf(int nodeId) {
        return Optional.ofNullable(byNodeId.get(nodeId)).flatMap(follower -> follower.cursor.cleanup());
    }

    long syncedEndOffsetOf(int nodeId) {
        Watched follower = byNodeId.get(nodeId);
        return follower == null ? FollowerCursor.NOTHING_SYNCED : follower.cursor.syncedEndOffset();
    }

    boolean isUp(int nodeId) {
        return byNodeId.containsKey(nodeId);
    }

    /** Whether a write sent now can be expected to reach this follower. */
    boolean isReachable(int nodeId) {
        Watched follower = byNodeId.get(nodeId);
        return follower != null
                && follower.connection().isReachable()
                && !follower.cursor.isOutOfSpace()
                && (follower.cursor.isMatched() || !follower.ignoresProbes);
    }

    boolean isOutOfSpace(int nodeId) {
        Watched follower = byNodeId.get(nodeId);
        return follower != null && follower.cursor.isOutOfSpace();
    }

    /** Whether this follower was still following a moment ago. */
    boolean confirmsLeadership(int nodeId) {
        Watched follower = byNodeId.get(nodeId);
        return follower != null
                && follower.cursor.isMatched()
                && follower.connection().isFresh();
    }

    /** Whether this follower's process is known to be dead, so that it cannot be leading instead. */
    boolean isDead(int nodeId) {
        Watched follower = byNodeId.get(nodeId);
        return follower != null && follower.connection().isRefused();
    }

    /** Whether this follower's log agrees with the leader's, and is synced this far. */
    boolean hasReached(int nodeId, long offset) {
        Watched follower = byNodeId.get(nodeId);
        return follower != null && follower.cursor.isMatched() && follower.cursor.syncedEndOffset() >= offset;
    }

    /**
     * Whether it has reached the offset, and made up any lag: a frozen high watermark is no proof of that. It must also
     * have deleted what the leader has, or its election would undo a trim.
     */
    boolean mayJoin(int nodeId, long offset) {
        Watched follower = byNodeId.get(nodeId);
        return follower != null
                && isReachable(nodeId)
                && hasReached(nodeId, Math.max(offset, follower.owedEndOffset))
                && cleanupOf(nodeId).map(CleanupReport::getStartOffset).orElse(0L) >= log.startOffset();
    }

    /** Starts the follower's lag afresh, as it joins the ISR. */
    void forgive(int nodeId) {
        requireNonNull(byNodeId.get(nodeId)).lag.reset();
    }

    /** Call this at each tick for every member of the ISR, until they all hold the whole log. */
    Health examine(int nodeId, long nowMillis) {
        Watched follower = byNodeId.get(nodeId);
        if (follower == null || follower.connection().silentMillis() > settings.giveUpOnPeerMillis()) {
            return Health.SILENT;
        }
        FollowerCursor cursor = follower.cursor;
        follower.ignoresProbes =
                follower.probing.millisWhile(!cursor.isMatched(), nowMillis) > settings.silenceMillis();
        follower.excusedMillis += cursor.isReading() ? nowMillis - follower.examinedMillis : 0;
        follower.examinedMillis = nowMillis;
        long readsEnded = cursor.readsStarted() - (cursor.isReading() ? 1 : 0);
        if (follower.reading.millisBehind(readsEnded, cursor.readsStarted(), nowMillis) > settings.diskStallMillis()) {
            return Health.STARVED;
        }
        long lagMillis = follower.lag.millisBehind(
                cursor.syncedEndOffset(), log.endOffset(), nowMillis - follower.excusedMillis);
        if (lagMillis <= settings.maxLagMillis() && !cursor.isOutOfSpace()) {
            return Health.WELL;
        }
        follower.owedEndOffset = log.endOffset();
        return Health.LAGGING;
    }

    /** The run of that node whose acknowledgements the leader has been counting. */
    ReplicaIncarnation incarnationOf(int nodeId) {
        Membership self = peers.membership();
        long nodeEpoch = nodeId == self.nodeId()
                ? self.nodeEpoch()
                : requireNonNull(byNodeId.get(nodeId)).cursor.stream().peer().nodeEpoch();
        return ReplicaIncarnation.newBuilder()
                .setNodeId(nodeId)
                .setNodeEpoch(nodeEpoch)
                .build();
    }

    void close() {
        follow(List.of());
    }

    private Round newRound() {
        return Round.newBuilder()
                .setPartition(partition.toProto())
                .setLeaderEpoch(leaderEpoch)
                .setNumber(++rounds)
                .build();
    }
}
