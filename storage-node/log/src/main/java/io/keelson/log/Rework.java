package io.keelson.log;

import io.keelson.log.redo.RedoLog;
import io.keelson.proto.peer.v1.Baseline;
import java.util.function.Consumer;

/**
 * A change that needs a log's files to itself: a truncation, a new baseline or a fresh start. Each ends with the log
 * being read again from its files. It starts once no other job is running. Owned by the log's loop.
 */
final class Rework {
    private final PartitionLog log;
    private final LogFolder folder;
    private final long endOffset;
    private final Consumer<Rework> start;
    private final Runnable done;

    private Rework(PartitionLog log, LogFolder folder, long endOffset, Consumer<Rework> start, Runnable done) {
        this.log = log;
        this.folder = folder;
        this.endOffset = endOffset;
        this.start = start;
        this.done = done;
    }

    static Rework truncating(PartitionLog log, LogFolder folder, long endOffset, Runnable done) {
        return new Rework(log, folder, endOffset, Rework::truncate, done);
    }

    static Rework adopting(PartitionLog log, LogFolder folder, Baseline baseline, Runnable done) {
        return new Rework(
                log,
                folder,
                log.endOffset(),
                rework -> rework.rebuildFrom(log.manifest().withBaseline(baseline), () -> {}),
                done);
    }

    static Rework restarting(PartitionLog log, LogFolder folder, Manifest fresh, Runnable done) {
        return new Rework(log, folder, -1, rework -> rework.wipe(fresh), done);
    }

    /** The batches that end after this offset go. */
    long endOffset() {
        return endOffset;
    }

    boolean isCutting() {
        return endOffset < log.endOffset();
    }

    void start() {
        start.accept(this);
    }

    private void truncate() {
        Manifest manifest = log.manifest();
        if (!isCutting()) {
            log.endRework(done);
            return;
        }
        Survey survey = log.surveyAt(endOffset);
        log.activity().write(() -> survey.toTruncate(manifest, endOffset), found -> {
            if (Math.min(endOffset, found.end().endOffset()) < manifest.committedOffset()) {
                wipe(Manifest.NONE);
            } else {
                // The checkpoint goes first, or a crash after the cut would look like damage.
                log.record(log.marks().syncedTo(found.end().endOffset()), () -> restore(() -> found));
            }
        });
    }

    private void wipe(Manifest fresh) {
        log.abandonCleanup();
        log.record(
                Marks.NONE,
                () -> rebuildFrom(fresh, () -> {
                    folder.wipe();
                    folder.create();
                    folder.writeEpochs(fresh.epochs());
                }));
    }

    private void rebuildFrom(Manifest manifest, DiskJobs.Action first) {
        Survey survey = log.surveyAt(log.endOffset());
        Marks recorded = log.marks();
        restore(() -> {
            first.run();
            folder.writeManifest(manifest);
            return survey.toRecover(recorded);
        });
    }

    private void restore(DiskJobs.Job<Survey.Findings> survey) {
        RedoLog redo = log.redo();
        log.activity().write(() -> Restoration.apply(folder, survey.run(), redo), restored -> {
            log.replaceWith(restored);
            log.endRework(done);
        });
    }
}
