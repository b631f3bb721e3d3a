package io.keelson.compatibility;

import static io.keelson.cluster.Sandbox.await;

import io.keelson.batch.RecordBatch;
import io.keelson.client.TopicPartition;
import io.keelson.cluster.Cluster;
import io.keelson.cluster.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestWatcher;

/**
 * The Keelson cluster that all test classes share, and a sandbox for the programs of one; register it in a static
 * field. Tests keep apart by the names of their topics and groups. A test fails if a node logged an error during it, or
 * closed a connection.
 */
final class Testbed implements BeforeAllCallback, AfterEachCallback, AfterAllCallback, TestWatcher {
    private static final Map<String, String> SETTINGS =
            Map.of("group.consumer.heartbeat.interval.ms", "200", "auto.leader.rebalance.enable", "false");

    private final Sandbox sandbox = new Sandbox();
    private Shared shared;
    private Clients clients;

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        sandbox.beforeAll(context);
        ExtensionContext root = context.getRoot();
        shared = root.getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(Shared.class, type -> new Shared(root), Shared.class);
        clients = new Clients(shared.keelson);
    }

    Sandbox sandbox() {
        return sandbox;
    }

    Clients clients() {
        return clients;
    }

    String bootstrap() {
        return shared.keelson.bootstrap();
    }

    /** For the SDK, and to kill nodes. Those that a test leaves dead are started again after it. */
    Cluster cluster() {
        return shared.keelson.cluster();
    }

    /** The codecs of the batches on the leader's disk, for the topic's first partition, by Kafka's names. */
    List<String> storedCodecs(String topic) throws IOException {
        int leader = cluster().leaderOf(new TopicPartition(topic, 0));
        Path segment = cluster().segments(leader, topic).get(0);
        return RecordBatch.split(ByteBuffer.wrap(Files.readAllBytes(segment))).stream()
                .map(batch -> batch.compression().name().toLowerCase(Locale.ROOT))
                .distinct()
                .toList();
    }

    /** Returns when every replica of the topic's first partition has compacted all that it holds. */
    void compact(String topic) {
        List<TopicPartition> first = List.of(new TopicPartition(topic, 0));
        long target = cluster().admin().compact(first).get(0).compactionTargetOffset();
        await("the compaction of " + topic)
                .until(() -> cluster()
                        .admin()
                        .describeStorage(first)
                        .get(0)
                        .replicasYetToCompact(target)
                        .isEmpty());
    }

    @Override
    public void afterEach(ExtensionContext context) {
        cluster().startAll();
        shared.keelson.assertAllWereServed();
    }

    @Override
    public void testFailed(ExtensionContext context, Throwable cause) {
        sandbox.testFailed(context, cause);
        shared.sandbox.testFailed(context, cause);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (clients != null) {
            clients.close();
        }
        sandbox.afterAll(context);
    }

    private static final class Shared implements AutoCloseable {
        private final Sandbox sandbox = new Sandbox();
        private final ExtensionContext root;
        private final KeelsonBrokers keelson;

        Shared(ExtensionContext root) {
            this.root = root;
            try {
                sandbox.beforeAll(root);
                keelson = KeelsonBrokers.start(sandbox, SETTINGS);
            } catch (IOException cause) {
                throw new UncheckedIOException(cause);
            }
        }

        @Override
        public void close() {
            keelson.close();
            sandbox.afterAll(root);
        }
    }
}
