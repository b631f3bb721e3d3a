package io.keelson.log;

import static java.util.Objects.requireNonNull;

import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.ProducerTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The end of a log on disk. It belongs to whichever disk job writes the log, of which there is one at a time. After it
 * has thrown it is never used again.
 *
 * <p>Files appear in an order that lets recovery trust them: the folder, then an epoch before its first batch, then the
 * batches, then a snapshot of them, and only then the next segment.
 */
final class LogWriter {
    private static final Logger LOG = LoggerFactory.getLogger(LogWriter.class);

    private final LogFolder folder;
    private final long producerExpirationMillis;
    private final NavigableSet<Long> innerSnapshots;
    private Segment active;
    private EpochHistory epochs;

    LogWriter(LogFolder folder, long producerExpirationMillis, Restoration.Result restored) {
        this.folder = folder;
        this.producerExpirationMillis = producerExpirationMillis;
        this.innerSnapshots = restored.innerSnapshots();
        this.active = restored.end().segment();
        this.epochs = restored.end().epochs();
    }

    /** Writes and syncs a group, and gives the new state of each segment that it added to. */
    List<Segment> commit(Group group, long highWatermark) throws IOException {
        if (active.isEmpty()) {
            folder.create();
        }
        if (!group.epochs().equals(epochs)) {
            folder.writeEpochs(group.epochs());
            epochs = group.epochs();
        }
        List<Segment> changed = new ArrayList<>();
        List<Appended> run = new ArrayList<>();
        ProducerTable producers = null;
        for (Appended appended : group.batches()) {
            if (appended.startsSegment()) {
                write(run, changed);
                run.clear();
                if (producers == null) {
                    producers = ProducerTable.decode(
                            requireNonNull(group.producersAtFirstRoll()), producerExpirationMillis);
                }
                roll(producers.encode(), highWatermark);
            }
            run.add(appended);
            if (producers != null) {
                producers.apply(appended.batch(), appended.timeMillis());
            }
        }
        write(run, changed);
        return changed;
    }

    /** Records the state after the last batch committed, and deletes the snapshots that this makes needless. */
    void snapshot(ByteBuffer producers, long highWatermark) throws IOException {
        if (active.isEmpty()) {
            return;
        }
        if (!innerSnapshots.contains(active.endOffset())) {
            SegmentIndex.force(folder, active);
            if (!folder.writeSnapshotIfRoom(new Snapshot(active, epochs.truncatedTo(active.endOffset()), producers))) {
                return;
            }
            innerSnapshots.add(active.endOffset());
        }
        // A truncation seldom goes below the high watermark, so the newest snapshot there keeps its replay short.
        Set<Long> needless = new TreeSet<>(innerSnapshots.headSet(active.endOffset()));
        Long committed = innerSnapshots.floor(highWatermark);
        if (committed != null && (committed > active.baseOffset() || highWatermark < active.baseOffset())) {
            needless.remove(committed);
        }
        folder.delete(LogFolder.Kind.SNAPSHOT, needless);
        innerSnapshots.removeAll(needless);
    }

    /**
     * Verifies the epoch file and the snapshots inside segments, and says how many were bad. It writes the first again,
     * and deletes the others, for the caller to take a new one.
     */
    int mend() throws IOException {
        if (active.isEmpty()) {
            return 0;
        }
        folder.requireWhole(active);
        List<Long> badSnapshots = new ArrayList<>();
        for (long offset : innerSnapshots) {
            if (folder.readSnapshot(offset).isEmpty()) {
                badSnapshots.add(offset);
            }
        }
        folder.delete(LogFolder.Kind.SNAPSHOT, badSnapshots);
        badSnapshots.forEach(innerSnapshots::remove);
        if (folder.readEpochs().equals(Optional.of(epochs))) {
            return badSnapshots.size();
        }
        folder.writeEpochs(epochs);
        return badSnapshots.size() + 1;
    }

    /** Seals the active segment, which is not empty. */
    void roll(ByteBuffer producers, long highWatermark) throws IOException {
        snapshot(producers, highWatermark);
        innerSnapshots.remove(active.endOffset());
        LOG.info(
                "{}: sealed the segment of offsets {} to {} at {} bytes.",
                folder.name(),
                active.baseOffset(),
                active.endOffset() - 1,
                active.sizeBytes());
        active = Segment.empty(active.endOffset());
    }

    private void write(List<Appended> run, List<Segment> changed) throws IOException {
        if (run.isEmpty()) {
            return;
        }
        SegmentIndex.Extension index = new SegmentIndex.Extension(active);
        List<ByteBuffer> buffers = new ArrayList<>(run.size());
        for (Appended appended : run) {
            index.add(appended.batch(), appended.timeMillis());
            buffers.add(appended.batch().bytes());
        }
        boolean isNew = active.isEmpty();
        try (OpenFiles.Pinned segment = isNew
                ? folder.pinOrCreate(LogFolder.Kind.SEGMENT, active)
                : folder.pin(LogFolder.Kind.SEGMENT, active)) {
            segment.file().write(active.sizeBytes(), buffers);
            segment.file().force();
        }
        if (isNew) {
            folder.sync();
        }
        // Not forced until the next snapshot: recovery writes the entries after the last one again.
        index.write(folder);
        active = index.segment();
        changed.add(active);
    }
}
