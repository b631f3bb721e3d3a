package io.keelson.broker;

import io.keelson.batch.BatchValidator;
import io.keelson.batch.RecordBatch;
import io.keelson.loop.Loop;
import io.keelson.model.InternalTopic;
import io.keelson.model.RefusedException;
import io.keelson.settings.CleanupPolicy;
import io.keelson.settings.Settings;
import io.keelson.settings.TimestampType;
import io.keelson.settings.TopicSettings;
import java.nio.ByteBuffer;
import java.util.Optional;

/** What a topic's settings make of a producer's batch before it is appended. */
record Intake(int maxMessageBytes, boolean requiresKeys, TimestampType timestamps, Optional<InternalTopic> internal) {
    static Intake of(String name, Settings topic) {
        return new Intake(
                topic.get(TopicSettings.MAX_MESSAGE_BYTES),
                topic.get(TopicSettings.COMPACTION_REQUIRE_KEY)
                        && topic.get(TopicSettings.CLEANUP_POLICY).contains(CleanupPolicy.COMPACT),
                topic.get(TopicSettings.MESSAGE_TIMESTAMP_TYPE),
                InternalTopic.named(name));
    }

    /** @throws RefusedException if the bytes are not a batch that the topic takes */
    RecordBatch take(ByteBuffer bytes, Loop loop) {
        if (internal.isPresent()) {
            throw new RefusedException(internal.get().refusalTo("written to"));
        }
        RecordBatch batch = BatchValidator.validate(bytes, maxMessageBytes, requiresKeys);
        if (timestamps == TimestampType.LOG_APPEND_TIME) {
            batch.stampAppendTime(loop.wallClockMillis());
        }
        return batch;
    }
}
