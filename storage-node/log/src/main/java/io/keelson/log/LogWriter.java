package io.keelson.log;

import static java.util.Objects.requireNonNull;

import io.keelson.log.redo.Patch;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.ProducerTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The end of a log on disk. It belongs to whichever disk job writes the log, of which there is one at a time, and to
 * the loop between those jobs. After it has thrown it is never used again.
 *
 * <p>Files appear in an order that lets recovery trust them: the folder, then an epoch before its first batch, then the
 * batches, then a snapshot of them, and only then the next segment.
 */
final class LogWriter {
    private static final Logger LOG = LoggerFactory.getLogger(LogWriter.class);

    private final LogFolder folder;
    private final long producerExpirationMillis;
    private final SegmentSync sync;
    private final SnapshotFiles snapshots;
    private Segment active;
    private EpochHistory epochs;

    LogWriter(LogFolder folder, long producerExpirationMillis, Restoration.Result restored) {
        this.folder = folder;
        this.producerExpirationMillis = producerExpirationMillis;
        this.sync = new SegmentSync(folder, restored.end().endOffset());
        this.snapshots = new SnapshotFiles(folder, sync, restored.innerSnapshots());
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
                writeAndForce(run, changed);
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
        writeAndForce(run, changed);
        return changed;
    }

    /** Writes a group that only lengthens the last segment, and does not force it. */
    Patch lengthen(Group group) throws IOException {
        Patch patch = new Patch(folderName(), folder.endOf(active), bytesOf(group.batches()));
        write(group.batches());
        return patch;
    }

    /** Forces the last segment, and gives it. */
    Segment force() throws IOException {
        sync.force(active);
        return active;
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
        int badSnapshots = snapshots.weed();
        if (folder.readEpochs().equals(Optional.of(epochs))) {
            return badSnapshots;
        }
        folder.writeEpochs(epochs);
        return badSnapshots + 1;
    }

    /** Forces and seals the last segment, which is not empty, and gives it. */
    Segment roll(ByteBuffer producers, long highWatermark) throws IOException {
        Segment sealed = active;
        snapshots.seal(end(producers), highWatermark);
        LOG.info(
                "{}: sealed the segment of offsets {} to {} at {} bytes.",
                folder.name(),
                sealed.baseOffset(),
                sealed.endOffset() - 1,
                sealed.sizeBytes());
        active = Segment.empty(sealed.endOffset());
        return sealed;
    }

    String folderName() {
        return folder.folderName();
    }

    Segment active() {
        return active;
    }

    /** The state after the last batch written. */
    Snapshot end(ByteBuffer producers) {
        return new Snapshot(active, epochs.truncatedTo(active.endOffset()), producers);
    }

    SegmentSync sync() {
        return sync;
    }

    SnapshotFiles snapshots() {
        return snapshots;
    }

    private void writeAndForce(List<Appended> run, List<Segment> changed) throws IOException {
        if (run.isEmpty()) {
            return;
        }
        boolean isNew = active.isEmpty();
        write(run);
        changed.add(force());
        if (isNew) {
            folder.sync();
        }
    }

    private void write(List<Appended> run) throws IOException {
        SegmentIndex.Extension index = new SegmentIndex.Extension(active);
        for (Appended appended : run) {
            index.add(appended.batch(), appended.timeMillis());
        }
        try (OpenFiles.Pinned segment = active.isEmpty()
                ? folder.pinOrCreate(LogFolder.Kind.SEGMENT, active)
                : folder.pin(LogFolder.Kind.SEGMENT, active)) {
            segment.file().write(active.sizeBytes(), bytesOf(run));
        }
        // Not forced until the next snapshot: recovery writes the entries after the last one again.
        index.write(folder);
        active = index.segment();
    }

    private static List<ByteBuffer> bytesOf(List<Appended> run) {
        List<ByteBuffer> buffers = new ArrayList<>(run.size());
        for (Appended appended : run) {
            buffers.add(appended.batch().bytes());
        }
        return buffers;
    }
}
