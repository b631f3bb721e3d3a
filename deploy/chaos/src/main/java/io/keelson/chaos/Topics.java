package io.keelson.chaos;

import io.keelson.client.NewTopic;
import io.keelson.settings.TopicSettings;
import java.util.List;

/** The topics of a run: one that keeps everything, and one for each way of cleaning up. */
final class Topics {
    private static final int REPLICAS = 3;

    static final List<NewTopic> ALL = List.of(
            topic("kept", 2),
            compacting(cleaned("compacted", 2, "compact")),
            cleaned("expiring", 1, "delete").withSetting(TopicSettings.RETENTION_MS.name(), "1500"),
            compacting(cleaned("bounded", 1, "compact,delete"))
                    .withSetting(TopicSettings.RETENTION_BYTES.name(), "131072"));

    private Topics() {}

    static List<String> names() {
        return ALL.stream().map(NewTopic::name).toList();
    }

    private static NewTopic topic(String name, int partitions) {
        return NewTopic.named(name).withPartitions(partitions).withReplicationFactor(REPLICAS);
    }

    private static NewTopic cleaned(String name, int partitions, String policy) {
        return topic(name, partitions)
                .withSetting(TopicSettings.CLEANUP_POLICY.name(), policy)
                .withSetting(TopicSettings.SEGMENT_BYTES.name(), "32768");
    }

    private static NewTopic compacting(NewTopic topic) {
        return topic.withSetting(TopicSettings.MIN_CLEANABLE_DIRTY_RATIO.name(), "0.1")
                .withSetting(TopicSettings.DELETE_RETENTION_MS.name(), "500");
    }
}
