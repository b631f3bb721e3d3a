package io.keelson.log;

import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.LogSlice;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One log's part in a scrub. The first step checks the files that the writer replaces, and so takes a turn as the log's
 * write. Each later step is a read. Every step is answered, even if the log goes offline. Owned by the log's loop.
 */
final class LogScrub {
    private static final int STEP_BYTES = 256 << 10;

    /** The outcome of a step. */
    record Progress(Stretch rest, long verifiedBytes) {
        static final Progress OVER = new Progress(Stretch.NOTHING, 0);
    }

    private final LogActivity activity;
    private final LogMetrics metrics;
    private @Nullable Consumer<Progress> waiting;
    private boolean wantsWriter;

    LogScrub(LogActivity activity, LogMetrics metrics) {
        this.activity = activity;
        this.metrics = metrics;
    }

    void begin(Consumer<Progress> done) {
        waiting = done;
        wantsWriter = true;
        activity.wake();
    }

    boolean wantsWriter() {
        return wantsWriter;
    }

    void checkSideFiles(LogWriter writer, Stretch synced, SnapshotSchedule.Debt snapshotDebt) {
        wantsWriter = false;
        activity.write(writer::mend, badFiles -> {
            if (badFiles > 0) {
                metrics.scrubBadFiles().inc(badFiles);
                snapshotDebt.callIn();
            }
            finish(new Progress(synced, 0));
        });
    }

    /** Requires a stretch that starts in the segment. */
    void verify(
            LogFolder folder,
            Segment segment,
            EpochHistory epochs,
            long floorOffset,
            Stretch stretch,
            Consumer<Progress> done) {
        waiting = done;
        activity.read(
                () -> {
                    folder.requireWhole(segment);
                    LogSlice slice = new SegmentReader(folder, segment, epochs)
                            .read(stretch.offset(), segment.endOffset(), STEP_BYTES);
                    // Memory no longer has the state at a segment's start, so this one is left for recovery to rebuild.
                    boolean followsRoll = stretch.offset() == segment.baseOffset() && stretch.offset() > floorOffset;
                    if (followsRoll && folder.readSnapshot(segment.baseOffset()).isEmpty()) {
                        metrics.scrubBadFiles().inc();
                    }
                    return new Progress(new Stretch(slice.endOffset(), stretch.endOffset()), slice.sizeBytes());
                },
                this::finish);
    }

    /** No job's outcome will come any more. */
    void abandon() {
        wantsWriter = false;
        finish(Progress.OVER);
    }

    private void finish(Progress progress) {
        Consumer<Progress> done = waiting;
        waiting = null;
        if (done != null) {
            done.accept(progress);
        }
    }
}
