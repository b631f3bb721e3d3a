package io.keelson.log;

import io.keelson.batch.RecordBatch;
import io.keelson.log.disk.DamageException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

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

    /** @throws DamageException if a file of this size is too short for these batches */
    void requireFits(Path file, long fileBytes) throws DamageException {
        if (fileBytes < sizeBytes) {
            throw new DamageException(
                    file,
                    "has %d bytes, though %d were synced, for offsets %d to %d"
                            .formatted(fileBytes, sizeBytes, baseOffset, endOffset - 1));
        }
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
