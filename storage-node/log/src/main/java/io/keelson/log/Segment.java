package io.keelson.log;

import io.keelson.batch.Marker;
import io.keelson.batch.RecordBatch;
import io.keelson.log.disk.DamageException;
import io.keelson.proto.v1.SegmentRun;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * What is known of a segment without reading it, up to some batch boundary.
 *
 * @param generation how many times compaction has written the segment that starts here
 * @param firstAppendMillis the leader's wall clock when it appended the first batch, or a later time
 * @param lastAppendMillis no earlier than the append time of any batch
 * @param indexEntries how many entries of the index file belong to these batches. Any others mean nothing.
 * @param lastIndexedPosition where the last of those entries points, or 0
 * @param aborts how many of its markers abort records, and so how many entries of that index belong to it
 * @param lastAbortOffset that of the last of those markers, or -1
 */
record Segment(
        long baseOffset,
        long endOffset,
        int generation,
        long sizeBytes,
        long recordCount,
        long maxTimestampMillis,
        long firstAppendMillis,
        long lastAppendMillis,
        int indexEntries,
        long lastIndexedPosition,
        int aborts,
        long lastAbortOffset) {
    static final int ENCODED_BYTES = 9 * Long.BYTES + 3 * Integer.BYTES;

    static Segment empty(long baseOffset) {
        return empty(baseOffset, 0);
    }

    static Segment empty(long baseOffset, int generation) {
        return new Segment(baseOffset, baseOffset, generation, 0, 0, Long.MIN_VALUE, 0, 0, 0, 0, 0, -1);
    }

    static long sizeOf(Collection<Segment> segments) {
        return segments.stream().mapToLong(Segment::sizeBytes).sum();
    }

    /** Merges neighbours evenly, as far as it takes to stay within the limit. */
    static List<SegmentRun> describe(List<Segment> segments, int maxRuns) {
        List<SegmentRun> runs = new ArrayList<>();
        int length = (segments.size() + maxRuns - 1) / maxRuns;
        for (int from = 0; from < segments.size(); from += length) {
            List<Segment> run = segments.subList(from, Math.min(segments.size(), from + length));
            Segment last = run.get(run.size() - 1);
            runs.add(SegmentRun.newBuilder()
                    .setBaseOffset(run.get(0).baseOffset)
                    .setEndOffset(last.endOffset)
                    .setSegments(run.size())
                    .setSizeBytes(sizeOf(run))
                    .setRecords(run.stream().mapToLong(Segment::recordCount).sum())
                    .setLastAppendMillis(last.lastAppendMillis)
                    .build());
        }
        return runs;
    }

    static Segment decode(ByteBuffer bytes) {
        return new Segment(
                bytes.getLong(),
                bytes.getLong(),
                bytes.getInt(),
                bytes.getLong(),
                bytes.getLong(),
                bytes.getLong(),
                bytes.getLong(),
                bytes.getLong(),
                bytes.getInt(),
                bytes.getLong(),
                bytes.getInt(),
                bytes.getLong());
    }

    void encode(ByteBuffer bytes) {
        bytes.putLong(baseOffset)
                .putLong(endOffset)
                .putInt(generation)
                .putLong(sizeBytes)
                .putLong(recordCount)
                .putLong(maxTimestampMillis)
                .putLong(firstAppendMillis)
                .putLong(lastAppendMillis)
                .putInt(indexEntries)
                .putLong(lastIndexedPosition)
                .putInt(aborts)
                .putLong(lastAbortOffset);
    }

    /** @throws DamageException if a file of this size is too short for these batches */
    void requireFits(Path file, long fileBytes) throws DamageException {
        if (fileBytes < sizeBytes) {
            throw new DamageException(
                    file,
                    "has %d bytes, though %d were synced, for offsets %d to %d"
                            .formatted(fileBytes, sizeBytes, baseOffset, endOffset - 1));
        }
    }

    /** In either direction, so that a first batch which a wrong clock stamped cannot put off what is due by age. */
    long millisFromFirstAppend(long nowMillis) {
        return Math.abs(nowMillis - firstAppendMillis);
    }

    boolean isEmpty() {
        return sizeBytes == 0;
    }

    boolean hasAbortAfter(long offset) {
        return lastAbortOffset > offset;
    }

    /** Whether the next batch gets an index entry. The batches alone decide, so a rebuilt index is the same index. */
    boolean indexesNextBatch() {
        return sizeBytes - lastIndexedPosition >= SegmentIndex.INTERVAL_BYTES;
    }

    Segment after(RecordBatch batch, long appendTimeMillis) {
        boolean isIndexed = indexesNextBatch();
        boolean isAbort = Marker.aborts(batch);
        return new Segment(
                baseOffset,
                batch.endOffset(),
                generation,
                sizeBytes + batch.sizeBytes(),
                recordCount + batch.recordCount(),
                Math.max(maxTimestampMillis, batch.searchTimestampMillis()),
                isEmpty() ? appendTimeMillis : firstAppendMillis,
                Math.max(lastAppendMillis, appendTimeMillis),
                isIndexed ? indexEntries + 1 : indexEntries,
                isIndexed ? sizeBytes : lastIndexedPosition,
                isAbort ? aborts + 1 : aborts,
                isAbort ? batch.baseOffset() : lastAbortOffset);
    }

    /** As it was before its first batch. */
    Segment emptied() {
        return empty(baseOffset, generation);
    }

    /** An empty segment, with files of its own, to take this one's place. */
    Segment successor() {
        return empty(baseOffset, generation + 1);
    }

    /** With the append times of the segments that it was made from. */
    Segment appendedWith(List<Segment> sources) {
        return new Segment(
                baseOffset,
                endOffset,
                generation,
                sizeBytes,
                recordCount,
                maxTimestampMillis,
                sources.get(0).firstAppendMillis,
                lastAppendMillis,
                indexEntries,
                lastIndexedPosition,
                aborts,
                lastAbortOffset);
    }
}
