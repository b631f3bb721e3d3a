package io.keelson.log;

import static io.keelson.model.Invariant.check;

import io.keelson.loop.Loop;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Changes a log's manifest, one change at a time and beside the log's commits, and then deletes the files that it no
 * longer names. Owned by the log's loop.
 */
final class ManifestKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(ManifestKeeper.class);
    private static final long RETRY_MILLIS = 1000;

    private final PartitionLog log;
    private final LogFolder folder;
    private final Loop loop;
    private final LogMetrics metrics;
    private final Runnable onChange;

    private Manifest manifest = Manifest.NONE;
    private boolean isBusy;
    private boolean lacksRoom;

    ManifestKeeper(PartitionLog log, LogFolder folder, Loop loop, LogMetrics metrics, Runnable onChange) {
        this.log = log;
        this.folder = folder;
        this.loop = loop;
        this.metrics = metrics;
        this.onChange = onChange;
    }

    Manifest manifest() {
        return manifest;
    }

    boolean isBusy() {
        return isBusy;
    }

    /** Whether it is waiting out a full disk, which cost it the latest change. */
    boolean lacksRoom() {
        return lacksRoom;
    }

    /** The log has been recovered or reworked, and has this on disk. */
    void reset(Manifest restored) {
        manifest = restored;
    }

    void change(Manifest next, Runnable committed, Runnable noRoom) {
        commit(() -> next, committed, noRoom);
    }

    /** Raises the floor to the end of a sealed and committed segment, and makes a further change with it. */
    void raiseFloor(long offset, UnaryOperator<Manifest> further, Runnable committed) {
        Manifest before = manifest;
        List<Segment> sealed = log.contents().between(before.floorOffset(), offset);
        if (sealed.isEmpty()) {
            change(further.apply(before), committed, () -> {});
            return;
        }
        Survey survey = log.surveyAt(offset - 1);
        commit(
                () -> {
                    Optional<Snapshot> taken = folder.readSnapshot(offset);
                    Snapshot after = taken.isPresent()
                            ? taken.get()
                            : survey.toTruncate(before, offset).end();
                    return further.apply(before.raisedOver(sealed, after));
                },
                committed,
                () -> {});
    }

    /** Writes the file again if it is missing or wrong. */
    void verify() {
        Manifest expected = manifest;
        isBusy = true;
        log.activity().read(() -> folder.mendManifest(expected), wasBad -> {
            metrics.scrubBadFiles().inc(wasBad ? 1 : 0);
            becomeIdle();
        });
    }

    private void commit(DiskJobs.Job<Manifest> edit, Runnable committed, Runnable noRoom) {
        check(!isBusy, "a manifest has one change under way", folder.name());
        isBusy = true;
        log.activity()
                .<Optional<Manifest>>read(
                        () -> {
                            Manifest next = edit.run();
                            return folder.writeManifestIfRoom(next) ? Optional.of(next) : Optional.empty();
                        },
                        written -> {
                            lacksRoom = written.isEmpty();
                            if (lacksRoom) {
                                loop.schedule(RETRY_MILLIS, this::becomeIdle);
                                noRoom.run();
                                onChange.run();
                            } else {
                                apply(written.get());
                                committed.run();
                                becomeIdle();
                            }
                        });
    }

    private void apply(Manifest next) {
        List<Long> needlessSnapshots = log.contents().between(manifest.floorOffset(), next.floorOffset()).stream()
                .map(Segment::endOffset)
                .toList();
        manifest = next;
        List<Segment> obsolete = log.onManifest();
        if (!obsolete.isEmpty() || !needlessSnapshots.isEmpty()) {
            // Reads that began before this change are still using the files.
            log.activity().afterReads(() -> delete(obsolete, needlessSnapshots));
        }
    }

    private void delete(List<Segment> segments, List<Long> snapshots) {
        try {
            folder.delete(LogFolder.Kind.SNAPSHOT, snapshots);
            for (Segment segment : segments) {
                folder.delete(segment);
            }
        } catch (IOException e) {
            LOG.warn(
                    "{}: cannot delete files that are no longer needed, so they stay until the next start: {}",
                    folder.name(),
                    e.toString());
        }
    }

    private void becomeIdle() {
        isBusy = false;
        lacksRoom = false;
        onChange.run();
    }
}
