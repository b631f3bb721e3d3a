package io.keelson.client.admin;

import io.keelson.client.KeelsonException;
import io.keelson.client.NotWrittenException;
import io.keelson.client.PartitionDescription;
import io.keelson.client.Reason;
import io.keelson.client.TopicDescription;
import io.keelson.client.TopicPartition;
import io.keelson.model.InternalTopic;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.model.UserText;
import io.keelson.proto.v1.PartitionRef;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Translates between the ids by which nodes know partitions and the names by which people do. */
public final class TopicNames {
    private final Map<TopicId, TopicDescription> byId = new LinkedHashMap<>();
    private final Map<String, TopicId> ids = new HashMap<>();

    public TopicNames(List<TopicDescription> topics) {
        for (TopicDescription topic : topics) {
            TopicId id = TopicId.parse(topic.id()).orElseThrow();
            byId.put(id, topic);
            ids.put(topic.name(), id);
        }
    }

    /** Empty if the topic has been deleted. */
    public Optional<TopicPartition> nameOf(PartitionRef partition) {
        return Optional.ofNullable(byId.get(TopicId.from(partition.getTopicId())))
                .map(topic -> new TopicPartition(topic.name(), partition.getPartition()));
    }

    /** Throws {@link NotWrittenException} if there is no such topic. */
    public PartitionRef refOf(TopicPartition partition) {
        TopicId id = ids.get(partition.topic());
        if (id == null) {
            throw new NotWrittenException(
                    Reason.UNKNOWN_TOPIC,
                    "There is no topic " + UserText.quote(partition.topic())
                            + ". Check the name with `keelson topic list`.");
        }
        return new PartitionId(id, partition.partition()).toProto();
    }

    /** Every partition that has a leader. */
    public Set<TopicPartition> led() {
        return byId.values().stream()
                .flatMap(topic -> topic.partitions().stream())
                .filter(partition -> partition.leader().isPresent())
                .map(PartitionDescription::topicPartition)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The partition that holds a group's state. Requires that some group has been used. */
    public TopicPartition coordinatorOf(String group) {
        TopicDescription topic = byId.get(ids.get(InternalTopic.GROUPS.topicName()));
        if (topic == null) {
            throw new KeelsonException(
                    Reason.NOT_AUTHORIZED,
                    "That takes the right to describe topic __groups. Ask an administrator for it.");
        }
        return new TopicPartition(
                topic.name(),
                InternalTopic.partitionOf(group, topic.partitions().size()));
    }
}
