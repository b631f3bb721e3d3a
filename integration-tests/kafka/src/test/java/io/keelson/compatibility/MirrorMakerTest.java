package io.keelson.compatibility;

import static io.keelson.cluster.Sandbox.await;
import static io.keelson.compatibility.Clients.join;
import static io.keelson.compatibility.Clients.numbered;
import static io.keelson.compatibility.Clients.take;
import static io.keelson.compatibility.Clients.valuesOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keelson.cluster.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A migration with MirrorMaker 2: records, topic settings and a group's offsets go to a Keelson cluster. */
@Tag("long")
class MirrorMakerTest {
    private static final int TRIMMED = 10;

    @RegisterExtension
    static final Testbed KEELSON = new Testbed();

    private final Clients target = KEELSON.clients();

    @Test
    void fromKafka() throws IOException {
        ApacheKafka kafka = ApacheKafka.launch(KEELSON.sandbox(), Map.of()).awaitReady();
        try (Clients source = new Clients(kafka)) {
            migrate(source, "kafka");
        } finally {
            kafka.stop();
        }
    }

    @Test
    void fromAnotherKeelsonCluster() throws IOException {
        try (KeelsonBrokers other = KeelsonBrokers.start(KEELSON.sandbox(), Map.of());
                Clients source = new Clients(other)) {
            migrate(source, "other");
            other.assertAllWereServed();
        }
    }

    private void migrate(Clients source, String alias) throws IOException {
        String name = "orders-of-" + alias;
        List<TopicPartition> topic =
                source.createTopic(name, 2, "retention.ms=123456789", "compression.type=lz4", "flush.ms=1000");
        write(source, name, 0, 100);
        // The copies then have other offsets than the originals, so the group's offsets need translating.
        join(source.admin()
                .deleteRecords(topic.stream()
                        .collect(toMap(partition -> partition, any -> RecordsToDelete.beforeOffset(TRIMMED))))
                .all());
        assertThat(consumeAndCommit(source, name, 100 - 2 * TRIMMED)).hasSize(100 - 2 * TRIMMED);

        Run mirror = Programs.connect(
                KEELSON.sandbox(),
                "org.apache.kafka.connect.mirror.MirrorMaker",
                settings(source, alias, name),
                "--clusters",
                "keelson");
        try {
            await("the group's offsets on the target")
                    .failFast("MirrorMaker ended", () -> !mirror.isAlive())
                    .pollInterval(Duration.ofMillis(300))
                    .untilAsserted(() -> assertThat(target.committedOffsets(name))
                            .isEqualTo(Map.of(topic.get(0), 50L - TRIMMED, topic.get(1), 50L - TRIMMED)));

            write(source, name, 100, 120);
            await("the same records on both")
                    .untilAsserted(() -> topic.forEach(partition -> assertThat(contents(target, partition))
                            .hasSize(60 - TRIMMED)
                            .isEqualTo(contents(source, partition))));
            assertThat(ownSettings(target, name)).containsAllEntriesOf(ownSettings(source, name));

            ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
            AlterConfigOp longer = new AlterConfigOp(new ConfigEntry("retention.ms", "-1"), OpType.SET);
            join(source.admin()
                    .incrementalAlterConfigs(Map.of(resource, List.of(longer)))
                    .all());
            await("the changed setting")
                    .untilAsserted(() -> assertThat(ownSettings(target, name)).containsEntry("retention.ms", "-1"));
        } finally {
            mirror.kill();
        }

        assertThat(consumeAndCommit(target, name, 20)).containsExactlyInAnyOrderElementsOf(numbered("order", 100, 120));
    }

    private static Path settings(Clients source, String alias, String name) throws IOException {
        String flow = alias + "->keelson.";
        return Programs.writeProperties(
                KEELSON.sandbox().newFolder("mirror").resolve("mm2.properties"),
                Clients.parse(
                        "clusters=" + alias + ",keelson",
                        alias + ".bootstrap.servers=" + source.bootstrap(),
                        "keelson.bootstrap.servers=" + KEELSON.bootstrap(),
                        flow + "enabled=true",
                        flow + "topics=" + name,
                        flow + "groups=" + name,
                        "replication.policy.class=org.apache.kafka.connect.mirror.IdentityReplicationPolicy",
                        "replication.factor=3",
                        "sync.group.offsets.enabled=true",
                        "offset.lag.max=0",
                        // The rest only makes the test quicker.
                        "sync.group.offsets.interval.seconds=1",
                        "emit.checkpoints.interval.seconds=1",
                        "sync.topic.configs.interval.seconds=1",
                        "refresh.topics.interval.seconds=1",
                        "keelson.offset.flush.interval.ms=500",
                        "offset.storage.partitions=2",
                        "status.storage.partitions=2",
                        "keelson.plugin.discovery=service_load"));
    }

    private static void write(Clients cluster, String topic, int from, int to) {
        cluster.writeRecords(IntStream.range(from, to)
                .mapToObj(i -> new ProducerRecord<>(
                        topic,
                        i % 2,
                        System.currentTimeMillis() - 1000L * i,
                        i % 3 == 0 ? null : "key " + i,
                        "order " + i,
                        List.<Header>of(
                                new RecordHeader("number", Integer.toString(i).getBytes(UTF_8)))))
                .toList());
    }

    private static List<String> consumeAndCommit(Clients cluster, String name, int count) {
        try (Consumer<String, String> consumer = GroupMode.EAGER.consumer(cluster, name)) {
            consumer.subscribe(List.of(name));
            return valuesOf(take(consumer, count));
        }
    }

    private static List<Tuple> contents(Clients cluster, TopicPartition partition) {
        return cluster.read(List.of(partition)).stream()
                .map(record -> tuple(record.key(), record.value(), record.timestamp(), record.headers()))
                .toList();
    }

    private static Map<String, String> ownSettings(Clients cluster, String topic) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return join(cluster.admin().describeConfigs(List.of(resource)).all()).get(resource).entries().stream()
                .filter(setting -> setting.source() == ConfigSource.DYNAMIC_TOPIC_CONFIG)
                .collect(toMap(ConfigEntry::name, ConfigEntry::value));
    }
}
