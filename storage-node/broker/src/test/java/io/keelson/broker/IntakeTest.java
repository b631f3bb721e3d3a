package io.keelson.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.batch.Batches;
import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordCursor;
import io.keelson.loop.ManualLoop;
import io.keelson.settings.TopicSettings;
import java.util.Map;
import org.junit.jupiter.api.Test;

class IntakeTest {
    private final ManualLoop loop = new ManualLoop();

    @Test
    void onlyLogAppendTimeReplacesTheProducersTimestamps() {
        loop.advance(500);
        assertThat(take(Map.of()).maxTimestampMillis()).isEqualTo(Batches.TIMESTAMP_MILLIS);

        RecordBatch stamped = take(Map.of("message.timestamp.type", "LogAppendTime"));
        RecordCursor record = stamped.records();
        assertThat(record.advance()).isTrue();
        assertThat(record.timestampMillis()).isEqualTo(loop.wallClockMillis());
        assertThat(stamped.checksumMatches()).isTrue();
    }

    @Test
    void aRecordWithNoKeyIsRefusedOnlyByACompactedTopicThatRequiresKeys() {
        assertThat(take(Map.of("cleanup.policy", "compact")).recordCount()).isOne();
        assertThat(take(Map.of("compaction.require.key", "true")).recordCount()).isOne();
        assertThatThrownBy(() -> take(Map.of("cleanup.policy", "compact,delete", "compaction.require.key", "true")))
                .hasMessageContaining("Give every record a key");
    }

    private RecordBatch take(Map<String, String> topicSettings) {
        return new Intake("orders", TopicSettings.CATALOG.parse(topicSettings))
                .take(Batches.of("keyless").bytes(), loop);
    }
}
