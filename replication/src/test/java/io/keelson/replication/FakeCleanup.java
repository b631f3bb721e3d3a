package io.keelson.replication;

import io.keelson.proto.peer.v1.CleanupOrders;
import io.keelson.proto.v1.PartitionStorage;
import io.keelson.proto.v1.SegmentRun;
import io.keelson.replication.log.Cleanup;
import java.util.List;

/** Wants what the test says, and carries out its orders only when the test says so. No batch is ever removed. */
final class FakeCleanup implements Cleanup {
    boolean deletes = true;
    boolean compacts = true;
    long wantedStartOffset;
    long wantedTargetOffset;
    long expiredTombstoneEndOffset;
    long startOffset;
    CleanupOrders orders = CleanupOrders.getDefaultInstance();

    private final Runnable onCleaned;
    private CleanupOrders obeyed = CleanupOrders.getDefaultInstance();

    FakeCleanup(Runnable onCleaned) {
        this.onCleaned = onCleaned;
    }

    void carryOutOrders() {
        carryOut(orders);
    }

    /** These may have been withdrawn while the disk was at work on them. */
    void carryOut(CleanupOrders given) {
        obeyed = given;
        startOffset = given.getStartOffset();
        onCleaned.run();
    }

    @Override
    public boolean deletes() {
        return deletes;
    }

    @Override
    public boolean compacts() {
        return compacts;
    }

    @Override
    public long retainedStartOffset() {
        return wantedStartOffset;
    }

    @Override
    public long compactionTargetOffset(boolean isRequested) {
        return wantedTargetOffset;
    }

    @Override
    public long expiredTombstoneEndOffset(long limitOffset) {
        return expiredTombstoneEndOffset <= limitOffset ? expiredTombstoneEndOffset : 0;
    }

    @Override
    public long compactedEndOffset() {
        return obeyed.getCompactionTargetOffset();
    }

    @Override
    public long tombstoneEndOffset() {
        return obeyed.getTombstoneEndOffset();
    }

    @Override
    public void obey(CleanupOrders next) {
        orders = next;
    }

    @Override
    public PartitionStorage.Builder describe() {
        return PartitionStorage.newBuilder();
    }

    @Override
    public double retentionUsedAt(long offset) {
        return 0;
    }

    @Override
    public List<SegmentRun> describeSegments(int maxRuns) {
        return List.of();
    }
}
