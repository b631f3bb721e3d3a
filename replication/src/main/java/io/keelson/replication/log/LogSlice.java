package io.keelson.replication.log;

import com.google.protobuf.ByteString;
import io.keelson.batch.RecordBatch;
import java.util.List;
import java.util.function.Predicate;

/**
 * Consecutive batches of a log.
 *
 * @param appendTimeMillis the leader's wall clock when it appended the last of them, or a later time
 * @param aborted the transactions among them that were aborted, if the read was to find those
 */
public record LogSlice(List<RecordBatch> batches, long appendTimeMillis, List<AbortedRange> aborted) {
    public static final LogSlice EMPTY = new LogSlice(List.of(), 0);

    public LogSlice {
        batches = List.copyOf(batches);
        aborted = List.copyOf(aborted);
    }

    public LogSlice(List<RecordBatch> batches, long appendTimeMillis) {
        this(batches, appendTimeMillis, List.of());
    }

    public boolean isEmpty() {
        return batches.isEmpty();
    }

    /** Requires a slice that is not empty. */
    public long endOffset() {
        return batches.get(batches.size() - 1).endOffset();
    }

    /** With a gap in the place of each marker, and of each batch that is known to be aborted. */
    public LogSlice filtered() {
        AbortedRanges ranges = new AbortedRanges(aborted);
        Predicate<RecordBatch> isHidden = batch -> batch.isMarker() || ranges.covers(batch);
        if (batches.stream().noneMatch(isHidden)) {
            return this;
        }
        return new LogSlice(
                batches.stream()
                        .map(batch -> isHidden.test(batch) ? batch.asGap() : batch)
                        .toList(),
                appendTimeMillis);
    }

    /** The batches one after another, and not copied. */
    public ByteString toByteString() {
        return ByteString.copyFrom(
                batches.stream().map(RecordBatch::toByteString).toList());
    }

    public int sizeBytes() {
        int size = 0;
        for (RecordBatch batch : batches) {
            size += batch.sizeBytes();
        }
        return size;
    }

    /** Markers do not count. */
    public long recordCount() {
        long count = 0;
        for (RecordBatch batch : batches) {
            count += batch.isMarker() ? 0 : batch.recordCount();
        }
        return count;
    }
}
