package io.keelson.batch;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ErrorCode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.zip.CRC32C;

/**
 * A view of the bytes of one batch in Kafka's record batch format, version 2. Nothing is parsed until it is asked for.
 * The bytes are shared and never change, except through the stamping methods while a single owner holds them.
 */
public final class RecordBatch {
    public static final int HEADER_BYTES = 61;
    public static final long NO_PRODUCER_ID = -1;

    static final int BASE_OFFSET_AT = 0;
    static final int LENGTH_AT = 8;
    static final int LEADER_EPOCH_AT = 12;
    static final int MAGIC_AT = 16;
    static final int CHECKSUM_AT = 17;
    static final int ATTRIBUTES_AT = 21;
    static final int LAST_OFFSET_DELTA_AT = 23;
    static final int BASE_TIMESTAMP_AT = 27;
    static final int MAX_TIMESTAMP_AT = 35;
    static final int PRODUCER_ID_AT = 43;
    static final int PRODUCER_EPOCH_AT = 51;
    static final int BASE_SEQUENCE_AT = 53;
    static final int RECORD_COUNT_AT = 57;

    static final byte MAGIC = 2;
    static final int COMPRESSION_BITS = 0x07;
    static final int APPEND_TIME_BIT = 0x08;
    static final int TRANSACTIONAL_BIT = 0x10;
    static final int CONTROL_BIT = 0x20;

    /** The base sequence that tells a loss from any other batch with no records. */
    static final int LOSS_SEQUENCE = -2;

    private final ByteBuffer bytes;

