package io.keelson.log;

import static java.util.Objects.requireNonNull;

import io.keelson.log.disk.DamageException;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.replication.log.AbortedRanges;
import io.keelson.replication.log.EpochHistory;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One compaction of the segments below a log's floor. A {@link Census} reads them all and marks the records that can
 * go. Then each run of segments that has any, or that is worth merging, is written anew, oldest first. A log with more
 * records than one census can mark takes several sweeps, each going on from the last.
 *
 * <p>Each new segment is right whichever others have been swapped in, so a pass may stop anywhere. It belongs to
 * whichever disk job runs its next step, and to the log's loop in between.
 */
final class Pass {
    private static final Logger LOG = LoggerFactory.getLogger(Pass.class);

    /** Of a sweep's time, about this much goes to the census. */
    private static final double CENSUS_SHARE = 0.6;

    /**
     * @param aboveFloor these and their epochs hold only until the first step has ended, since a truncation may follow
     * @param targetOffset only records below it count, and it is at or below the floor and the stable offset
     */
    record Plan(
            Manifest manifest, List<Segment> aboveFloor, EpochHistory epochs, long targetOffset, CleanupRules rules) {}

    /** What a job came to. */
    sealed interface Step {
        /** There is more to do. */
        record Worked(long movedBytes, double progress) implements Step {}

        /** A segment is on disk, and must be swapped in before the next step. */
        record Rewrote(Segment segment, long reclaimedBytes) implements Step {}

        /**
         * Every sweep is over.
         *
         * @param found the tombstones that were compacted for the first time, if any
         */
        record Finished(long compactedEndOffset, long removedEndOffset, Stretch found) implements Step {
            CompactionMarks applyTo(CompactionMarks marks, long nowMillis) {
                return marks.compactedTo(compactedEndOffset).swept(removedEndOffset, found, nowMillis);
            }
        }

        /** Nothing is wrong with the log itself. */
        record Failed(String cause) implements Step {
            static Failed forLackOf(String room) {
                return new Failed("the disk is too full. Beside a quarter of disk.reserve.bytes, it needs " + room
                        + ". Delete topics or other files, or enlarge the disk");
            }
        }
    }

    private final LogFolder folder;
    private final Plan plan;
    private final int bufferBytes;
    private final FreeSpace space;
    private final Queue<List<Segment>> toRewrite = new ArrayDeque<>();

    private Manifest manifest;
    private @Nullable AbortedRanges abortedAboveFloor;
    private @Nullable Census census;
    private @Nullable Draft draft;
    private Stretch tombstones = Stretch.NOTHING;
    private long sweepOffset;
    private long plannedBytes;
    private long rewrittenBytes;
    private long lackedBytes;

    Pass(LogFolder folder, Plan plan, int bufferBytes, FreeSpace space) {
        this.folder = folder;
        this.plan = plan;
        this.bufferBytes = bufferBytes;
        this.space = space;
        manifest = plan.manifest();
        sweepOffset = manifest.firstOffset();
    }

    /** @throws DamageException if a segment of the log is missing or wrong */
    Step step() throws DamageException {
        try {
            return advance();
        } catch (DamageException e) {
            throw e;
        } catch (FreeSpace.NoRoomException e) {
            return Step.Failed.forLackOf(
                    draft == null
                            ? "up to " + Spill.ENTRY_BYTES + " bytes for each record to compare their keys"
                            : "room to rewrite a segment");
        } catch (IOException e) {
            return new Step.Failed(UserText.escape(e.toString()));
        } catch (RefusedException e) {
            return new Step.Failed("a batch cannot be decoded. " + e.getMessage());
        }
    }

    void onSwapped(Manifest swapped) {
        manifest = swapped;
        draft = null;
    }

    /** Deletes what has not been swapped in. */
    void discard() {
        try {
            folder.deleteScratch();
            if (draft != null) {
                folder.delete(draft.segment());
            }
        } catch (IOException e) {
            LOG.warn("{}: cannot delete the files of a compaction that has stopped: {}", folder.name(), e.toString());
        }
    }

