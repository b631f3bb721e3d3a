package io.keelson.log;

import io.keelson.batch.EmptyBatches;
import io.keelson.batch.RecordBatch;
import io.keelson.log.disk.DamageException;
import io.keelson.proto.peer.v1.Baseline;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.ProducerTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A log's files, read for all that is left in them. It gives an unbroken run of batches from its first offset, in which
 * a placeholder stands for each range that is lost. It changes nothing on disk. Belongs to one thread.
 */
final class Wreck {
    /** A log keeps its losses in memory, and tells its leader of them all. */
    private static final int MAX_LOSSES = 10_000;

    /** Takes the batches in order. */
    interface Sink {
        void accept(RecordBatch batch, boolean startsSegment) throws IOException;
    }

    private final LogFolder folder;
    private final List<String> names;
    private final Optional<Manifest> manifest;
    private final Manifest origin;
    private final long syncedEndOffset;
    private final boolean isSetAside;
    private final List<Salvage.Range> lost = new ArrayList<>();

    /** What the side files say of the epochs below {@link #recordedEndOffset}. Beyond it, the batches speak. */
    private EpochHistory recorded = EpochHistory.EMPTY;

    private long recordedEndOffset;
    private EpochHistory epochs;
    private long endOffset;
    private long recordCount;
    private long sizeBytes;
    private boolean isDamaged;

    /** @param checkpointed empty for a copy that was set aside, any part of which may have been synced */
    Wreck(LogFolder folder, Optional<Marks> checkpointed) throws IOException {
        this.folder = folder;
        names = folder.list().orElse(List.of());
        Marks marks = checkpointed.orElse(Marks.NONE);
        NavigableSet<Long> snapshots = LogFolder.Kind.SNAPSHOT.offsetsIn(names);
        manifest = readManifest(marks);
        readEpochs(snapshots);
        origin = manifest.map(this::originOf).orElseGet(() -> guessOrigin(marks));
        syncedEndOffset = Math.max(
                Math.max(marks.syncedEndOffset(), manifest.orElse(origin).committedOffset()),
                snapshots.isEmpty() ? 0 : snapshots.last());
        isSetAside = checkpointed.isEmpty();
        isDamaged = isSetAside || manifest.isEmpty();
        epochs = origin.epochs();
        endOffset = origin.firstOffset();
    }

    /** What a log needs before it is given the batches. It has compacted nothing, and deleted what this one had. */
    Manifest origin() {
        return origin;
    }

    /** Compaction has removed every aborted record below this offset. */
    long unabortedEndOffset() {
        return manifest.map(intact -> Math.max(
                        intact.marks().compactedEndOffset(), intact.marks().tombstoneEndOffset()))
                .orElse(0L);
    }

    /** Call this once. The undecided batches count as lost. */
    Salvage.Outcome sift(Undecided undecided, Sink sink) throws IOException {
        List<Segment> files = segmentFiles();
        for (int i = 0; i < files.size(); i++) {
            // With no manifest, a rewritten segment may overlap those that it was made from.
            boolean isBounded = i + 1 < files.size()
                    && (manifest.isPresent()
                            || files.get(i).generation() + files.get(i + 1).generation() == 0);
            siftSegment(files.get(i), isBounded ? files.get(i + 1).baseOffset() : Long.MAX_VALUE, undecided, sink);
        }
        loseUpTo(syncedEndOffset, sink);
        return new Salvage.Outcome(folder.path(), isDamaged, recordCount, sizeBytes, lost);
    }

    /** Empty if it is wrong, or if there are signs that there was one. */
    private Optional<Manifest> readManifest(Marks marks) throws IOException {
        try {
            return Optional.of(folder.readManifest(names)).filter(found -> found.startOffset() >= marks.startOffset());
        } catch (DamageException e) {
            return Optional.empty();
        }
    }

    private Manifest originOf(Manifest intact) {
        Manifest fresh = Manifest.startingAt(intact.epochs().originAt(intact.firstOffset()), intact.baseline());
        return fresh.withStart(intact.startOffset())
                .withMarks(fresh.marks().releasedTo(intact.marks().tombstoneEndOffset()));
    }

    /** The producers before the first segment are then forgotten. */
    private Manifest guessOrigin(Marks marks) {
        long firstOffset = segmentFiles().stream()
                .mapToLong(Segment::baseOffset)
                .findFirst()
                .orElse(marks.startOffset());
        // Only the checkpoint can still tell a first segment that is lost from one that was deleted.
        if (!marks.equals(Marks.NONE)) {
            firstOffset = Math.min(firstOffset, marks.startOffset());
        }
        Baseline baseline = new ProducerTable(0).toBaseline(recorded.positionAt(firstOffset));
        return Manifest.startingAt(recorded.originAt(firstOffset), baseline)
                .withStart(Math.max(firstOffset, marks.startOffset()));
    }

