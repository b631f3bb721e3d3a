package io.keelson.log;

import io.keelson.batch.RecordBatch;
import io.keelson.log.disk.DamageException;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.ProducerTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out how far a log's files are good, and its state at that point. It changes nothing on disk:
 * {@link Restoration} does that afterwards. It takes the segments below the floor from the manifest, and each later one
 * from its newest snapshot, and reads only the batches after that. Belongs to one disk job, and no other may be
 * changing the segments that it reads.
 */
final class Survey {
    /** Batches that no snapshot covers: those between two states of one segment. */
    record Replay(Segment from, Snapshot to) {}

    /**
     * @param names what the folder holds; empty if there is no folder
     * @param segments none of them empty
     * @param end the state after the last batch that stays
     * @param epochFile what that file says, if it can be read
     * @param syncedEndOffset the batches below it are known to be durable
     */
    record Findings(
            Optional<List<String>> names,
            Manifest manifest,
            List<Segment> segments,
            List<Replay> replays,
            Snapshot end,
            Optional<EpochHistory> epochFile,
            long syncedEndOffset) {}

    private static final Logger LOG = LoggerFactory.getLogger(Survey.class);

    private final LogFolder folder;
    private final long producerExpirationMillis;
    private final long appendTimeMillis;
    private final List<Segment> segments = new ArrayList<>();
    private final List<Replay> replays = new ArrayList<>();

    private Optional<EpochHistory> epochFile = Optional.empty();
    private Manifest manifest = Manifest.NONE;
    private Snapshot state = manifest.atFloor();

    /** Why the last scan stopped before the end of its file. */
    private @Nullable DamageException flaw;

    /** Whether a scan has met a batch that a truncation removes. */
    private boolean metLimit;

    private boolean metGap;

    /**
     * @param appendTimeMillis stands in for the append time of the batches that are read, which segments do not hold.
     *     It should be no earlier than the real ones.
     */
    Survey(LogFolder folder, long producerExpirationMillis, long appendTimeMillis) {
        this.folder = folder;
        this.producerExpirationMillis = producerExpirationMillis;
        this.appendTimeMillis = appendTimeMillis;
    }

    /**
     * Finds all that is left after a stop or a crash.
     *
     * @throws DamageException if that is less than the checkpoint or a snapshot says was synced
     */
    Findings toRecover(Marks recorded) throws IOException {
        Optional<List<String>> names = folder.list();
        manifest = folder.readManifest(names.orElse(List.of()));
        for (Segment listed : manifest.segments()) {
            folder.requireWhole(listed);
        }
        Long snapshotted =
                LogFolder.Kind.SNAPSHOT.offsetsIn(names.orElse(List.of())).floor(Long.MAX_VALUE);
        long syncedEndOffset = Math.max(
                Math.max(recorded.syncedEndOffset(), manifest.committedOffset()),
                snapshotted == null ? 0 : snapshotted);
        walk(names.orElse(List.of()), Long.MAX_VALUE);
        if (state.endOffset() < syncedEndOffset) {
            throw shortOf(syncedEndOffset, names.isPresent());
        }
        if (manifest.startOffset() < recorded.startOffset()) {
            throw new DamageException(
                    folder.path(), "has lost the manifest by which it starts at offset " + recorded.startOffset());
        }
        if (!folder.hasManifest() && showsCleanup()) {
            throw new DamageException(folder.path(), "has lost the manifest that stands in for its compacted batches");
        }
        if (flaw != null) {
            LOG.info("{}: cutting a tail that was not known to be synced: {}.", folder.name(), flaw.getMessage());
        }
        return new Findings(names, manifest, segments, replays, state, epochFile, syncedEndOffset);
    }

    /**
     * Finds the batches that end at or before an offset, in a log that is synced beyond it.
     *
     * @throws DamageException if some are missing or wrong
     */
    Findings toTruncate(Manifest current, long limitOffset) throws IOException {
        manifest = current;
        Optional<List<String>> names = folder.list();
        walk(names.orElse(List.of()), limitOffset);
        if (state.endOffset() < limitOffset && !metLimit) {
            throw shortOf(limitOffset, names.isPresent());
        }
        return new Findings(names, manifest, segments, replays, state, epochFile, state.endOffset());
    }

