package io.keelson.batch;

import java.nio.ByteBuffer;

/**
 * Batches with no records, which hold the offsets of some that are gone. With them every offset of a log stays in
 * exactly one batch. No search by time stops at one.
 */
public final class EmptyBatches {
    private EmptyBatches() {}

    /**
     * For records that compaction has removed, all of one leader epoch. The offsets must number no more than an int.
     */
    public static RecordBatch gap(long baseOffset, long endOffset, int leaderEpoch) {
        RecordBatch gap = of(Math.toIntExact(endOffset - baseOffset), -1);
        gap.stamp(baseOffset, leaderEpoch);
        return gap;
    }

    /** For records that a salvage could not read. It has yet to be stamped. */
    public static RecordBatch loss(int offsetCount) {
        return of(offsetCount, RecordBatch.LOSS_SEQUENCE);
    }

    private static RecordBatch of(int offsetCount, int baseSequence) {
        ByteBuffer batch = ByteBuffer.allocate(RecordBatch.HEADER_BYTES)
                .putInt(RecordBatch.LENGTH_AT, RecordBatch.HEADER_BYTES - RecordBatch.LEADER_EPOCH_AT)
                .put(RecordBatch.MAGIC_AT, RecordBatch.MAGIC)
                .putInt(RecordBatch.LAST_OFFSET_DELTA_AT, offsetCount - 1)
                .putLong(RecordBatch.MAX_TIMESTAMP_AT, Long.MIN_VALUE)
                .putLong(RecordBatch.PRODUCER_ID_AT, RecordBatch.NO_PRODUCER_ID)
                .putShort(RecordBatch.PRODUCER_EPOCH_AT, (short) -1)
                .putInt(RecordBatch.BASE_SEQUENCE_AT, baseSequence);
        return new RecordBatch(batch.putInt(RecordBatch.CHECKSUM_AT, RecordBatch.checksumOf(batch)));
    }
}