    private List<Segment> segmentFiles() {
        Set<Segment> listed = manifest.stream()
                .flatMap(intact -> intact.segments().stream())
                .map(Segment::emptied)
                .collect(Collectors.toSet());
        Set<String> present = new HashSet<>(names);
        return LogFolder.segmentsIn(names).stream()
                .filter(file -> present.contains(folder.path()
                        .relativize(folder.pathOf(LogFolder.Kind.SEGMENT, file))
                        .toString()))
                .filter(file -> manifest.isEmpty()
                        || listed.contains(file)
                        || (file.generation() == 0
                                && file.baseOffset() >= manifest.get().floorOffset()))
                .toList();
    }

    private void readEpochs(NavigableSet<Long> snapshots) throws IOException {
        Optional<EpochHistory> epochFile = folder.readEpochs();
        if (epochFile.isPresent()) {
            recorded = epochFile.get();
            recordedEndOffset = Long.MAX_VALUE;
            return;
        }
        for (long offset : snapshots.descendingSet()) {
            Optional<Snapshot> snapshot = folder.readSnapshot(offset);
            if (snapshot.isPresent()) {
                recorded = snapshot.get().epochs();
                recordedEndOffset = offset;
                return;
            }
        }
        manifest.ifPresent(intact -> {
            recorded = intact.epochs();
            recordedEndOffset = intact.floorOffset();
        });
    }

    private void siftSegment(Segment segment, long limitOffset, Undecided undecided, Sink sink) throws IOException {
        try (OpenFiles.Pinned file = folder.pin(LogFolder.Kind.SEGMENT, segment)) {
            SegmentSifter sifter = new SegmentSifter(file.file(), segment.baseOffset(), limitOffset);
            boolean isFirst = true;
            for (var find = sifter.next(); find.isPresent(); find = sifter.next()) {
                // Past what was synced, a break is a torn tail, after which no offset can be trusted.
                if (!isSetAside && endOffset >= syncedEndOffset && find.get().baseOffset() > endOffset) {
                    break;
                }
                RecordBatch batch = find.get().batch();
                if (undecided.covers(batch, find.get().baseOffset())) {
                    continue;
                }
                if (find.get().baseOffset() >= endOffset) {
                    keep(batch, find.get().baseOffset(), isFirst, sink);
                    isFirst = false;
                } else if (batch.isGap() && batch.endOffset() > endOffset) {
                    keep(batch.from(endOffset), endOffset, false, sink);
                }
            }
            isDamaged |= sifter.firstSkippedOffset() < Math.min(syncedEndOffset, limitOffset);
        }
    }

    private void keep(RecordBatch batch, long baseOffset, boolean startsSegment, Sink sink) throws IOException {
        loseUpTo(baseOffset, sink);
        int epoch = epochAtEnd(batch.leaderEpoch());
        isDamaged |= baseOffset < syncedEndOffset && (batch.baseOffset() != baseOffset || batch.leaderEpoch() != epoch);
        recordCount += batch.recordCount();
        add(batch, epoch, startsSegment, sink);
    }

    private void loseUpTo(long offset, Sink sink) throws IOException {
        if (endOffset >= offset) {
            return;
        }
        isDamaged = true;
        lost.add(new Salvage.Range(endOffset, offset));
        while (endOffset < offset) {
            int epoch = epochAtEnd(0);
            long epochEndOffset = recorded.endOf(epoch, offset).getEndOffset();
            long count = Math.min(offset, epochEndOffset > endOffset ? epochEndOffset : offset) - endOffset;
            add(EmptyBatches.loss((int) Math.min(count, Integer.MAX_VALUE)), epoch, false, sink);
        }
    }

    private int epochAtEnd(int claimed) {
        int epoch = endOffset < recordedEndOffset ? recorded.epochAt(endOffset) : claimed;
        return Math.max(epoch, Math.max(0, epochs.lastEpoch()));
    }

    private void add(RecordBatch batch, int epoch, boolean startsSegment, Sink sink) throws IOException {
        batch.stamp(endOffset, epoch);
        epochs = epochs.after(batch);
        if (epochs.losses().size() > MAX_LOSSES) {
            throw new DamageException(folder.path(), "is damaged in more than " + MAX_LOSSES + " places");
        }
        endOffset = batch.endOffset();
        sizeBytes += batch.sizeBytes();
        sink.accept(batch, startsSegment);
    }
}
