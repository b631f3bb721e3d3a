package io.keelson.broker;

import io.keelson.batch.BatchValidator;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordCursor;
import io.keelson.loop.Loop;
import io.keelson.model.InternalTopic;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.settings.CleanupPolicy;
import io.keelson.settings.Settings;
import io.keelson.settings.TimestampType;
import io.keelson.settings.TopicCompression;
import io.keelson.settings.TopicSettings;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.OptionalInt;

/** What a topic's settings make of a producer's batch before it is appended. */
final class Intake {
    /** What a producer gives a record that has no time. */
    private static final long NO_TIMESTAMP = -1;

    private final Settings topic;
    private final Optional<InternalTopic> internal;
    private final int maxMessageBytes;
    private final boolean requiresKeys;
    private final TimestampType timestamps;
    private final long maxBeforeMillis;
    private final long maxAfterMillis;
    private final TopicCompression compression;

    Intake(String name, Settings topic) {
        this.topic = topic;
        internal = InternalTopic.named(name);
        maxMessageBytes = topic.get(TopicSettings.MAX_MESSAGE_BYTES);
        requiresKeys = topic.get(TopicSettings.COMPACTION_REQUIRE_KEY)
                && topic.get(TopicSettings.CLEANUP_POLICY).contains(CleanupPolicy.COMPACT);
        timestamps = topic.get(TopicSettings.MESSAGE_TIMESTAMP_TYPE);
        maxBeforeMillis = topic.get(TopicSettings.MESSAGE_TIMESTAMP_BEFORE_MAX_MS);
        maxAfterMillis = topic.get(TopicSettings.MESSAGE_TIMESTAMP_AFTER_MAX_MS);
        compression = topic.get(TopicSettings.COMPRESSION_TYPE);
    }

    Settings settings() {
        return topic;
    }

    IntakeQueue.Cost costOf(ByteBuffer bytes) {
        if (compression != TopicCompression.PRODUCER
                && !RecordBatch.startsWithCodec(bytes, compression.codecFor(Compression.NONE))) {
            return IntakeQueue.Cost.MAY_GROW;
        }
        return RecordBatch.startsWithCodec(bytes, Compression.NONE)
                ? IntakeQueue.Cost.PLAIN
                : IntakeQueue.Cost.INFLATES;
    }

    /** @throws RefusedException if the bytes are not a batch that the topic takes */
    RecordBatch take(ByteBuffer bytes, Loop loop) {
        if (internal.isPresent()) {
            throw new RefusedException(internal.get().refusalTo("written to"));
        }
        RecordBatch batch = inTopicsCodec(BatchValidator.validate(bytes, maxMessageBytes, requiresKeys));
        if (timestamps == TimestampType.LOG_APPEND_TIME) {
            batch.stampAppendTime(loop.wallClockMillis());
        } else if (maxBeforeMillis != Long.MAX_VALUE || maxAfterMillis != Long.MAX_VALUE) {
            requireTimely(batch, loop.wallClockMillis());
        }
        return batch;
    }

    private RecordBatch inTopicsCodec(RecordBatch batch) {
        Compression codec = compression.codecFor(batch.compression());
        if (codec == batch.compression()) {
            return batch;
        }
        RecordBatch stored = batch.recompressed(codec, levelOf(codec));
        if (stored.sizeBytes() > maxMessageBytes) {
            throw new RefusedException(BatchValidator.tooLarge(stored.sizeBytes(), maxMessageBytes));
        }
        return stored;
    }

    private OptionalInt levelOf(Compression codec) {
        return switch (codec) {
            case NONE, SNAPPY -> OptionalInt.empty();
            case GZIP -> OptionalInt.of(topic.get(TopicSettings.COMPRESSION_GZIP_LEVEL));
            case LZ4 -> OptionalInt.of(topic.get(TopicSettings.COMPRESSION_LZ4_LEVEL));
            case ZSTD -> OptionalInt.of(topic.get(TopicSettings.COMPRESSION_ZSTD_LEVEL));
        };
    }

    private void requireTimely(RecordBatch batch, long nowMillis) {
        for (RecordCursor record = batch.records(); record.advance(); ) {
            long millis = record.timestampMillis();
            boolean isEarly = millis < nowMillis - maxBeforeMillis && millis != NO_TIMESTAMP;
            if (isEarly || (millis > nowMillis && millis - nowMillis > maxAfterMillis)) {
                throw new RefusedException(Refusal.of(
                        ErrorCode.INVALID_TIMESTAMP,
                        "A record has the timestamp %d, and the leader's clock says %d. Check the producer's clock, or"
                                + " raise the topic's %s.",
                        millis,
                        nowMillis,
                        isEarly
                                ? TopicSettings.MESSAGE_TIMESTAMP_BEFORE_MAX_MS
                                : TopicSettings.MESSAGE_TIMESTAMP_AFTER_MAX_MS));
            }
        }
    }
}
