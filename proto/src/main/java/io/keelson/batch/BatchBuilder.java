package io.keelson.batch;

import static io.keelson.model.Invariant.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers records and encodes them as one batch. It has one owner at a time. */
public final class BatchBuilder {
    private ByteBuffer buffer;
    private int recordCount;
    private long baseTimestampMillis;
    private long maxTimestampMillis = Long.MIN_VALUE;

    /** The buffer starts at this size and grows when it must. */
    public BatchBuilder(int expectedBytes) {
        buffer = ByteBuffer.allocate(Math.max(expectedBytes, RecordBatch.HEADER_BYTES))
                .position(RecordBatch.HEADER_BYTES);
    }

    /** The most that a record adds to a batch, whatever its timestamp and position. */
    public static long sizeBound(byte @Nullable [] key, byte @Nullable [] value, List<RecordHeader> headers) {
        return Varints.sizeOf(Integer.MAX_VALUE) + bodySize(Long.MAX_VALUE, Integer.MAX_VALUE, key, value, headers);
    }

    /** The size of an uncompressed batch that holds only this record. */
    public static long sizeAlone(byte @Nullable [] key, byte @Nullable [] value, List<RecordHeader> headers) {
        long bodySize = bodySize(0, 0, key, value, headers);
        return RecordBatch.HEADER_BYTES + Varints.sizeOf(bodySize) + bodySize;
    }

    public BatchBuilder add(
            long timestampMillis, byte @Nullable [] key, byte @Nullable [] value, List<RecordHeader> headers) {
        if (recordCount == 0) {
            baseTimestampMillis = timestampMillis;
        }
        maxTimestampMillis = Math.max(maxTimestampMillis, timestampMillis);
        long timestampDelta = timestampMillis - baseTimestampMillis;
        int bodySize = Math.toIntExact(bodySize(timestampDelta, recordCount, key, value, headers));
        makeRoom(Varints.sizeOf(bodySize) + bodySize);

        Varints.put(buffer, bodySize);
        buffer.put((byte) 0);
        Varints.put(buffer, timestampDelta);
        Varints.put(buffer, recordCount++);
        putField(key);
        putField(value);
        Varints.put(buffer, headers.size());
        for (RecordHeader header : headers) {
            putField(header.name().getBytes(UTF_8));
            putField(header.value());
        }
        return this;
    }

    public int recordCount() {
        return recordCount;
    }

    /** The size of the batch so far, header included, before compression. */
    public int sizeBytes() {
        return buffer.position();
    }

    /** Encodes a batch that belongs to no producer, so that a repeat of it is written again. */
    public RecordBatch build(Compression compression) {
        return build(compression, RecordBatch.NO_PRODUCER_ID, (short) -1, -1);
    }

    /** Encodes the batch, at offset 0. It may take over the builder's bytes, so drop the builder. */
    public RecordBatch build(Compression compression, long producerId, short producerEpoch, int baseSequence) {
        check(recordCount > 0, "a batch has a record", "BatchBuilder");
        ByteBuffer batch = compression.compress(buffer.slice(0, sizeBytes()), RecordBatch.HEADER_BYTES);
        batch.putLong(RecordBatch.BASE_OFFSET_AT, 0)
                .putInt(RecordBatch.LENGTH_AT, batch.limit() - RecordBatch.LEADER_EPOCH_AT)
                .putInt(RecordBatch.LEADER_EPOCH_AT, -1)
                .put(RecordBatch.MAGIC_AT, RecordBatch.MAGIC)
                .putShort(RecordBatch.ATTRIBUTES_AT, (short) compression.id())
                .putInt(RecordBatch.LAST_OFFSET_DELTA_AT, recordCount - 1)
                .putLong(RecordBatch.BASE_TIMESTAMP_AT, baseTimestampMillis)
                .putLong(RecordBatch.MAX_TIMESTAMP_AT, maxTimestampMillis)
                .putLong(RecordBatch.PRODUCER_ID_AT, producerId)
                .putShort(RecordBatch.PRODUCER_EPOCH_AT, producerEpoch)
                .putInt(RecordBatch.BASE_SEQUENCE_AT, baseSequence)
                .putInt(RecordBatch.RECORD_COUNT_AT, recordCount)
                .putInt(RecordBatch.CHECKSUM_AT, RecordBatch.checksumOf(batch));
        return new RecordBatch(batch);
    }

    private void makeRoom(int neededBytes) {
        if (buffer.remaining() < neededBytes) {
            int capacity = Math.max(buffer.capacity() * 2, Math.addExact(buffer.position(), neededBytes));
            buffer = ByteBuffer.allocate(capacity).put(buffer.flip());
        }
    }

    private void putField(byte @Nullable [] field) {
        Varints.put(buffer, field == null ? -1 : field.length);
        if (field != null) {
            buffer.put(field);
        }
    }

    private static long bodySize(
            long timestampDelta,
            int offsetDelta,
            byte @Nullable [] key,
            byte @Nullable [] value,
            List<RecordHeader> headers) {
        long size = 1L
                + Varints.sizeOf(timestampDelta)
                + Varints.sizeOf(offsetDelta)
                + fieldSize(key)
                + fieldSize(value)
                + Varints.sizeOf(headers.size());
        for (RecordHeader header : headers) {
            size += fieldSize(header.name().getBytes(UTF_8)) + fieldSize(header.value());
        }
        return size;
    }

    private static long fieldSize(byte @Nullable [] field) {
        return field == null ? 1 : (long) Varints.sizeOf(field.length) + field.length;
    }
}
