package io.keelson.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.GroupSeek;
import io.keelson.client.NewTopic;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Serializers;
import io.keelson.cluster.Cluster;
import io.keelson.cluster.Run;
import io.keelson.cluster.Sandbox;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Restores one store from nothing, with the SDK and with Kafka Streams in turn, from the same changelog. */
class RestoreMeasurement {
    static final int PARTITIONS = 4;
    static final String STORE = "store";

    private static final int ROUNDS = 3;

    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    @Test
    @Timeout(3600)
    void restore() throws IOException {
        try (Cluster cluster =
                Cluster.configure(SANDBOX, 3, Map.of(), Cluster.FULL_SPEED).startAll()) {
            fill(cluster, "small", 500_000);
            fill(cluster, "large", 5_000_000);
            String kafka = cluster.node(1).kafkaAddress().toString();
            String own = System.getProperty("java.class.path");
            // This module has the RocksDB that Streams ships with, and the SDK is to run with its own.
            String sdk = Stream.of(
                            "deploy/cli/target/dist/lib/*",
                            "client-sdk/state/target/classes",
                            "integration-tests/kafka/target/test-classes")
                    .map(path -> Sandbox.CHECKOUT.resolve(path).toString())
                    .collect(Collectors.joining(File.pathSeparator));
            for (int round = 0; round < ROUNDS; round++) {
                run("SDK", sdk, "-Xmx512m", RestoreWithSdk.class, cluster.bootstrap(), "large", 5_000_000);
                run("Streams", own, "-Xmx512m", RestoreWithStreams.class, kafka, "large", 5_000_000);
            }
            run("SDK", sdk, "-Xmx48m", RestoreWithSdk.class, cluster.bootstrap(), "small", 500_000);
            run("SDK", sdk, "-Xmx48m", RestoreWithSdk.class, cluster.bootstrap(), "large", 5_000_000);
        }
    }

    /** Keys of 16 bytes in no order, and values of 100 bytes of which half are random. */
    private static void fill(Cluster cluster, String application, int keys) {
        String changelog = application + "-" + STORE + "-changelog";
        cluster.create(NewTopic.named(application).withPartitions(PARTITIONS));
        cluster.create(NewTopic.named(changelog).withPartitions(PARTITIONS).withSetting("cleanup.policy", "compact"));
        cluster.admin()
                .seekGroup(GroupSeek.toEarliest(application)
                        .in(List.of(new io.keelson.client.TopicPartition(application, 0))));
        Random random = new Random(1);
        try (Producer<String, byte[]> producer = Producer.builder(
                        cluster.bootstrap(), Serializers.strings(), Serializers.bytes())
                .batchSizeBytes(256 << 10)
                .build()) {
            byte[] half = new byte[50];
            for (int index = 0; index < keys; index++) {
                random.nextBytes(half);
                String key = HexFormat.of().toHexDigits(index * 0x9E3779B97F4A7C15L);
                producer.send(ProducerRecord.of(changelog, key, Arrays.copyOf(half, 100)), (receipt, failure) -> {});
            }
        }
    }

    private static void run(
            String name, String classPath, String heap, Class<?> program, String servers, String application, int keys)
            throws IOException {
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        Run run = SANDBOX.startProgram(
                Map.of("CLASSPATH", classPath),
                java,
                "-XX:+UseSerialGC",
                heap,
                program.getName(),
                servers,
                application,
                SANDBOX.newFolder("state"));
        Sandbox.await("the restore")
                .atMost(Duration.ofMinutes(10))
                .pollInterval(Duration.ofMillis(500))
                .until(() -> !run.isAlive());
        String result = run.succeeds()
                .out()
                .lines()
                .filter(line -> line.contains("records in"))
                .findFirst()
                .orElseThrow();
        assertThat(result).startsWith(keys + " records");
        System.out.printf("%s, %s: %s%n", name, heap, result);
    }
}
