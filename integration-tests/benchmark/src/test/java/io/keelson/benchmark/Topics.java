package io.keelson.benchmark;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/**
 * Administers either system, through Kafka's admin client. Every topic has three replicas, of which a write needs two.
 */
final class Topics implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final Nodes nodes;
    private final Admin admin;
    private int created;

    Topics(Nodes nodes) {
        this.nodes = nodes;
        admin = Admin.create(Map.of(
                "bootstrap.servers",
                nodes.kafkaBootstrap(),
                "reconnect.backoff.max.ms",
                "100",
                "retry.backoff.max.ms",
                "100"));
    }

    ConditionFactory await(String what) {
        return Awaitility.await(what)
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .pollInSameThread()
                .failFast("a node died", () -> !nodes.areAlive())
                .ignoreExceptionsInstanceOf(CompletionException.class);
    }

    void awaitNodes() {
        await("all nodes are up")
                .until(() -> join(admin.describeCluster().nodes()).size() == Nodes.IDS.size());
    }

    /** Returns its name, once every partition is served. */
    String create(int partitions, Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(settings);
        all.put("min.insync.replicas", "2");
        String name = "measured-" + ++created;
        // After a thaw, Kafka may take a while to see that all its nodes are there.
        await("room for " + name).until(() -> {
            join(admin.createTopics(List.of(new NewTopic(name, partitions, (short) 3).configs(all)))
                    .all());
            return true;
        });
        awaitSettled(name);
        return name;
    }

    /** Waits until each partition is fully in sync, and served by its preferred leader. */
    void awaitSettled(String topic) {
        await(topic + " is in sync").pollInterval(Duration.ofMillis(200)).until(() -> {
            List<TopicPartitionInfo> partitions = describe(topic);
            if (partitions.stream()
                    .anyMatch(each -> each.isr().size() < each.replicas().size())) {
                return false;
            }
            Set<TopicPartition> misled = partitions.stream()
                    .filter(each -> !each.replicas().get(0).equals(each.leader()))
                    .map(each -> new TopicPartition(topic, each.partition()))
                    .collect(Collectors.toSet());
            if (!misled.isEmpty()) {
                join(admin.electLeaders(ElectionType.PREFERRED, misled).partitions());
            }
            leaderEpochs(topic); // Fails until every leader answers.
            return misled.isEmpty();
        });
    }

    /** Their sum, which rises with any change of leader. */
    long leaderEpochs(String topic) {
        Map<TopicPartition, OffsetSpec> ends = describe(topic).stream()
                .collect(Collectors.toMap(
                        each -> new TopicPartition(topic, each.partition()), each -> OffsetSpec.latest()));
        return join(admin.listOffsets(ends).all()).values().stream()
                .mapToLong(end -> end.leaderEpoch().orElse(0))
                .sum();
    }

    /** It rises with any change of controller. */
    long quorumTerm() {
        return join(admin.describeMetadataQuorum().quorumInfo()).leaderEpoch();
    }

    void set(String topic, String name, String value) {
        AlterConfigOp change = new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET);
        join(admin.incrementalAlterConfigs(
                        Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), List.of(change)))
                .all());
    }

    /** Of its largest replica. */
    long sizeBytes(String topic) {
        return join(admin.describeLogDirs(Nodes.IDS).allDescriptions()).values().stream()
                .flatMap(folders -> folders.values().stream())
                .flatMap(folder -> folder.replicaInfos().entrySet().stream())
                .filter(replica -> replica.getKey().topic().equals(topic))
                .mapToLong(replica -> replica.getValue().size())
                .max()
                .orElseThrow();
    }

    void delete(String topic) {
        join(admin.deleteTopics(List.of(topic)).all());
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    private List<TopicPartitionInfo> describe(String topic) {
        return join(admin.describeTopics(List.of(topic)).allTopicNames())
                .get(topic)
                .partitions();
    }

    private static <T> T join(KafkaFuture<T> result) {
        return result.toCompletionStage().toCompletableFuture().join();
    }
}
