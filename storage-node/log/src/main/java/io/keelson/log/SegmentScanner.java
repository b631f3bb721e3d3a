package io.keelson.log;

import io.keelson.batch.RecordBatch;
import io.keelson.log.disk.DamageException;
import io.keelson.model.Limits;
import io.keelson.replication.log.EpochHistory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Predicate;

/**
 * Steps through a stretch of a segment file, and verifies each batch. The checksum leaves out the base offset and the
 * epoch, so the first must follow on from the batch before, and the second must be what the history says. A batch that
 * it gives stays valid, since no buffer is used twice. Belongs to one disk job.
 */
final class SegmentScanner {
    /** How much a long scan reads at a time. */
    static final int LONG_SCAN_BYTES = 256 << 10;

    private final OpenFiles.Pinned segment;
    private final long endPosition;
    private final int readAheadBytes;
    private final Predicate<RecordBatch> hasRightEpoch;

    /** Its position is at the next batch. */
    private ByteBuffer buffer = ByteBuffer.allocate(0);

    private long position;
    private long offset;

    SegmentScanner(
            OpenFiles.Pinned segment,
            SegmentIndex.Entry from,
            long endPosition,
            int readAheadBytes,
            Predicate<RecordBatch> hasRightEpoch) {
        this.segment = segment;
        this.position = from.position();
        this.offset = from.offset();
        this.endPosition = endPosition;
        this.readAheadBytes = readAheadBytes;
        this.hasRightEpoch = hasRightEpoch;
    }

    static Predicate<RecordBatch> agreesWith(EpochHistory epochs) {
        return batch -> epochs.epochAt(batch.baseOffset()) == batch.leaderEpoch();
    }

    boolean hasNext() {
        return position < endPosition;
    }

    /** Whether the next batch has been read already, and takes no more than this. */
    boolean hasNextWithin(long maxBytes) {
        int sizeBytes =
                buffer.remaining() < RecordBatch.HEADER_BYTES ? -1 : RecordBatch.sizeAt(buffer, buffer.position());
        return sizeBytes > 0 && sizeBytes <= Math.min(maxBytes, buffer.remaining());
    }

    /** How much memory the latest batch keeps alive. */
    int bufferBytes() {
        return buffer.capacity();
    }

    /** @throws DamageException unless a whole and right batch comes next */
    RecordBatch next() throws IOException {
        require(RecordBatch.HEADER_BYTES);
        int sizeBytes = RecordBatch.sizeAt(buffer, buffer.position());
        if (sizeBytes < 0 || sizeBytes > Limits.MAX_STORED_BATCH_BYTES) {
            throw damage("has no batch header");
        }
        require(sizeBytes);
        RecordBatch batch = RecordBatch.at(buffer, buffer.position());
        if (!batch.checksumMatches()) {
            throw damage("has a batch that fails its checksum");
        }
        if (batch.baseOffset() != offset) {
            throw damage("has a batch of offset " + batch.baseOffset());
        }
        if (!hasRightEpoch.test(batch)) {
            throw damage("has a batch of the wrong epoch, " + batch.leaderEpoch() + ",");
        }
        buffer.position(buffer.position() + sizeBytes);
        position += sizeBytes;
        offset = batch.endOffset();
        return batch;
    }

    private void require(int sizeBytes) throws IOException {
        if (buffer.remaining() < sizeBytes && sizeBytes <= endPosition - position) {
            ByteBuffer larger =
                    ByteBuffer.allocate((int) Math.min(Math.max(sizeBytes, readAheadBytes), endPosition - position));
            larger.put(buffer);
            segment.file().read(position + larger.position(), larger);
            buffer = larger.flip();
        }
        if (buffer.remaining() < sizeBytes) {
            throw damage("has no whole batch");
        }
    }

    private DamageException damage(String problem) {
        return new DamageException(
                segment.path(), "%s at byte %d, where offset %d should be".formatted(problem, position, offset));
    }
}
