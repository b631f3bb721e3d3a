package io.keelson.replication;

import io.keelson.model.Answer;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.CleanupOrders;
import io.keelson.proto.peer.v1.CleanupReport;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.FollowerStorage;
import io.keelson.proto.v1.PartitionStorage;
import io.keelson.proto.v1.SegmentRun;
import io.keelson.replication.log.Cleanup;
import io.keelson.replication.log.ReplicaLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Decides, for one epoch of a leader, what the replicas may remove. Owned by the partition's loop. Callbacks may run
 * inside a call.
 *
 * <p>Invariant: tombstones are released only below an offset through which every assigned replica has durably
 * compacted. One that has not reported in its current round counts as 0.
 */
public final class Steward {
    private static final int MAX_WAITING_TRIMS = 64;
    private static final int MAX_SEGMENT_RUNS = 1000;

    /** A replica that is in sync and has not compacted for this long is not merely waiting for its turn. */
    private static final long SLOW_REPLICA_MILLIS = 3_600_000;

    private record Trim(long offset, Consumer<Answer<Long>> done) {}

    private final ReplicaLog log;
    private final Cleanup cleanup;
    private final InSyncSet inSync;
    private final Followers followers;
    private final CommittedLog committed;
    private final LongSupplier clock;
    private final List<Trim> trims = new ArrayList<>();

    private CleanupOrders orders = CleanupOrders.getDefaultInstance();

    /** When this leader first found tombstones that only a replica's lag keeps, or empty if there are none. */
    private OptionalLong heldSinceMillis = OptionalLong.empty();

    Steward(ReplicaLog log, InSyncSet inSync, Followers followers, CommittedLog committed, LongSupplier clock) {
        this.log = log;
        this.cleanup = log.cleanup();
        this.inSync = inSync;
        this.followers = followers;
        this.committed = committed;
        this.clock = clock;
        onCleaned();
    }

    /** Deletes the records before the offset. The answer is the log's start, once no candidate has an earlier one. */
    public void trim(long offset, Consumer<Answer<Long>> done) {
        Optional<Refusal> refusal = objectionToTrim(offset);
        if (refusal.isPresent()) {
            done.accept(Answer.refused(refusal.get()));
            return;
        }
        trims.add(new Trim(offset, done));
        raiseStart(offset);
        onProgress();
    }

    /** Has every replica compact all that it may, or says why not. */
    public Optional<Refusal> compact() {
        if (!cleanup.compacts()) {
            return Optional.of(Refusal.of(
                    ErrorCode.WRONG_CLEANUP_POLICY,
                    "%s is not compacted. Add compact to the topic's cleanup.policy first.",
                    name()));
        }
        raiseTarget(true);
        return Optional.empty();
    }

    public PartitionStorage describe() {
        Assignment assignment = inSync.assignment();
        PartitionStorage.Builder storage = cleanup.describe()
                .setLeader(assignment.leader())
                .setLastStableOffset(log.stableOffset())
                .setLeaderEpoch(assignment.leaderEpoch())
                .setCompactionTargetOffset(orders.getCompactionTargetOffset());
        for (int id : followerIds()) {
            FollowerStorage.Builder follower = FollowerStorage.newBuilder()
                    .setNodeId(id)
                    .setInSync(inSync.members().contains(id));
            followers
                    .cleanupOf(id)
                    .ifPresent(report -> follower.setLogStartOffset(report.getStartOffset())
                            .setCompactedEndOffset(report.getCompactedEndOffset()));
            if (followers.syncedEndOffsetOf(id) != FollowerCursor.NOTHING_SYNCED) {
                follower.setSyncedEndOffset(followers.syncedEndOffsetOf(id));
            }
            storage.addFollowers(follower);
        }
        long expiredEndOffset = cleanup.expiredTombstoneEndOffset(Long.MAX_VALUE);
        List<Integer> behind = followerIds().stream()
                .filter(id -> compactedEndOf(id) < expiredEndOffset)
                .toList();
        if (!behind.isEmpty() && expiredEndOffset > orders.getTombstoneEndOffset()) {
            long nowMillis = clock.getAsLong();
            String hold = String.format(
                    Locale.ROOT,
                    "Tombstones below offset %d have been due for at least %d s, and stay until nodes %s have"
                            + " compacted that far. Bring back any that are down.",
                    expiredEndOffset,
                    (nowMillis - heldSinceMillis.orElse(nowMillis)) / 1000,
                    behind);
            storage.addHolds(hold);
            if (!inSync.members().containsAll(behind)
                    || nowMillis - heldSinceMillis.orElse(nowMillis) > SLOW_REPLICA_MILLIS) {
                storage.addObstacles(hold);
            }
        }
        return storage.build();
    }

    public List<SegmentRun> describeSegments() {
        return cleanup.describeSegments(MAX_SEGMENT_RUNS);
    }

    void reviewRetention() {
        raiseStart(cleanup.retainedStartOffset());
    }