    RecordBatch(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    /**
     * The size of the batch whose header starts at the index, or -1 if no batch can have that header. The buffer must
     * hold {@link #HEADER_BYTES} from there.
     */
    public static int sizeAt(ByteBuffer buffer, int index) {
        long size = (long) buffer.getInt(index + LENGTH_AT) + LEADER_EPOCH_AT;
        boolean plausible =
                buffer.get(index + MAGIC_AT) == MAGIC && size >= HEADER_BYTES && size <= Limits.MAX_NODE_MESSAGE_BYTES;
        return plausible ? (int) size : -1;
    }

    /**
     * Views the batch that starts at the index. Checks its framing, and not its checksum.
     *
     * @throws RefusedException if no whole batch starts there
     */
    public static RecordBatch at(ByteBuffer buffer, int index) {
        int available = buffer.limit() - index;
        int size = available < HEADER_BYTES ? -1 : sizeAt(buffer, index);
        if (size < 0 || size > available) {
            throw new RefusedException(Refusal.of(
                    ErrorCode.CORRUPT_BATCH,
                    "These %d bytes are not a whole record batch of format version 2. Check what encodes them.",
                    available));
        }
        return new RecordBatch(buffer.slice(index, size));
    }

    /** Views each batch between the buffer's position and its limit, as {@link #at} does. */
    public static List<RecordBatch> split(ByteBuffer buffer) {
        List<RecordBatch> batches = new ArrayList<>();
        for (int index = buffer.position(); index < buffer.limit(); ) {
            RecordBatch batch = at(buffer, index);
            batches.add(batch);
            index += batch.sizeBytes();
        }
        return batches;
    }

    /** The same for a message's bytes, which must not change: none of these batches may be stamped. */
    public static List<RecordBatch> split(ByteString bytes) {
        return split(Unwrapping.viewOf(bytes));
    }

    /** Whether the buffer's first bytes are the header of a batch in this codec. Nothing else is checked. */
    public static boolean startsWithCodec(ByteBuffer buffer, Compression codec) {
        return buffer.remaining() >= HEADER_BYTES
                && (buffer.getShort(buffer.position() + ATTRIBUTES_AT) & COMPRESSION_BITS) == codec.id();
    }

    /** Whether the buffer's first bytes are a message in one of the two formats that came before batches. */
    public static boolean startsWithOlderFormat(ByteBuffer buffer) {
        return buffer.remaining() > MAGIC_AT && Byte.toUnsignedInt(buffer.get(buffer.position() + MAGIC_AT)) < MAGIC;
    }

    /** The sequence number that comes this many records later. Sequences wrap to 0 after the largest int. */
    public static int sequenceAfter(int sequence, int records) {
        return (sequence + records) & Integer.MAX_VALUE;
    }

    /** Gives the batch its place in a log. The checksum covers neither field. */
    public void stamp(long baseOffset, int leaderEpoch) {
        bytes.putLong(BASE_OFFSET_AT, baseOffset).putInt(LEADER_EPOCH_AT, leaderEpoch);
    }

    /** A copy that belongs to this producer. The original stays as it is, since a link may still be reading it. */
    public RecordBatch withProducer(long producerId, short producerEpoch, int baseSequence) {
        ByteBuffer copy = ByteBuffer.allocate(sizeBytes()).put(bytes()).flip();
        copy.putLong(PRODUCER_ID_AT, producerId)
                .putShort(PRODUCER_EPOCH_AT, producerEpoch)
                .putInt(BASE_SEQUENCE_AT, baseSequence);
        return new RecordBatch(copy.putInt(CHECKSUM_AT, checksumOf(copy)));
    }

    /** A copy whose records are in another codec. Requires a valid batch. */
    public RecordBatch recompressed(Compression codec, OptionalInt level) {
        ByteBuffer records = inflated();
        ByteBuffer plain = ByteBuffer.allocate(HEADER_BYTES + records.remaining())
                .put(bytes.slice(0, HEADER_BYTES))
                .put(records);
        ByteBuffer copy = codec.compress(plain.flip(), HEADER_BYTES, level);
        copy.putInt(LENGTH_AT, copy.limit() - LEADER_EPOCH_AT)
                .putShort(ATTRIBUTES_AT, (short) ((attributes() & ~COMPRESSION_BITS) | codec.id()));
        return new RecordBatch(copy.putInt(CHECKSUM_AT, checksumOf(copy)));
    }

    /** Makes the batch part of its producer's transaction. */
    public void stampTransactional() {
        addAttributes(TRANSACTIONAL_BIT);
    }

    /** Gives every record this timestamp, in place of its producer's. */
    public void stampAppendTime(long wallClockMillis) {
        bytes.putLong(MAX_TIMESTAMP_AT, wallClockMillis);
        addAttributes(APPEND_TIME_BIT);
    }

    /** Whether its records have the leader's time, and not their producer's. */
    public boolean hasAppendTime() {
        return (attributes() & APPEND_TIME_BIT) != 0;
    }

    public int sizeBytes() {
        return bytes.limit();
    }

    public long baseOffset() {
        return bytes.getLong(BASE_OFFSET_AT);
    }

    /** How many offsets, and sequence numbers, the batch takes. */
    public int offsetCount() {
        return bytes.getInt(LAST_OFFSET_DELTA_AT) + 1;
    }

    public long endOffset() {
        return baseOffset() + offsetCount();
    }

    public int leaderEpoch() {
        return bytes.getInt(LEADER_EPOCH_AT);
    }

    public long maxTimestampMillis() {
        return bytes.getLong(MAX_TIMESTAMP_AT);
    }

    public boolean hasProducer() {
        return producerId() != NO_PRODUCER_ID;
    }

    public long producerId() {
        return bytes.getLong(PRODUCER_ID_AT);
    }

    public short producerEpoch() {
        return bytes.getShort(PRODUCER_EPOCH_AT);
    }

    public int baseSequence() {
        return bytes.getInt(BASE_SEQUENCE_AT);
    }

    public int recordCount() {
        return bytes.getInt(RECORD_COUNT_AT);
    }

    /** Whether it only holds the offsets of records that a salvage could not read. */
    public boolean isLoss() {
        return recordCount() == 0 && baseSequence() == LOSS_SEQUENCE;
    }

    /** Whether it only holds the offsets of batches that compaction has removed. */
    public boolean isGap() {
        return recordCount() == 0 && !isLoss();
    }

    /** Whether it holds a transaction's records. */
    public boolean isTransactional() {
        return (attributes() & (TRANSACTIONAL_BIT | CONTROL_BIT)) == TRANSACTIONAL_BIT;
    }

    /** Whether it ends a transaction. {@link Marker#in} reads it. */
    public boolean isMarker() {
        return (attributes() & CONTROL_BIT) != 0;
    }

    /** The latest timestamp that a search by time can find in it. A marker is no record, so it has none. */
    public long searchTimestampMillis() {
        return isMarker() ? Long.MIN_VALUE : maxTimestampMillis();
    }

    /** A gap that holds the same offsets. */
    public RecordBatch asGap() {
        return EmptyBatches.gap(baseOffset(), endOffset(), leaderEpoch());
    }

    /** The batch itself, unless it is a gap that starts before the offset: then the rest of that gap. */
    public RecordBatch from(long offset) {
        return isGap() && baseOffset() < offset ? EmptyBatches.gap(offset, endOffset(), leaderEpoch()) : this;
    }

    public Compression compression() {
        return Compression.ofId(attributes() & COMPRESSION_BITS);
    }

    public boolean checksumMatches() {
        return bytes.getInt(CHECKSUM_AT) == checksumOf(bytes);
    }

    /** The batch's bytes, with a position and limit of the caller's own. Do not write to them. */
    public ByteBuffer bytes() {
        return bytes.duplicate();
    }

    /** The batch's bytes for a message, not copied. */
    public ByteString toByteString() {
        return UnsafeByteOperations.unsafeWrap(bytes());
    }

    /**
     * Decompresses the records, to be read one by one.
     *
     * @throws RefusedException if they cannot be decompressed, or take more than {@link Limits#MAX_INFLATED_BYTES}
     */
    public RecordCursor records() {
        return new RecordCursor(
                inflated(),
                recordCount(),
                baseOffset(),
                hasAppendTime() ? maxTimestampMillis() : bytes.getLong(BASE_TIMESTAMP_AT),
                hasAppendTime());
    }

    int attributes() {
        return bytes.getShort(ATTRIBUTES_AT);
    }

    void stampMaxTimestamp(long timestampMillis) {
        bytes.putLong(MAX_TIMESTAMP_AT, timestampMillis);
        bytes.putInt(CHECKSUM_AT, checksumOf(bytes));
    }

    void addAttributes(int bits) {
        bytes.putShort(ATTRIBUTES_AT, (short) (attributes() | bits));
        bytes.putInt(CHECKSUM_AT, checksumOf(bytes));
    }

    private ByteBuffer inflated() {
        return compression().decompress(bytes.slice(HEADER_BYTES, sizeBytes() - HEADER_BYTES));
    }

    static int checksumOf(ByteBuffer batch) {
        CRC32C checksum = new CRC32C();
        checksum.update(batch.slice(ATTRIBUTES_AT, batch.limit() - ATTRIBUTES_AT));
        return (int) checksum.getValue();
    }

    @Override
    public String toString() {
        return "batch [%d, %d) of epoch %d".formatted(baseOffset(), endOffset(), leaderEpoch());
    }
}
