package io.keelson.batch;

import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ErrorCode;
import java.nio.ByteBuffer;

/** The one check of a client's batch. From here on its bytes are opaque, and only the checksum is looked at again. */
public final class BatchValidator {
    private BatchValidator() {}

    /**
     * Views the buffer as one valid batch from a producer. The caller must own it, since it may be corrected.
     *
     * @throws RefusedException if it is anything else
     */
    public static RecordBatch validate(ByteBuffer bytes, int maxMessageBytes, boolean requiresKeys) {
        if (bytes.remaining() > maxMessageBytes) {
            throw new RefusedException(tooLarge(bytes.remaining(), maxMessageBytes));
        }
        RecordBatch batch = RecordBatch.at(bytes, bytes.position());
        if (!batch.checksumMatches()) {
            throw new RefusedException(Refusal.of(
                    ErrorCode.CORRUPT_BATCH,
                    "The batch does not match its checksum. Check what encodes it, and the sender's memory"
                            + " and network."));
        }
        require(batch.sizeBytes() == bytes.remaining(), "bytes follow it, and a write holds exactly one batch");
        checkHeader(batch);
        checkRecords(batch, requiresKeys);
        return batch;
    }

    public static Refusal tooLarge(long sizeBytes, int maxMessageBytes) {
        return Refusal.of(
                ErrorCode.BATCH_TOO_LARGE,
                "The batch has %d bytes, and the topic's max.message.bytes is %d. Send smaller records,"
                        + " lower batch.size," + " or raise that setting (at most %d).",
                sizeBytes,
                maxMessageBytes,
                Limits.MAX_BATCH_BYTES);
    }

    private static void checkHeader(RecordBatch batch) {
        int attributes = batch.attributes();
        require((attributes & RecordBatch.CONTROL_BIT) == 0, "only a node may write a control batch");
        require(!batch.isTransactional() || batch.hasProducer(), "it is part of a transaction, and has no producer id");
        require(
                (attributes & ~(RecordBatch.COMPRESSION_BITS | RecordBatch.TRANSACTIONAL_BIT)) == 0,
                "it sets attributes that only a node may set");
        require(batch.recordCount() > 0, "it has no records");
        require(batch.recordCount() == batch.offsetCount(), "its record count and its last offset disagree");
        require(
                !batch.hasProducer()
                        || (batch.producerId() >= 0 && batch.producerEpoch() >= 0 && batch.baseSequence() >= 0),
                "its producer id, epoch or sequence is negative");
    }

    private static void checkRecords(RecordBatch batch, boolean requiresKeys) {
        long expectedOffset = batch.baseOffset();
        long maxTimestampMillis = Long.MIN_VALUE;
        for (RecordCursor record = batch.records(); record.advance(); expectedOffset++) {
            require(record.offset() == expectedOffset, "its records' offsets are not consecutive");
            if (requiresKeys && !record.hasKey()) {
                throw new RefusedException(new Refusal(
                        ErrorCode.INVALID_BATCH,
                        "A record has no key, and the topic has compaction.require.key. Give every record a key."));
            }
            maxTimestampMillis = Math.max(maxTimestampMillis, record.timestampMillis());
        }
        if (maxTimestampMillis != batch.maxTimestampMillis()) {
            // The time index trusts this field, and some of Kafka's clients leave it to the broker.
            batch.stampMaxTimestamp(maxTimestampMillis);
        }
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw RecordCursor.malformed(otherwise);
        }
    }
}
