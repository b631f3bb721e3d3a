package io.keelson.compatibility;

import static io.keelson.cluster.Sandbox.await;
import static io.keelson.compatibility.Clients.join;
import static io.keelson.compatibility.Clients.numbered;
import static io.keelson.compatibility.Clients.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.apache.kafka.clients.admin.ConsumerGroupListing;
import org.apache.kafka.clients.admin.DeletedRecords;
import org.apache.kafka.clients.admin.DescribeClusterResult;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.QuorumInfo;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Kafka's admin client. A change reaches the other nodes a moment after it is confirmed, as it does in Kafka. */
@SuppressWarnings("removal") // Release 3.9 lacks what replaces the older calls for groups.
class ClientAdminTest {
    @RegisterExtension
    static final Testbed KEELSON = new Testbed();

    private final Clients clients = KEELSON.clients();
    private final Admin admin = clients.admin();

    @Test
    void describesTheClusterAndItsQuorum() {
        DescribeClusterResult cluster = admin.describeCluster();
        QuorumInfo quorum = join(admin.describeMetadataQuorum().quorumInfo());

        assertThat(join(cluster.nodes()).stream().map(node -> node.host() + ":" + node.port()))
                .containsExactlyInAnyOrder(KEELSON.bootstrap().split(","));
        assertThat(join(cluster.clusterId())).isNotBlank();
        assertThat(join(cluster.controller()).id()).isIn(Brokers.IDS);
        assertThat(quorum.leaderId())
                .isEqualTo(
                        KEELSON.cluster().admin().describeCluster().controller().orElseThrow());
        assertThat(quorum.voters())
                .extracting(QuorumInfo.ReplicaState::replicaId)
                .containsExactlyInAnyOrderElementsOf(Brokers.IDS);
    }

    @Test
    void aTopicIsCreatedGrownDeletedAndCreatedAfresh() {
        clients.write(clients.createTopic("lifecycle", 2), List.of("in the first life"));
        join(admin.createPartitions(Map.of("lifecycle", NewPartitions.increaseTo(5)))
                .all());
        await("five partitions")
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(describe("lifecycle").partitions())
                        .hasSize(5)
                        .allMatch(partition -> partition.isr().size() == 3
                                && partition.replicas().contains(partition.leader())));
        Uuid firstId =
                join(admin.listTopics().namesToListings()).get("lifecycle").topicId();

        join(admin.deleteTopics(List.of("lifecycle")).all());
        await("it is gone").until(() -> !join(admin.listTopics().names()).contains("lifecycle"));
        List<TopicPartition> again = clients.createTopic("lifecycle", 1);
        clients.write(again, List.of("in the second life"));