    /** A log that was copied after its compaction has no rewritten segment to show for it, and needs its baseline. */
    private boolean showsCleanup() {
        return metGap
                || ProducerTable.decode(state.producers().duplicate(), producerExpirationMillis)
                        .hasBaseline();
    }

    private void walk(List<String> names, long limitOffset) throws IOException {
        NavigableSet<Long> bases = LogFolder.Kind.SEGMENT.offsetsIn(names);
        NavigableSet<Long> snapshots = LogFolder.Kind.SNAPSHOT.offsetsIn(names);
        if (!bases.isEmpty() || manifest.floorOffset() > 0) {
            epochFile = folder.readEpochs();
        }
        segments.addAll(manifest.segments());
        state = manifest.atFloor();
        while (state.endOffset() < limitOffset && bases.contains(state.endOffset())) {
            long base = state.endOffset();
            Long nextBase = bases.higher(base);
            long lastOffset = nextBase == null ? limitOffset : Math.min(limitOffset, nextBase);
            Snapshot from = newestOf(base, snapshots.subSet(base, false, lastOffset, true))
                    .map(manifest::correct)
                    .orElse(new Snapshot(Segment.empty(base), state.epochs(), state.producers()));
            Snapshot to = scan(from, limitOffset);
            if (to.segment().isEmpty()) {
                return;
            }
            if (to.endOffset() > from.endOffset()) {
                replays.add(new Replay(from.segment(), to));
            }
            segments.add(to.segment());
            state = to;
        }
    }

    private Optional<Snapshot> newestOf(long baseOffset, NavigableSet<Long> snapshots) throws IOException {
        for (long offset : snapshots.descendingSet()) {
            Optional<Snapshot> snapshot = folder.readSnapshot(offset);
            if (snapshot.isPresent() && snapshot.get().segment().baseOffset() == baseOffset) {
                return snapshot;
            }
        }
        return Optional.empty();
    }

    private Snapshot scan(Snapshot from, long limitOffset) throws IOException {
        Segment known = from.segment();
        flaw = null;
        try (OpenFiles.Pinned file = folder.pin(LogFolder.Kind.SEGMENT, known)) {
            long sizeBytes = file.file().sizeBytes();
            known.requireFits(file.path(), sizeBytes);
            return sizeBytes == known.sizeBytes() ? from : replay(from, file, sizeBytes, limitOffset);
        }
    }

    private Snapshot replay(Snapshot from, OpenFiles.Pinned file, long sizeBytes, long limitOffset) throws IOException {
        Segment segment = from.segment();
        EpochHistory epochs = from.epochs();
        ProducerTable producers = ProducerTable.decode(from.producers().duplicate(), producerExpirationMillis);
        SegmentScanner scanner = new SegmentScanner(
                file,
                SegmentIndex.Entry.after(segment),
                sizeBytes,
                SegmentScanner.LONG_SCAN_BYTES,
                epochFile.map(SegmentScanner::agreesWith).orElse(batch -> true));
        try {
            while (scanner.hasNext() && segment.endOffset() < limitOffset) {
                RecordBatch batch = scanner.next();
                if (batch.leaderEpoch() < epochs.lastEpoch()) {
                    throw new DamageException(file.path(), "has " + batch + " after epoch " + epochs.lastEpoch());
                }
                if (batch.endOffset() > limitOffset) {
                    metLimit = true;
                    break;
                }
                metGap |= batch.isGap();
                segment = segment.after(batch, appendTimeMillis);
                epochs = epochs.after(batch);
                producers.apply(batch, appendTimeMillis);
            }
        } catch (DamageException e) {
            flaw = e;
        }
        if (epochFile.isEmpty() && segment.endOffset() > from.endOffset()) {
            // No checksum covers a batch's epoch, and a wrong one could win an election or hide a divergence.
            throw new DamageException(
                    folder.path(), "has lost the epochs of its batches from offset " + from.endOffset());
        }
        return new Snapshot(segment, epochs, producers.encode());
    }

    private DamageException shortOf(long syncedEndOffset, boolean hasFolder) {
        String cause;
        if (flaw != null) {
            cause = flaw.getMessage();
        } else {
            cause = hasFolder ? "no segment goes on from there" : "the folder is missing";
        }
        return new DamageException(
                folder.path(),
                "ends at offset %d, though it was synced up to %d: %s"
                        .formatted(state.endOffset(), syncedEndOffset, cause));
    }
}
