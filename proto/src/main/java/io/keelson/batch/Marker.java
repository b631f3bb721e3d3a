package io.keelson.batch;

import static io.keelson.model.Invariant.check;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * The end of a transaction in one partition, stored as a control batch of one record. Its key, and the first six bytes
 * of its value, are as in Kafka's format. Two offsets and a serial follow, so that the batch alone says which records
 * it decides.
 *
 * @param producerEpoch with no serial, one more than the transaction's, which fences any write of it that comes late
 * @param firstOffset of the transaction's first record here, or the marker's own offset if it has none
 * @param stableOffset no other transaction that is open here has a record below it
 * @param serial not 0 if the producer keeps its epoch, and then higher for each of its transactions
 */
public record Marker(
        long producerId,
        short producerEpoch,
        boolean commits,
        int coordinatorEpoch,
        long firstOffset,
        long stableOffset,
        long serial) {
    private static final short VERSION = 0;
    private static final short ABORT = 0;
    private static final short COMMIT = 1;

    /** Requires a batch that {@link RecordBatch#isMarker is one}. */
    public static Marker in(RecordBatch batch) {
        RecordCursor record = batch.records();
        check(record.advance(), "a marker has a record", batch);
        boolean commits = ByteBuffer.wrap(requireNonNull(record.key())).getShort(Short.BYTES) == COMMIT;
        ByteBuffer value = ByteBuffer.wrap(requireNonNull(record.value())).position(Short.BYTES);
        return new Marker(
                batch.producerId(),
                batch.producerEpoch(),
                commits,
                value.getInt(),
                value.getLong(),
                value.getLong(),
                value.getLong());
    }

    /** Whether the batch is a marker that aborts some records. */
    public static boolean aborts(RecordBatch batch) {
        if (!batch.isMarker()) {
            return false;
        }
        Marker marker = in(batch);
        return !marker.commits && marker.firstOffset < batch.baseOffset();
    }

    /** It has yet to be stamped. */
    public RecordBatch toBatch(long timestampMillis) {
        ByteBuffer key = ByteBuffer.allocate(2 * Short.BYTES).putShort(VERSION).putShort(commits ? COMMIT : ABORT);
        ByteBuffer value = ByteBuffer.allocate(Short.BYTES + Integer.BYTES + 3 * Long.BYTES)
                .putShort(VERSION)
                .putInt(coordinatorEpoch)
                .putLong(firstOffset)
                .putLong(stableOffset)
                .putLong(serial);
        RecordBatch batch = new BatchBuilder(2 * RecordBatch.HEADER_BYTES)
                .add(timestampMillis, key.array(), value.array(), List.of())
                .build(Compression.NONE, producerId, producerEpoch, -1);
        batch.addAttributes(RecordBatch.TRANSACTIONAL_BIT | RecordBatch.CONTROL_BIT);
        return batch;
    }
}
