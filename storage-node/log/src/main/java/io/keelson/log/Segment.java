package io.keelson.log;

import io.keelson.batch.RecordBatch;
import java.nio.ByteBuffer;

/**
 * What is known of a segment without reading it, up to some batch boundary.
 *
 * @param firstAppendMillis the leader's wall clock when it appended the first batch, or a later time
 * @param lastAppendMillis no earlier than the append time of any batch
 * @param indexEntries how many entries of the index file belong to these batches. Any others mean nothing.
 * @param lastIndexedPosition where the last of those entries points, or 0
 */
record Segment(
        long baseOffset,
        long endOffset,
        long sizeBytes,
        long maxTimestampMillis,
        long firstAppendMillis,
        long lastAppendMillis,
        int indexEntries,
        long lastIndexedPosition) {
    static final int ENCODED_BYTES = 7 * Long.BYTES + Integer.BYTES;

    static Segment empty(long baseOffset) {
        return new Segment(baseOffset, baseOffset, 0, Long.MIN_VALUE, 0, 0, 0, 0);
    }

    static Segment decode(ByteBuffer bytes) {
        return new Segment(
                bytes.getLong(),
                bytes.getLong(),
                bytes.getLong(),
                bytes.getLong(),
                bytes.getLong(),
                bytes.getLong(),
                bytes.getInt(),
                bytes.getLong());
    }

    void encode(ByteBuffer bytes) {
        bytes.putLong(baseOffset)
                .putLong(endOffset)
                .putLong(sizeBytes)
                .putLong(maxTimestampMillis)
                .putLong(firstAppendMillis)
                .putLong(lastAppendMillis)
                .putInt(indexEntries)
                .putLong(lastIndexedPosition);
    }

    boolean isEmpty() {
        return sizeBytes == 0;
    }

    /** Whether the next batch gets an index entry. The batches alone decide, so a rebuilt index is the same index. */
    boolean indexesNextBatch() {
        return sizeBytes - lastIndexedPosition >= SegmentIndex.INTERVAL_BYTES;
    }

    Segment after(RecordBatch batch, long appendTimeMillis) {
        boolean isIndexed = indexesNextBatch();
        return new Segment(
                baseOffset,
                batch.endOffset(),
                sizeBytes + batch.sizeBytes(),
                Math.max(maxTimestampMillis, batch.maxTimestampMillis()),
                isEmpty() ? appendTimeMillis : firstAppendMillis,
                Math.max(lastAppendMillis, appendTimeMillis),
                isIndexed ? indexEntries + 1 : indexEntries,
                isIndexed ? sizeBytes : lastIndexedPosition);
    }
}
