package io.keelson.replication.log;

import io.keelson.batch.RecordBatch;
import java.util.List;
import java.util.function.Predicate;

/**
 * Consecutive batches of a log.
 *
 * @param appendTimeMillis the leader's wall clock when it appended the last of them, or a later time
 */
public record LogSlice(List<RecordBatch> batches, long appendTimeMillis) {
    public static final LogSlice EMPTY = new LogSlice(List.of(), 0);

    public LogSlice {
        batches = List.copyOf(batches);
    }

    public boolean isEmpty() {
        return batches.isEmpty();
    }

    /** Requires a slice that is not empty. */
    public long endOffset() {
        return batches.get(batches.size() - 1).endOffset();
    }

    /** With a gap in the place of each batch that passes the test. */
    public LogSlice hiding(Predicate<RecordBatch> isHidden) {
        if (batches.stream().noneMatch(isHidden)) {
            return this;
        }
        return new LogSlice(
                batches.stream()
                        .map(batch -> isHidden.test(batch) ? batch.asGap() : batch)
                        .toList(),
                appendTimeMillis);
    }

    public int sizeBytes() {
        int size = 0;
        for (RecordBatch batch : batches) {
            size += batch.sizeBytes();
        }
        return size;
    }
}
