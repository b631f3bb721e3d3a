package io.keelson.log;

import io.keelson.proto.peer.v1.CleanupOrders;
import io.keelson.proto.v1.PartitionStorage;
import io.keelson.proto.v1.SegmentRun;
import io.keelson.replication.log.Cleanup;
import io.keelson.replication.log.Positions;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out a log's orders. Whenever something has changed it compares them with the manifest, and takes the next
 * step: move a mark, seal the active segment, raise the floor, drop segments, or compact. Owned by the log's loop.
 *
 * <p>Invariant: nothing is touched at or above the high watermark, and nothing is compacted before its transaction has
 * a committed marker in this very log.
 */
final class LogCleanup implements Cleanup {
    private static final Logger LOG = LoggerFactory.getLogger(LogCleanup.class);

    private final PartitionLog log;
    private final LoopShare share;
    private final LogMetrics metrics;
    private final ManifestKeeper keeper;
    private final Compactor compactor;

    private CleanupRules rules;
    private CleanupOrders orders = CleanupOrders.getDefaultInstance();
    private boolean wantsVerification;

    /** The lowest high watermark at which a step that is waiting could be taken. */
    private long awaitedOffset = Long.MAX_VALUE;

    LogCleanup(PartitionLog log, LogFolder folder, LoopShare share, LogMetrics metrics, CleanupRules rules) {
        this.log = log;
        this.share = share;
        this.metrics = metrics;
        this.rules = rules;
        keeper = new ManifestKeeper(log, folder, share.loop(), metrics, this::proceed);
        compactor = new Compactor(log, folder, keeper, share, metrics.cleaner(), this::plan, this::proceed);
    }

    @Override
    public boolean deletes() {
        return rules.deletes();
    }

    @Override
    public boolean compacts() {
        return rules.compacts();
    }

    @Override
    public long retainedStartOffset() {
        return rules.retainedStartOffset(log.contents().segments(), log.stableOffset(), nowMillis());
    }

    @Override
    public double retentionUsedAt(long offset) {
        return rules.retentionUsed(log.contents().between(offset, Long.MAX_VALUE), nowMillis());
    }

    @Override
    public long compactionTargetOffset(boolean isRequested) {
        long nowMillis = nowMillis();
        boolean seals = log.contents()
                .active()
                .filter(active -> isRequested || rules.mustSeal(active, nowMillis))
                .isPresent();
        if (seals) {
            log.seal();
        }
        Dirt dirt = dirt();
        long endOffset =
                dirt.cleanableEndBelow(seals || isRequested ? Long.MAX_VALUE : sealedEndAtOrBelow(log.stableOffset()));
        if (!isRequested && !dirt.isDueBelow(endOffset)) {
            return compactedEndOffset();
        }
        // The seal comes after the batches that are still on their way to the disk.
        return seals && rules.minLagMillis() == 0 ? log.endOffset() : endOffset;
    }

    @Override
    public long expiredTombstoneEndOffset(long limitOffset) {
        return marks().endOfThoseCompactedBy(nowMillis() - rules.tombstoneMillis(), limitOffset);
    }

    @Override
    public long compactedEndOffset() {
        return marks().compactedEndOffset();
    }

    @Override
    public long tombstoneEndOffset() {
        return marks().tombstoneEndOffset();
    }

    @Override
    public void obey(CleanupOrders next) {
        orders = next;
        proceed();
    }

    @Override
    public PartitionStorage.Builder describe() {
        PartitionStorage.Builder storage = PartitionStorage.newBuilder()
                .setLogStartOffset(log.startOffset())
                .setHighWatermark(log.highWatermark())
                .setSizeBytes(log.sizeBytes())
                .setSegments(log.contents().segments().size())
                .setDirtyBytes(dirt().sizeBytes())
                .setCompactedEndOffset(compactedEndOffset());
        compactor.describe(storage);
        if (compactor.isRunning() && sealedEndAtOrBelow(log.startOffset()) > log.firstOffset()) {
            storage.addHolds("The segments before the log start are deleted when this compaction ends.");
        }
        if (keeper.lacksRoom()) {
            String hold = "The disk is too full even to record a deletion. Delete a topic or other files.";
            storage.addHolds(hold).addObstacles(hold);
        }
        if (awaitedOffset != Long.MAX_VALUE
                || rules.retainedStartOffset(log.contents().segments(), Long.MAX_VALUE, nowMillis())
                        > log.stableOffset()
                || (rules.compacts() && sealedEndAtOrBelow(log.highWatermark()) > log.stableOffset())) {
            storage.addHolds(String.format(
                    Locale.ROOT,
                    log.stableOffset() < log.highWatermark()
                            ? "A transaction has been open since offset %d. See `keelson transaction list`."
                            : "The records from offset %d on are not committed. That needs min.insync.replicas"
                                    + " replicas in sync.",
                    log.stableOffset()));
        }
        if (rules.compacts() && !needsPass()) {
            dirt().holdBelow(sealedEndAtOrBelow(log.highWatermark())).ifPresent(storage::addHolds);
            marks().tombstones().stream()
                    .mapToLong(range -> rules.tombstoneMillis() - Math.max(0, nowMillis() - range.compactedMillis()))
                    .filter(millis -> millis > 0)
                    .findFirst()
                    .ifPresent(millis -> storage.addHolds(
                            "Tombstones stay for another " + (millis / 1000 + 1) + " s, by delete.retention.ms."));
        }
        return storage;
    }

    @Override
    public List<SegmentRun> describeSegments(int maxRuns) {
        return Segment.describe(log.contents().between(0, Long.MAX_VALUE), maxRuns);
    }

