package io.keelson.log;

import io.keelson.batch.RecordBatch;
import io.keelson.log.disk.DiskFile;
import io.keelson.model.Limits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Picks the readable batches out of a segment file that may be damaged anywhere. Belongs to one thread.
 *
 * <p>A checksum vouches for a batch's records and not for its offset, and a record may itself hold a batch. So a batch
 * counts only if a neighbour, or the edge of the file, confirms its place.
 */
final class SegmentSifter {
    private static final int WINDOW_BYTES = 1 << 20;

    /** A batch whose checksum matches, and the offset that it belongs at. */
    record Find(RecordBatch batch, long baseOffset) {}

    private final DiskFile file;
    private final long sizeBytes;
    private final long limitOffset;
    private ByteBuffer window = ByteBuffer.allocate(0);
    private long windowPosition;
    private long position;

    /** The offset of the batch at {@link #position}, or while that is unknown, the lowest that it can be. */
    private long offset;

    private boolean isOffsetKnown = true;
    private long firstSkippedOffset = Long.MAX_VALUE;

    /** @param limitOffset no batch of this file ends after it */
    SegmentSifter(DiskFile file, long baseOffset, long limitOffset) throws IOException {
        this.file = file;
        this.sizeBytes = file.sizeBytes();
        this.offset = baseOffset;
        this.limitOffset = limitOffset;
    }

    /** The offset at which it first had to pass over bytes, or the largest long. */
    long firstSkippedOffset() {
        return firstSkippedOffset;
    }

    /** The next readable batch, in ascending offsets. Its bytes are the caller's. */
    Optional<Find> next() throws IOException {
        while (position < sizeBytes) {
            RecordBatch batch = framedAt(position);
            if (batch != null && batch.offsetCount() > 0) {
                long baseOffset = placeOf(batch);
                if (baseOffset >= 0 && batch.checksumMatches()) {
                    pass(batch, baseOffset);
                    ByteBuffer copy = ByteBuffer.allocate(batch.sizeBytes()).put(batch.bytes());
                    return Optional.of(new Find(RecordBatch.at(copy.flip(), 0), baseOffset));
                }
                // The next header bears this one out, so there is no need to search among its records.
                if (isOffsetKnown && endsAt(batch, offset + batch.offsetCount())) {
                    firstSkippedOffset = Math.min(firstSkippedOffset, offset);
                    pass(batch, offset);
                    continue;
                }
            }
            firstSkippedOffset = Math.min(firstSkippedOffset, offset);
            isOffsetKnown = false;
            position++;
        }
        return Optional.empty();
    }

    /** The base offset of the batch at the position, or -1 if nothing confirms one. */
    private long placeOf(RecordBatch batch) throws IOException {
        long claimed = batch.baseOffset();
        if (isOffsetKnown && (claimed == offset || endsAt(batch, offset + batch.offsetCount()))) {
            return offset <= limitOffset - batch.offsetCount() ? offset : -1;
        }
        boolean fits = claimed >= offset && claimed <= limitOffset - batch.offsetCount();
        return fits && endsAt(batch, batch.endOffset()) ? claimed : -1;
    }

    /** Whether the file ends with the batch at the position, or goes on with this offset. */
    private boolean endsAt(RecordBatch batch, long endOffset) throws IOException {
        long after = position + batch.sizeBytes();
        return after == sizeBytes
                || (sizeBytes - after >= Long.BYTES
                        && bytesAt(after, Long.BYTES).getLong() == endOffset);
    }

    private void pass(RecordBatch batch, long baseOffset) {
        position += batch.sizeBytes();
        offset = baseOffset + batch.offsetCount();
        isOffsetKnown = true;
    }

    private @Nullable RecordBatch framedAt(long at) throws IOException {
        if (sizeBytes - at < RecordBatch.HEADER_BYTES) {
            return null;
        }
        int batchBytes = RecordBatch.sizeAt(bytesAt(at, RecordBatch.HEADER_BYTES), 0);
        boolean fits = batchBytes > 0 && batchBytes <= Math.min(Limits.MAX_STORED_BATCH_BYTES, sizeBytes - at);
        // With the next offset too, so that one read serves both.
        return fits ? RecordBatch.at(bytesAt(at, (int) Math.min(batchBytes + Long.BYTES, sizeBytes - at)), 0) : null;
    }

    private ByteBuffer bytesAt(long at, int count) throws IOException {
        if (at < windowPosition || at + count > windowPosition + window.limit()) {
            window = ByteBuffer.allocate((int) Math.min(count + WINDOW_BYTES, sizeBytes - at));
            windowPosition = at;
            file.read(at, window);
            window.clear();
        }
        return window.slice((int) (at - windowPosition), count);
    }
}
