package io.keelson.log;

import io.keelson.batch.RecordBatch;
import io.keelson.log.redo.RedoLog;
import io.keelson.replication.log.EpochHistory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * Makes a log's files hold just what a {@link Survey} found, durably. This is the second half of both recovery and
 * truncation. A crash at any step leaves a log that recovers to at least that much. Belongs to one disk job, with no
 * other job of the log running.
 */
final class Restoration {
    /**
     * A log that is synced to its end, and has a snapshot there unless that is its floor or the disk is full.
     *
     * @param innerSnapshots the offsets of the snapshots at which no segment starts
     */
    record Result(Manifest manifest, List<Segment> segments, Snapshot end, NavigableSet<Long> innerSnapshots) {}

    private final LogFolder folder;
    private final Survey.Findings found;
    private final long endOffset;

    private Restoration(LogFolder folder, Survey.Findings found) {
        this.folder = folder;
        this.found = found;
        this.endOffset = found.end().endOffset();
    }

    /** Requires that the checkpoint on disk claims no more than was found. */
    static Result apply(LogFolder folder, Survey.Findings found, RedoLog redo) throws IOException {
        NavigableSet<Long> snapshots = new TreeSet<>();
        if (found.names().isPresent()) {
            snapshots = new Restoration(folder, found).restore(found.names().get());
        }
        redo.onRestored(folder.folderName(), folder.endOf(found.end().segment()));
        for (Segment segment : found.segments()) {
            snapshots.remove(segment.baseOffset());
        }
        snapshots.headSet(found.manifest().floorOffset(), true).clear();
        return new Result(found.manifest(), found.segments(), found.end(), snapshots);
    }

    /** Gives the offsets of the snapshots that then exist. */
    private NavigableSet<Long> restore(List<String> names) throws IOException {
        // Snapshots go first, since one that outlived its batches would prove them lost. The sync also covers the names
        // that a killed process left unsynced.
        NavigableSet<Long> snapshots = LogFolder.Kind.SNAPSHOT.offsetsIn(names);
        Set<Long> laterSnapshots = snapshots.tailSet(endOffset, false);
        folder.delete(LogFolder.Kind.SNAPSHOT, laterSnapshots);
        laterSnapshots.clear();
        folder.delete(LogFolder.Kind.UNFINISHED_SNAPSHOT, LogFolder.Kind.UNFINISHED_SNAPSHOT.offsetsIn(names));
        folder.sync();

        deleteLaterSegments(names);
        for (Survey.Replay replay : found.replays()) {
            settle(replay);
            if (folder.writeSnapshotIfRoom(replay.to())) {
                snapshots.add(replay.to().endOffset());
            } else {
                // A damaged one may be there, which must not pass for good.
                snapshots.remove(replay.to().endOffset());
            }
        }
        if (!found.end().segment().isEmpty()) {
            cutLastSegment();
        }
        // Last, because the file must cover every batch that a crash could leave.
        if (!found.epochFile().orElse(EpochHistory.EMPTY).equals(found.end().epochs())) {
            folder.writeEpochs(found.end().epochs());
        }
        return snapshots;
    }

    private void deleteLaterSegments(List<String> names) throws IOException {
        List<Segment> later = LogFolder.segmentsIn(names).stream()
                .filter(segment -> segment.generation() == 0 && segment.baseOffset() >= endOffset)
                .toList();
        for (Segment segment : later) {
            folder.delete(segment);
        }
        if (!later.isEmpty()) {
            folder.sync();
        }
    }

    /**
     * Indexes the replayed batches, and writes again those that are not known to be durable. Forcing them would not do:
     * they may be in pages that a failed force has marked clean.
     */
    private void settle(Survey.Replay replay) throws IOException {
        Segment whole = replay.to().segment();
        SegmentIndex.Extension index = new SegmentIndex.Extension(replay.from());
        try (OpenFiles.Pinned file = folder.pin(LogFolder.Kind.SEGMENT, whole)) {
            SegmentScanner scanner = new SegmentScanner(
                    file,
                    SegmentIndex.Entry.after(replay.from()),
                    whole.sizeBytes(),
                    SegmentScanner.LONG_SCAN_BYTES,
                    SegmentScanner.agreesWith(replay.to().epochs()));
            List<ByteBuffer> doubtful = new ArrayList<>();
            long doubtfulBytes = 0;
            while (scanner.hasNext()) {
                RecordBatch batch = scanner.next();
                index.add(batch, whole.lastAppendMillis());
                if (batch.endOffset() > found.syncedEndOffset()) {
                    doubtful.add(batch.bytes());
                    doubtfulBytes += batch.sizeBytes();
                }
                if (doubtfulBytes >= SegmentScanner.LONG_SCAN_BYTES || (doubtfulBytes > 0 && !scanner.hasNext())) {
                    file.file().write(index.segment().sizeBytes() - doubtfulBytes, doubtful);
                    doubtful.clear();
                    doubtfulBytes = 0;
                }
            }
            file.file().force();
        }
        index.write(folder);
        SegmentIndex.force(folder, whole);
    }

    /** Forces even a file of the right size, since a killed process may have cut it and not forced it. */
    private void cutLastSegment() throws IOException {
        Segment last = found.end().segment();
        try (OpenFiles.Pinned file = folder.pin(LogFolder.Kind.SEGMENT, last)) {
            file.file().truncate(last.sizeBytes());
            file.file().force();
        }
    }
}
