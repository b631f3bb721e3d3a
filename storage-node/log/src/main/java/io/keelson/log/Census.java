package io.keelson.log;

import static java.util.Objects.requireNonNull;

import io.keelson.batch.Marker;
import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordCursor;
import io.keelson.replication.log.AbortedRanges;
import io.keelson.replication.log.EpochHistory;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a stretch of a log, and marks the records that can go: those with a later record of the same key, those that
 * were aborted, and the tombstones and markers that have been released. Records are numbered from 0 as they are read,
 * and a mark is one bit. If there are more records than bits, the later ones still supersede, and are left for another
 * census to mark. For disk jobs.
 */
final class Census {
    private final LogFolder folder;
    private final Stretch stretch;
    private final CompactionMarks marks;
    private final BatchWalk walk;
    private final List<Segment> segments;
    private final List<Segment> all;
    private final EpochHistory epochs;
    private final AbortedRanges abortedAboveFloor;

    /** The producers with records here since their last marker. */
    private final Set<Long> inTransaction = new HashSet<>();

    private final int maxMarks;
    private final BitSet doomed;

    /** The number of each segment's first record in the stretch, by base offset, as far as records are marked. */
    private final NavigableMap<Long, Integer> firstNumbers = new TreeMap<>();

    /** Null once the census is complete, so that its memory is free while segments are written. */
    private @Nullable KeySieve sieve;

    private long count;
    private int markedCount;
    private long markedEndOffset;
    private Stretch tombstones = Stretch.NOTHING;

    Census(
            LogFolder folder,
            List<Segment> all,
            EpochHistory epochs,
            AbortedRanges abortedAboveFloor,
            Stretch stretch,
            CompactionMarks marks,
            int bufferBytes,
            FreeSpace space) {
        this.folder = folder;
        this.stretch = stretch;
        this.marks = marks;
        this.all = all;
        this.epochs = epochs;
        this.abortedAboveFloor = abortedAboveFloor;
        segments = all.stream()
                .filter(segment -> segment.endOffset() > stretch.offset() && segment.baseOffset() < stretch.endOffset())
                .toList();
        walk = new BatchWalk(folder, segments, epochs, stretch);
        long recordCount = segments.stream().mapToLong(Segment::recordCount).sum();
        int markBytes = bufferBytes / 4;
        maxMarks = (int) Math.min(recordCount, Math.min(Integer.MAX_VALUE / 2, (long) markBytes * Byte.SIZE));
        doomed = new BitSet(maxMarks);
        markedEndOffset = stretch.endOffset();
        sieve = new KeySieve(new Spill(folder, space), bufferBytes - markBytes, recordCount, this::doom);
    }

    boolean isComplete() {
        return sieve == null;
    }

    double progress() {
        return (double) walk.readBytes() / Math.max(1, Segment.sizeOf(segments));
    }

    /** Does a little more, and says how many bytes that read and wrote. */
    long step() throws IOException {
        KeySieve keys = requireNonNull(sieve);
        long movedBefore = walk.readBytes() + keys.movedBytes();
        if (walk.hasNext()) {
            long baseOffset = walk.segment().baseOffset();
            List<RecordBatch> batches = walk.next();
            Predicate<RecordBatch> isAborted = abortedAmong(batches);
            for (RecordBatch batch : batches) {
                admit(batch, baseOffset);
                if (batch.isMarker()) {
                    readMarker(batch);
                } else {
                    read(batch, isAborted.test(batch), keys);
                }
            }
        } else if (keys.settle()) {
            sieve = null;
            folder.deleteScratch();
        }
        return walk.readBytes() + keys.movedBytes() - movedBefore;
    }

    /** The records from here on are not marked. It is a batch boundary after the start of the stretch. */
    long markedEndOffset() {
        return markedEndOffset;
    }

    /** From the first to the last of the tombstones and markers that had never been compacted. */
    Stretch tombstones() {
        return tombstones;
    }

    List<Segment> markedSegments() {
        return segments.stream()
                .filter(segment -> segment.baseOffset() < markedEndOffset)
                .toList();
    }

    boolean thins(Segment segment) {
        return doomedIn(segment) > 0;
    }

    /** A guess at what would be left of the segment, as if its records were all of one size. */
    long expectedBytesOf(Segment segment) {
        return (long) (segment.sizeBytes() * (1 - (double) doomedIn(segment) / Math.max(1, segment.recordCount())));
    }

    /** The number of the first record that the segment has in the stretch. */
    int firstNumberIn(Segment segment) {
        return firstNumbers.getOrDefault(segment.baseOffset(), markedCount);
    }

    /** Whether the batch's records have numbers and marks. */
    boolean covers(RecordBatch batch) {
        return batch.baseOffset() >= stretch.offset() && batch.baseOffset() < markedEndOffset;
    }

    /** The marks of consecutive records, counted from the first of them. */
    BitSet marksOf(int firstNumber, int recordCount) {
        return doomed.get(firstNumber, firstNumber + recordCount);
    }

    private int doomedIn(Segment segment) {
        int first = firstNumberIn(segment);
        Map.Entry<Long, Integer> next = firstNumbers.higherEntry(segment.baseOffset());
        return doomed.get(first, next == null ? markedCount : next.getValue()).cardinality();
    }

    /** The first batch with records always gets marks, so that every census gets somewhere. */
    private void admit(RecordBatch batch, long segmentBaseOffset) {
        if (batch.baseOffset() >= markedEndOffset) {
            return;
        }
        if (markedCount > 0 && markedCount + batch.recordCount() > maxMarks && batch.recordCount() > 0) {
            markedEndOffset = batch.baseOffset();
            return;
        }
        firstNumbers.putIfAbsent(segmentBaseOffset, markedCount);
        markedCount += batch.recordCount();
    }

    private Predicate<RecordBatch> abortedAmong(List<RecordBatch> batches) throws IOException {
        if (batches.stream().noneMatch(RecordBatch::isTransactional)) {
            return batch -> false;
        }
        Stretch read = new Stretch(
                batches.get(0).baseOffset(), batches.get(batches.size() - 1).endOffset());
        AbortedRanges belowFloor = Aborts.find(folder, all, epochs, read);
        return batch -> belowFloor.covers(batch) || abortedAboveFloor.covers(batch);
    }

    private void read(RecordBatch batch, boolean isAborted, KeySieve keys) throws IOException {
        if (batch.isTransactional()) {
            inTransaction.add(batch.producerId());
        }
        for (RecordCursor record = batch.records(); record.advance(); count++) {
            if (record.offset() >= stretch.endOffset()) {
                continue;
            }
            if (isAborted) {
                doom(count);
            } else if (record.hasKey()) {
                keys.add(record.keyView(), count);
                if (record.isTombstone()) {
                    meetTombstone(record.offset(), true);
                }
            }
        }
    }

    /** A marker goes as a tombstone does, and no sooner than the pass after the last of its records. */
    private void readMarker(RecordBatch batch) {
        boolean hasRecords = inTransaction.remove(batch.producerId())
                || (Marker.in(batch).firstOffset() < stretch.offset()
                        && stretch.offset() > all.get(0).baseOffset());
        meetTombstone(batch.baseOffset(), !hasRecords);
        count++;
    }

    private void meetTombstone(long offset, boolean mayGo) {
        if (offset < marks.removableEndOffset() && mayGo) {
            doom(count);
        } else if (offset >= marks.compactedEndOffset()) {
            tombstones = new Stretch(tombstones.isEmpty() ? offset : tombstones.offset(), offset + 1);
        }
    }

    private void doom(long number) {
        if (number < markedCount) {
            doomed.set((int) number);
        }
    }
}