    void reviewCompaction() {
        if (!cleanup.compacts()) {
            order(orders.toBuilder().setCompactionTargetOffset(cleanup.compactedEndOffset()));
            return;
        }
        if (cleanup.compactedEndOffset() >= orders.getCompactionTargetOffset()) {
            raiseTarget(false);
        }
        long everywhere = cleanup.compactedEndOffset();
        for (int id : followerIds()) {
            everywhere = Math.min(everywhere, compactedEndOf(id));
        }
        order(orders.toBuilder()
                .setTombstoneEndOffset(
                        Math.max(orders.getTombstoneEndOffset(), cleanup.expiredTombstoneEndOffset(everywhere))));
        boolean isHeld = cleanup.expiredTombstoneEndOffset(Long.MAX_VALUE) > orders.getTombstoneEndOffset();
        heldSinceMillis = isHeld ? OptionalLong.of(heldSinceMillis.orElseGet(clock)) : OptionalLong.empty();
    }

    /**
     * Orders of the followers all that this log has done. It may be ahead of this leader's own orders, since a step
     * that an earlier leader ordered can still be on its way to the disk when the epoch begins.
     */
    void onCleaned() {
        order(orders.toBuilder()
                .setStartOffset(Math.max(orders.getStartOffset(), log.startOffset()))
                .setCompactionTargetOffset(Math.max(orders.getCompactionTargetOffset(), cleanup.compactedEndOffset()))
                .setTombstoneEndOffset(Math.max(orders.getTombstoneEndOffset(), cleanup.tombstoneEndOffset())));
    }

    /** Some replica may have moved its start, or the ISR has changed. */
    void onProgress() {
        if (trims.isEmpty()) {
            return;
        }
        if (!inSync.meetsMinimum()) {
            abandonTrims("Too few replicas of %s are in sync to confirm the trim. Bring back the others, and try again."
                    .formatted(name()));
            return;
        }
        long everywhere = log.startOffset();
        for (int id : inSync.possibleMembers()) {
            if (id != inSync.assignment().leader()) {
                everywhere = Math.min(
                        everywhere,
                        followers
                                .cleanupOf(id)
                                .map(CleanupReport::getStartOffset)
                                .orElse(0L));
            }
        }
        for (Trim trim : List.copyOf(trims)) {
            if (trim.offset <= everywhere && trims.remove(trim)) {
                trim.done.accept(Answer.of(everywhere));
            }
        }
    }

    void close() {
        abandonTrims("The trim of %s had not been confirmed when its leader stepped down.".formatted(name()));
    }

    private Optional<Refusal> objectionToTrim(long offset) {
        if (cleanup.compacts() && !cleanup.deletes()) {
            return Optional.of(Refusal.of(
                    ErrorCode.WRONG_CLEANUP_POLICY,
                    "%s is only compacted, so a trim could delete a key's last value. Add delete to the topic's"
                            + " cleanup.policy first.",
                    name()));
        }
        if (offset < 0 || offset > log.highWatermark()) {
            return Optional.of(committed
                    .doubtAboutEnd()
                    .filter(doubt -> offset >= 0)
                    .orElseGet(() -> Refusal.of(
                            ErrorCode.OFFSET_OUT_OF_RANGE,
                            "%s cannot be trimmed to offset %d. Give one from 0 to %d, where its committed"
                                    + " records end.",
                            name(),
                            offset,
                            log.highWatermark())));
        }
        if (offset > log.stableOffset()) {
            return Optional.of(Refusal.of(
                    ErrorCode.OFFSET_OUT_OF_RANGE,
                    "%s cannot be trimmed past offset %d, where a transaction is open. Wait for it to end.",
                    name(),
                    log.stableOffset()));
        }
        if (!inSync.meetsMinimum()) {
            return Optional.of(Refusal.of(
                    ErrorCode.NOT_ENOUGH_REPLICAS,
                    "%s has not enough replicas in sync to be trimmed. Bring back the others.",
                    name()));
        }
        if (trims.size() >= MAX_WAITING_TRIMS) {
            return Optional.of(Refusal.of(
                    ErrorCode.UNAVAILABLE,
                    "%d trims of %s are waiting for its replicas. Try again shortly.",
                    trims.size(),
                    name()));
        }
        return Optional.empty();
    }

    private void abandonTrims(String cause) {
        List<Trim> abandoned = List.copyOf(trims);
        trims.clear();
        abandoned.forEach(trim -> trim.done.accept(Answer.refused(new Refusal(ErrorCode.OUTCOME_UNKNOWN, cause))));
    }

    private void raiseStart(long offset) {
        order(orders.toBuilder().setStartOffset(Math.max(orders.getStartOffset(), offset)));
    }

    private void raiseTarget(boolean isRequested) {
        order(orders.toBuilder()
                .setCompactionTargetOffset(
                        Math.max(orders.getCompactionTargetOffset(), cleanup.compactionTargetOffset(isRequested))));
    }

    private void order(CleanupOrders.Builder next) {
        if (!next.build().equals(orders)) {
            orders = next.build();
            cleanup.obey(orders);
            followers.order(orders);
        }
    }

    private long compactedEndOf(int nodeId) {
        return followers
                .cleanupOf(nodeId)
                .map(CleanupReport::getCompactedEndOffset)
                .orElse(0L);
    }

    private List<Integer> followerIds() {
        Assignment assignment = inSync.assignment();
        return assignment.replicas().stream()
                .filter(id -> id != assignment.leader())
                .toList();
    }

    private String name() {
        return inSync.assignment().name();
    }
}