    private Step advance() throws IOException {
        if (abortedAboveFloor == null) {
            abortedAboveFloor =
                    Aborts.find(folder, plan.aboveFloor(), plan.epochs(), new Stretch(0, plan.targetOffset()));
        }
        if (census == null) {
            return sweepOffset < plan.targetOffset() ? beginSweep() : conclude();
        }
        if (!census.isComplete()) {
            return count(census);
        }
        if (draft != null) {
            return rewrite(draft);
        }
        if (!toRewrite.isEmpty()) {
            return beginDraft(census);
        }
        sweepOffset = census.markedEndOffset();
        census = null;
        return worked(0, 0);
    }

    private Step beginSweep() throws IOException {
        census = new Census(
                folder,
                manifest.segments(),
                manifest.epochs(),
                requireNonNull(abortedAboveFloor),
                new Stretch(sweepOffset, plan.targetOffset()),
                plan.manifest().marks(),
                bufferBytes,
                space);
        return count(census);
    }

    private Step count(Census current) throws IOException {
        long movedBytes = current.step();
        if (current.isComplete()) {
            planRewrites(current);
        }
        return worked(movedBytes, CENSUS_SHARE * current.progress());
    }

    private Step beginDraft(Census complete) throws IOException {
        Draft next = new Draft(folder, toRewrite.remove(), manifest.epochs(), complete, space);
        if (!space.hasRoomToClean(next.expectedBytes())) {
            // Later segments may still fit, and make room for this one next time.
            lackedBytes = Math.max(lackedBytes, next.expectedBytes());
            return worked(0, rewritingProgress());
        }
        draft = next;
        return rewrite(next);
    }

    private Step rewrite(Draft current) throws IOException {
        long readBefore = current.readBytes();
        if (current.isComplete()) {
            return new Step.Rewrote(
                    current.segment(), readBefore - current.segment().sizeBytes());
        }
        long movedBytes = current.step();
        rewrittenBytes += current.readBytes() - readBefore;
        return worked(movedBytes, rewritingProgress());
    }

    private Step conclude() {
        return lackedBytes > 0
                ? Step.Failed.forLackOf("about " + lackedBytes + " bytes to rewrite a segment")
                : new Step.Finished(plan.targetOffset(), plan.manifest().marks().removableEndOffset(), tombstones);
    }

    /** Groups neighbours that will fit in one segment. One that has nothing to lose and is half full stays as it is. */
    private void planRewrites(Census complete) {
        tombstones = tombstones.isEmpty() ? complete.tombstones() : tombstones;
        plannedBytes = 0;
        rewrittenBytes = 0;
        long limitBytes = Math.min(plan.rules().roll().segmentBytes(), space.freeBytes() / 2);
        List<Segment> group = new ArrayList<>();
        long groupBytes = 0;
        for (Segment segment : complete.markedSegments()) {
            long keptBytes = complete.expectedBytesOf(segment);
            boolean staysAlone = !complete.thins(segment) && keptBytes > limitBytes / 2;
            if (staysAlone
                    || (!group.isEmpty()
                            && (groupBytes + keptBytes > limitBytes
                                    || segment.lastAppendMillis() - group.get(0).firstAppendMillis()
                                            > plan.rules().maxMergedMillis()))) {
                plan(group, complete);
                group.clear();
                groupBytes = 0;
            }
            if (!staysAlone) {
                group.add(segment);
                groupBytes += keptBytes;
            }
        }
        plan(group, complete);
    }

    private void plan(List<Segment> group, Census complete) {
        if (group.size() > 1 || group.stream().anyMatch(complete::thins)) {
            toRewrite.add(List.copyOf(group));
            plannedBytes += Segment.sizeOf(group);
        }
    }

    private double rewritingProgress() {
        return CENSUS_SHARE + (1 - CENSUS_SHARE) * rewrittenBytes / plannedBytes;
    }

    /** A sweep's share of the whole is known only once its census has read that far. */
    private Step worked(long movedBytes, double ofSweep) {
        long sweepEndOffset = census == null ? sweepOffset : census.markedEndOffset();
        long firstOffset = plan.manifest().firstOffset();
        double doneOffsets = sweepOffset - firstOffset + ofSweep * (sweepEndOffset - sweepOffset);
        return new Step.Worked(movedBytes, doneOffsets / Math.max(1, plan.targetOffset() - firstOffset));
    }
}
