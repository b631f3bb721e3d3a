package io.keelson.client.group;

import io.keelson.client.GroupMetadata;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.TopicPartition;
import io.keelson.client.session.Reply;
import io.keelson.model.TopicId;
import java.util.Map;

/**
 * Offsets on their way to the coordinator.
 *
 * @param topicIds those of a member's partitions; empty for a consumer that assigns its own
 */
record Commit(
        GroupMetadata committer,
        Map<TopicPartition, OffsetAndMetadata> offsets,
        Map<String, TopicId> topicIds,
        Reply<Map<TopicPartition, OffsetAndMetadata>> reply) {}
