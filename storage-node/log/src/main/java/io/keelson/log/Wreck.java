package io.keelson.log;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.RecordBatch;
import io.keelson.log.disk.DamageException;
import io.keelson.replication.log.EpochHistory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A log's files, read for all that is left in them. It gives an unbroken run of batches from offset 0, in which a
 * placeholder stands for each range that is lost. It changes nothing on disk. Belongs to one thread.
 */
final class Wreck {
    /** A log keeps its losses in memory, and tells its leader of them all. */
    private static final int MAX_LOSSES = 10_000;

    /** Takes the batches in order. */
    interface Sink {
        void accept(RecordBatch batch, boolean startsSegment) throws IOException;
    }

    private final LogFolder folder;
    private final Sink sink;
    private final NavigableSet<Long> bases;
    private final long syncedEndOffset;
    private final boolean isSetAside;
    private final List<Salvage.Range> lost = new ArrayList<>();

    /** What the side files say of the epochs below {@link #recordedEndOffset}. Beyond it, the batches speak. */
    private EpochHistory recorded = EpochHistory.EMPTY;

    private long recordedEndOffset;
    private EpochHistory epochs = EpochHistory.EMPTY;
    private long endOffset;
    private long recordCount;
    private long sizeBytes;
    private boolean isDamaged;

    private Wreck(LogFolder folder, OptionalLong checkpointedEndOffset, Sink sink) throws IOException {
        this.folder = folder;
        this.sink = sink;
        List<String> names = folder.list().orElse(List.of());
        NavigableSet<Long> snapshots = LogFolder.Kind.SNAPSHOT.offsetsIn(names);
        bases = LogFolder.Kind.SEGMENT.offsetsIn(names);
        syncedEndOffset = Math.max(checkpointedEndOffset.orElse(0), snapshots.isEmpty() ? 0 : snapshots.last());
        isSetAside = checkpointedEndOffset.isEmpty();
        isDamaged = isSetAside;
        readEpochs(snapshots);
    }

    /** @param checkpointedEndOffset empty for a copy that was set aside, any part of which may have been synced */
    static Salvage.Outcome sift(LogFolder folder, OptionalLong checkpointedEndOffset, Sink sink) throws IOException {
        Wreck wreck = new Wreck(folder, checkpointedEndOffset, sink);
        for (long base : wreck.bases) {
            wreck.siftSegment(base);
        }
        wreck.loseUpTo(wreck.syncedEndOffset);
        return new Salvage.Outcome(folder.path(), wreck.isDamaged, wreck.recordCount, wreck.sizeBytes, wreck.lost);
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
    }

    private void siftSegment(long base) throws IOException {
        Long nextBase = bases.higher(base);
        try (OpenFiles.Pinned file = folder.pin(LogFolder.Kind.SEGMENT, base)) {
            SegmentSifter sifter = new SegmentSifter(file.file(), base, nextBase == null ? Long.MAX_VALUE : nextBase);
            boolean isFirst = true;
            for (var find = sifter.next(); find.isPresent(); find = sifter.next()) {
                // Past what was synced, a break is a torn tail, after which no offset can be trusted.
                if (!isSetAside && endOffset >= syncedEndOffset && find.get().baseOffset() > endOffset) {
                    break;
                }
                keep(find.get().batch(), find.get().baseOffset(), isFirst);
                isFirst = false;
            }
            isDamaged |= sifter.firstSkippedOffset()
                    < Math.min(syncedEndOffset, nextBase == null ? Long.MAX_VALUE : nextBase);
        }
    }

    private void keep(RecordBatch batch, long baseOffset, boolean startsSegment) throws IOException {
        loseUpTo(baseOffset);
        int epoch = epochAtEnd(batch.leaderEpoch());
        isDamaged |= baseOffset < syncedEndOffset && (batch.baseOffset() != baseOffset || batch.leaderEpoch() != epoch);
        recordCount += batch.recordCount();
        add(batch, epoch, startsSegment);
    }

    private void loseUpTo(long offset) throws IOException {
        if (endOffset >= offset) {
            return;
        }
        isDamaged = true;
        lost.add(new Salvage.Range(endOffset, offset));
        while (endOffset < offset) {
            int epoch = epochAtEnd(0);
            long epochEndOffset = recorded.endOf(epoch, offset).getEndOffset();
            long count = Math.min(offset, epochEndOffset > endOffset ? epochEndOffset : offset) - endOffset;
            add(BatchBuilder.loss((int) Math.min(count, Integer.MAX_VALUE)), epoch, false);
        }
    }

    private int epochAtEnd(int claimed) {
        int epoch = endOffset < recordedEndOffset ? recorded.epochAt(endOffset) : claimed;
        return Math.max(epoch, Math.max(0, epochs.lastEpoch()));
    }

    private void add(RecordBatch batch, int epoch, boolean startsSegment) throws IOException {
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
