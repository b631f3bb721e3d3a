package io.keelson.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.bench.Clients;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CopyOnWriteArrayList;

/** Times the compaction of one partition in which every second record is obsolete, so that every batch is rewritten. */
final class Compaction {
    private static final int KEYS = 2_000_000;
    private static final int VALUE_BYTES = 100;

    /** Kafka leaves its last segment as it is, so the log does not quite halve. */
    private static final double COMPACTED_SHARE = 0.55;

    private Compaction() {}

    /** From when the topic is made a compacted one until all three replicas have shrunk. */
    static double megabytesPerSecond(Topics topics, Clients clients) {
        String topic = topics.create(
                1, Map.of("segment.bytes", String.valueOf(16 << 20), "min.cleanable.dirty.ratio", "0.01"));
        fill(clients, topic);
        long sizeBytes = topics.sizeBytes(topic);
        long startNanos = System.nanoTime();
        topics.set(topic, "cleanup.policy", "compact");
        topics.await("the compaction")
                .pollInterval(Duration.ofMillis(100))
                .until(() -> topics.sizeBytes(topic) < COMPACTED_SHARE * sizeBytes);
        double speed = sizeBytes * 1e3 / (System.nanoTime() - startNanos);
        requireLatestValues(clients, topic);
        topics.delete(topic);
        return speed;
    }

    private static void fill(Clients clients, String topic) {
        List<Exception> failures = new CopyOnWriteArrayList<>();
        try (Clients.Writer writer = clients.writer(topic, Map.of("batch.size", "262144"))) {
            for (int record = 0; record < 2 * KEYS; record++) {
                byte[] value = new byte[VALUE_BYTES];
                value[0] = (byte) (record % 2);
                writer.send(
                        OptionalInt.empty(),
                        ByteBuffer.allocate(Integer.BYTES).putInt(record / 2).array(),
                        value,
                        failure -> Optional.ofNullable(failure).ifPresent(failures::add));
            }
            writer.flush();
        }
        assertThat(failures).isEmpty();
    }

    private static void requireLatestValues(Clients clients, String topic) {
        BitSet latest = new BitSet();
        try (Clients.Reader reader = clients.reader(topic)) {
            for (long deadline = System.nanoTime() + Duration.ofMinutes(2).toNanos();
                    !latest.get(KEYS - 1) && System.nanoTime() < deadline; ) {
                reader.poll(
                        Duration.ofMillis(100),
                        (key, value) -> latest.set(ByteBuffer.wrap(key).getInt(), value[0] == 1));
            }
        }
        assertThat(latest.cardinality())
                .as("the keys that have their latest value")
                .isEqualTo(KEYS);
    }
}