    Manifest manifest() {
        return keeper.manifest();
    }

    void reconfigure(CleanupRules next) {
        rules = next;
        if (!rules.compacts()) {
            compactor.cancel();
        }
        proceed();
    }

    /** The log has been recovered or reworked, and has this on disk. */
    void reset(Manifest restored) {
        keeper.reset(restored);
    }

    /** The files are gone, or will not be touched again. */
    void abandon() {
        orders = CleanupOrders.getDefaultInstance();
        compactor.abandon();
    }

    void verifyManifest() {
        wantsVerification = true;
        proceed();
    }

    void onCommitted() {
        if (log.highWatermark() >= awaitedOffset) {
            proceed();
        }
    }

    /** Takes the next step, if there is one that can be taken. */
    void proceed() {
        if (!log.isFree()) {
            return;
        }
        awaitedOffset = Long.MAX_VALUE;
        if (!keeper.isBusy() && wantsVerification) {
            wantsVerification = false;
            keeper.verify();
        }
        if (!keeper.isBusy()) {
            moveMarks();
        }
        // A pass reads the segments that it began with, so they stay until it ends.
        if (!keeper.isBusy() && !compactor.isRunning()) {
            dropSegments();
        }
        if (!needsPass()) {
            compactor.forgetFailure();
        } else if (!keeper.isBusy() && !compactor.isRunning()) {
            preparePass();
        }
        compactor.proceed();
    }

    private void moveMarks() {
        Manifest next = manifest();
        if (orders.getStartOffset() > next.startOffset()) {
            // A follower that is still catching up, and may be out of space, drops what it can meanwhile.
            long startOffset = isCommitted(orders.getStartOffset())
                    ? orders.getStartOffset()
                    : sealedEndAtOrBelow(log.highWatermark());
            next = next.withStart(Math.max(next.startOffset(), startOffset));
        }
        if (orders.getTombstoneEndOffset() > tombstoneEndOffset() && isCommitted(orders.getTombstoneEndOffset())) {
            next = next.withMarks(marks().releasedTo(orders.getTombstoneEndOffset()));
        }
        if (!next.equals(manifest())) {
            keeper.change(next, () -> {}, () -> {});
        }
    }

    private void dropSegments() {
        if (log.startOffset() == log.endOffset()) {
            log.seal();
        }
        long firstOffset = sealedEndAtOrBelow(log.startOffset());
        List<Segment> expired = log.contents().between(0, firstOffset);
        if (!expired.isEmpty()) {
            keeper.raiseFloor(firstOffset, Manifest::pruned, () -> {
                metrics.deletedSegments().inc(expired.size());
                metrics.deletedBytes().inc(Segment.sizeOf(expired));
                LOG.info(
                        "Deleted {} segments of {}, with {} bytes. It starts at offset {}.",
                        expired.size(),
                        log,
                        Segment.sizeOf(expired),
                        log.startOffset());
            });
        }
    }

    private void preparePass() {
        long targetOffset = orders.getCompactionTargetOffset();
        if (targetOffset <= manifest().floorOffset()) {
            if (targetOffset <= decidedEndOffset()) {
                compactor.apply(dirt().ratioBelow(targetOffset));
            } else {
                awaitedOffset = Math.min(awaitedOffset, log.highWatermark() + 1);
            }
        } else if (isCommitted(targetOffset)) {
            Segment last = log.contents().segmentAt(targetOffset - 1);
            if (sealedEndAtOrBelow(last.endOffset()) < last.endOffset()) {
                log.seal();
            } else if (isCommitted(last.endOffset())) {
                keeper.raiseFloor(last.endOffset(), UnaryOperator.identity(), () -> {});
            }
        }
    }

    /** What to do now that it is this log's turn at the cleaner, which may be nothing any more. */
    private Optional<Pass.Plan> plan() {
        long targetOffset =
                Math.min(orders.getCompactionTargetOffset(), Math.min(manifest().floorOffset(), decidedEndOffset()));
        if (!rules.compacts() || (targetOffset <= compactedEndOffset() && !marks().hasRemovableTombstones())) {
            return Optional.empty();
        }
        return Optional.of(new Pass.Plan(
                manifest(),
                log.contents().between(manifest().floorOffset(), Long.MAX_VALUE),
                log.epochs(),
                Math.max(targetOffset, compactedEndOffset()),
                rules));
    }

    /** A copy that has yet to reach its baseline knows of no open transaction, though it may lack some markers. */
    private long decidedEndOffset() {
        boolean lacksMarkers = Positions.isBefore(
                log.epochs().positionAt(log.highWatermark()), log.baseline().getPosition());
        return lacksMarkers ? compactedEndOffset() : Math.max(compactedEndOffset(), log.stableOffset());
    }

    private boolean needsPass() {
        return rules.compacts()
                && (orders.getCompactionTargetOffset() > compactedEndOffset() || marks().hasRemovableTombstones());
    }

    private Dirt dirt() {
        return new Dirt(log.contents(), compactedEndOffset(), rules, nowMillis());
    }

    private long sealedEndAtOrBelow(long offset) {
        return log.contents().sealedEndAtOrBelow(offset);
    }

    /** If it is not, the next step is tried again once it is. */
    private boolean isCommitted(long offset) {
        if (offset > log.highWatermark()) {
            awaitedOffset = Math.min(awaitedOffset, offset);
        }
        return offset <= log.highWatermark();
    }

    private CompactionMarks marks() {
        return manifest().marks();
    }

    private long nowMillis() {
        return share.clock().earliestMillis();
    }
}
