package io.keelson.kafka.protocol;

import io.keelson.broker.Lookup;
import io.keelson.broker.access.VisibleTopics;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.TopicId;
import io.keelson.quorum.ClusterView;
import io.keelson.quorum.image.Topic;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Looks up Kafka's names for topics, partitions and brokers in one view of the cluster. */
public record Directory(int nodeId, ClusterView view, VisibleTopics topics) {
    /** A node as Kafka's clients know it. */
    public record Endpoint(
            int id, String host, int port, @Nullable String rack) {}

    public static Uuid uuidOf(TopicId id) {
        return new Uuid(id.high(), id.low());
    }

    public static TopicId idOf(Uuid uuid) {
        return new TopicId(uuid.getMostSignificantBits(), uuid.getLeastSignificantBits());
    }

    /** False until the node has caught up since it started. What it has from its disk can be of any age. */
    public boolean isCurrent() {
        return view.nodeEpoch().isPresent();
    }

    public Optional<Topic> topic(String name) {
        return topics.named(name);
    }

    public Optional<Topic> topic(TopicId id) {
        return topics.withId(id);
    }

    /** The error for a topic, or a partition of it, that was not found. */
    public KafkaError whyUnknown(String topic) {
        return topics.objectionTo(topic).isPresent()
                ? KafkaError.TOPIC_AUTHORIZATION_FAILED
                : KafkaError.UNKNOWN_TOPIC_OR_PARTITION;
    }

    public KafkaError whyUnknown(TopicId id) {
        return topics.hides(id) ? KafkaError.TOPIC_AUTHORIZATION_FAILED : KafkaError.UNKNOWN_TOPIC_ID;
    }

    /** Why a topic was not found, after a look for it. */
    public Refusal whyAbsent(String topic, Lookup lookup) {
        return topics.objectionTo(topic).orElseGet(() -> lookup.whyAbsent(topic));
    }

    public Optional<PartitionId> partition(String topic, int index) {
        return topic(topic)
                .filter(known -> known.partition(index).isPresent())
                .map(known -> new PartitionId(known.id(), index));
    }

    /** The storage nodes that are up and serve Kafka's clients. */
    public List<Endpoint> brokers() {
        return view.image().nodes().keySet().stream()
                .map(this::broker)
                .flatMap(Optional::stream)
                .toList();
    }

    public Optional<Endpoint> broker(int id) {
        return view.image()
                .node(id)
                .filter(node -> node.isStorage() && !node.fenced())
                .flatMap(node -> node.kafkaAddress()
                        .map(address -> new Endpoint(
                                id, address.host(), address.port(), node.rack().orElse(null))));
    }

    /** Where a client is to send changes, or -1. Any broker forwards them, so it is this one if it can be. */
    public int controllerId() {
        return broker(nodeId)
                .or(() -> brokers().stream().findFirst())
                .map(Endpoint::id)
                .orElse(-1);
    }
}