        assertThat(clients.values(again)).containsExactly("in the second life");
        assertThat(describe("lifecycle").topicId()).isNotIn(firstId, Uuid.ZERO_UUID);
    }

    @Test
    void mistakesComeBackAsKafkasOwnExceptions() {
        clients.createTopic("taken", 1);

        assertThatThrownBy(() -> clients.createTopic("taken", 1)).hasCauseInstanceOf(TopicExistsException.class);
        assertThatThrownBy(() -> clients.createTopic("a b", 1)).hasCauseInstanceOf(InvalidTopicException.class);
        assertThatThrownBy(() -> clients.createTopic("wrong", 1, "retention.ms=soon"))
                .hasCauseInstanceOf(InvalidConfigurationException.class);
        assertThatThrownBy(() -> join(admin.createTopics(List.of(new NewTopic("wide", 1, (short) 4)))
                        .all()))
                .hasCauseInstanceOf(InvalidReplicationFactorException.class);
        assertThatThrownBy(() -> describe("absent")).hasCauseInstanceOf(UnknownTopicOrPartitionException.class);
        assertThatThrownBy(
                        () -> join(admin.deleteConsumerGroups(List.of("absent")).all()))
                .hasCauseInstanceOf(GroupIdNotFoundException.class);
    }

    @Test
    void settingsAreSetAppendedToAndDeleted() {
        clients.createTopic("configured", 1, "retention.ms=5000000", "segment.bytes=2000000");
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, "configured");

        join(admin.incrementalAlterConfigs(Map.of(
                        topic,
                        List.of(
                                new AlterConfigOp(new ConfigEntry("retention.ms", "-1"), OpType.SET),
                                new AlterConfigOp(new ConfigEntry("cleanup.policy", "compact"), OpType.APPEND),
                                new AlterConfigOp(new ConfigEntry("segment.bytes", null), OpType.DELETE))))
                .all());

        await("the new settings").ignoreExceptions().untilAsserted(() -> {
            Config config = join(admin.describeConfigs(List.of(topic)).all()).get(topic);
            assertThat(config.entries())
                    .filteredOn(setting -> setting.source() == ConfigSource.DYNAMIC_TOPIC_CONFIG)
                    .extracting(
                            ConfigEntry::name, setting -> Set.of(setting.value().split(",")))
                    .containsExactlyInAnyOrder(
                            tuple("retention.ms", Set.of("-1")), tuple("cleanup.policy", Set.of("compact", "delete")));
            assertThat(config.get("segment.bytes"))
                    .extracting(ConfigEntry::value, ConfigEntry::source)
                    .containsExactly("1073741824", ConfigSource.DEFAULT_CONFIG);
        });
    }

    @Test
    void recordsAreDeletedAndOffsetsListed() {
        List<TopicPartition> topic = clients.createTopic("trimmed", 1);
        TopicPartition partition = topic.get(0);
        clients.writeRecords(LongStream.of(10, 20, 30, 90, 50)
                .mapToObj(time -> new ProducerRecord<>("trimmed", 0, time, "key", "at " + time))
                .toList());

        DeletedRecords deleted = join(admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(2)))
                .lowWatermarks()
                .get(partition));

        assertThat(deleted.lowWatermark()).isEqualTo(2);
        assertThat(clients.values(topic)).containsExactly("at 30", "at 90", "at 50");
        assertThat(Stream.of(OffsetSpec.earliest(), OffsetSpec.maxTimestamp(), OffsetSpec.latest())
                        .map(which -> clients.offsets(topic, which).get(partition)))
                .containsExactly(2L, 3L, 5L);
    }

    @Test
    void aGroupsOffsetsAreMovedAndDeletedOnlyWhileItIsEmpty() {
        List<TopicPartition> topic = clients.createTopic("managed", 2);
        clients.write(topic, numbered("record", 0, 10));
        Map<TopicPartition, OffsetAndMetadata> rewind = Map.of(topic.get(0), new OffsetAndMetadata(1));
        try (Consumer<String, String> consumer = GroupMode.EAGER.consumer(clients, "managed")) {
            consumer.subscribe(List.of("managed"));
            take(consumer, 10);

            assertThatThrownBy(() -> join(
                            admin.alterConsumerGroupOffsets("managed", rewind).all()))
                    .hasCauseInstanceOf(UnknownMemberIdException.class);
            assertThatThrownBy(() ->
                            join(admin.deleteConsumerGroups(List.of("managed")).all()))
                    .hasCauseInstanceOf(GroupNotEmptyException.class);
        }

        join(admin.alterConsumerGroupOffsets("managed", rewind).all());
        join(admin.deleteConsumerGroupOffsets("managed", Set.of(topic.get(1))).all());
        assertThat(clients.committedOffsets("managed")).containsExactly(entry(topic.get(0), 1L));
        assertThat(groups()).contains("managed");

        join(admin.deleteConsumerGroups(List.of("managed")).all());
        assertThat(groups()).doesNotContain("managed");
        assertThat(clients.committedOffsets("managed")).isEmpty();
    }

    private TopicDescription describe(String topic) {
        return join(admin.describeTopics(List.of(topic)).allTopicNames()).get(topic);
    }

    private List<String> groups() {
        return join(admin.listConsumerGroups().all()).stream()
                .map(ConsumerGroupListing::groupId)
                .toList();
    }
}
