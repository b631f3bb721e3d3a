package io.keelson.compatibility.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.compatibility.Brokers;
import io.keelson.compatibility.differential.Transcript.Difference;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopicConfig;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/**
 * Kafka or Keelson, as one {@link Scenario} sees it; the scenario cannot tell which. Each method that returns a
 * connection opens a new one, which is closed when the scenario ends. What these methods ask is not compared.
 */
final class Side implements AutoCloseable {
    private static final byte GROUP = 0;
    private static final byte TRANSACTION = 1;

    private final Brokers brokers;
    private final String scenario;
    private final Transcript transcript;
    private final Normalizer normalizer = new Normalizer();
    private final List<Connection> connections = new ArrayList<>();
    private int barrierCount;

    Side(Brokers brokers, String scenario, Transcript transcript) {
        this.brokers = brokers;
        this.scenario = scenario;
        this.transcript = transcript;
    }

    /** A name for a topic, a group or a transactional id that is the same on both sides, and this scenario's own. */
    String name(String word) {
        return "%s-%06x".formatted(word, scenario.hashCode() & 0xffffff);
    }

    /** Ids count from 1 to 3. */
    Connection node(int id) {
        Connection connection = new Connection(this, id, brokers.address(id));
        connections.add(connection);
        return connection;
    }

    Connection anyNode() {
        return node(1);
    }

    /** A node other than this connection's, such as one that does not lead or coordinate. */
    Connection otherThan(Connection connection) {
        return node(connection.node() % Brokers.IDS.size() + 1);
    }

    /**
     * Creates a topic of three replicas, waits until it can be used, and returns its {@link #name}.
     *
     * @param settings such as {@code "cleanup.policy=compact"}
     */
    String createTopic(String word, int partitions, String... settings) {
        CreatableTopic topic = new CreatableTopic()
                .setName(name(word))
                .setNumPartitions(partitions)
                .setReplicationFactor((short) 3);
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            topic.configs().add(new CreatableTopicConfig().setName(parts[0]).setValue(parts[1]));
        }
        CreateTopicsRequestData request = new CreateTopicsRequestData().setTimeoutMs(15_000);
        request.topics().add(topic);
        CreatableTopicResult result =
                anyNode().<CreateTopicsResponseData>ask(request, 7).topics().find(topic.name());
        assertThat(result.errorCode()).as("%s", result).isZero();
        normalizer.learnTopic(topic.name(), result.topicId().toString());
        awaitTopic(topic.name());
        return topic.name();
    }

    /** Waits until every node knows the topic, and the leader of each partition serves it. */
    void awaitTopic(String topic) {
        Brokers.IDS.forEach(id -> describe(node(id), topic));
        for (MetadataResponsePartition partition : describe(anyNode(), topic).partitions()) {
            ListOffsetsPartition end = new ListOffsetsPartition()
                    .setPartitionIndex(partition.partitionIndex())
                    .setTimestamp(-1);
            ListOffsetsRequestData request = new ListOffsetsRequestData()
                    .setReplicaId(-1)
                    .setTopics(List.of(new ListOffsetsTopic().setName(topic).setPartitions(List.of(end))));
            node(partition.leaderId())
                    .<ListOffsetsResponseData>askUntil(
                            request,
                            7,
                            reply -> reply.topics().get(0).partitions().get(0).errorCode() == 0);
        }
    }

    /** Waits until every node has applied the changes made so far to topics and settings. It creates a topic. */
    void settle() {
        createTopic("barrier" + ++barrierCount, 1);
    }

    Uuid topicId(String topic) {
        return describe(anyNode(), topic).topicId();
    }

    Connection leaderOf(String topic, int partition) {
        return node(describe(anyNode(), topic).partitions().stream()
                .filter(candidate -> candidate.partitionIndex() == partition)
                .findFirst()
                .orElseThrow()
                .leaderId());
    }

    /** Returns once the coordinator has loaded its groups. */
    Connection groupCoordinator(String group) {
        Connection coordinator = findCoordinator(GROUP, group);
        coordinator.<DescribeGroupsResponseData>askUntil(
                new DescribeGroupsRequestData().setGroups(List.of(group)),
                5,
                reply -> isCoordinating(reply.groups().get(0).errorCode()));
        return coordinator;
    }

    /** Returns once the coordinator has loaded its transactional ids. */
    Connection transactionCoordinator(String transactionalId) {
        Connection coordinator = findCoordinator(TRANSACTION, transactionalId);
        coordinator.<DescribeTransactionsResponseData>askUntil(
                new DescribeTransactionsRequestData().setTransactionalIds(List.of(transactionalId)),
                0,
                reply -> isCoordinating(reply.transactionStates().get(0).errorCode()));
        return coordinator;
    }

    /** Compares a reply that the scenario has trimmed, such as a listing without the entries of other scenarios. */
    void compare(String step, ApiMessage reply, int version) {
        String name = transcript.unusedName(step);
        transcript.add(name, normalizer.flatten(name, Decoding.tree(reply, version)));
    }

    /** Compares something that the scenario has worked out, such as whether a hint names the leader. */
    void compare(String step, Object value) {
        transcript.add(transcript.unusedName(step), Map.of("value", String.valueOf(value)));
    }

    /**
     * Declares a known difference in the step that was compared last. The scenario fails unless each of these fields
     * differs, and docs/kafka.md has the phrase.
     *
     * @param fields parts of paths, such as {@code errorCode}, {@code configs[segment.bytes]} or
     *     {@code topics[*].topicId}; or {@code *} for the whole reply
     */
    void differs(String phrase, String... fields) {
        assertThat(fields).as("the fields that differ").isNotEmpty();
        for (String field : fields) {
            transcript.last().differences().add(new Difference(phrase, field));
        }
    }

    /** Leaves fields out of the last step that two clusters of Kafka would not agree on either. */
    void ignore(String... fields) {
        for (String field : fields) {
            transcript.last().fields().keySet().removeIf(path -> Transcript.matches(field, path));
        }
    }

    @Override
    public void close() throws IOException {
        for (Connection connection : connections) {
            connection.close();
        }
    }

    private Connection findCoordinator(byte type, String key) {
        FindCoordinatorResponseData found = anyNode()
                .askUntil(
                        new FindCoordinatorRequestData().setKeyType(type).setKey(key),
                        3,
                        reply -> reply.errorCode() == 0);
        return node(found.nodeId());
    }

    private static boolean isCoordinating(short errorCode) {
        return errorCode != Errors.NOT_COORDINATOR.code() && errorCode != Errors.COORDINATOR_NOT_AVAILABLE.code();
    }

    private static MetadataResponseTopic describe(Connection node, String topic) {
        MetadataRequestData request = new MetadataRequestData()
                .setAllowAutoTopicCreation(false)
                .setTopics(List.of(new MetadataRequestTopic().setName(topic)));
        return node.<MetadataResponseData>askUntil(
                        request, 12, reply -> isLed(reply.topics().find(topic)))
                .topics()
                .find(topic);
    }

    private static boolean isLed(MetadataResponseTopic topic) {
        return topic.errorCode() == 0
                && topic.partitions().stream()
                        .allMatch(partition -> partition.leaderId() >= 0
                                && partition.isrNodes().containsAll(partition.replicaNodes()));
    }
}
