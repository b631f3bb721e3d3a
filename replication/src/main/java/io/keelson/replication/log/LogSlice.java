package io.keelson.replication.log;

import io.keelson.batch.RecordBatch;
import java.util.List;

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

    public int sizeBytes() {
        int size = 0;
        for (RecordBatch batch : batches) {
            size += batch.sizeBytes();
        }
        return size;
    }
}
