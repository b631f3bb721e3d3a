package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.NewTopic;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.StorageDescription;
import io.keelson.client.TopicPartition;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The speed of compaction and its cost to a producer, and the effect of the segment size. See docs/performance.md. */
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class CleanupMeasurement {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    /** With its key and framing, a record then takes about 100 bytes. */
    private static final String FILLER = "v".repeat(82);

    private static Cluster cluster;

    @BeforeAll
    static void startNode() throws IOException {
        cluster = Cluster.configure(SANDBOX, 1, Map.of("log.cleaner.backoff.ms", "3600000"), Cluster.FULL_SPEED)
                .startAll();
        TopicPartition warm = create("warm", 1 << 30);
        load(warm, 1_000_000);
        compact(warm);
    }

    @AfterAll
    static void stopNode() {
        cluster.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {1_000_000, 10_000_000})
    void compactBesideAProducer(int keys) {
        TopicPartition partition = create("keys-" + keys, 1 << 30);
        load(partition, keys);
        long sizeBytes = storageOf(partition).sizeBytes();
        try (PacedWriter writer = new PacedWriter(cluster, partition.topic())) {
            PacedWriter.idle(10);
            double[] without = writer.during(() -> PacedWriter.idle(15));
            double[] with = writer.during(() -> compact(partition));
            double seconds = with.length / 1000.0;
            System.out.printf(
                    "%,d keys, %.0f MB: compacted in %.1f s, %.0f MB/s. Writes' p99: %.1f ms before, %.1f ms during%n",
                    keys,
                    sizeBytes / 1e6,
                    seconds,
                    sizeBytes / 1e6 / seconds,
                    PacedWriter.percentile(without, 0.99),
                    PacedWriter.percentile(with, 0.99));
        }
        assertOnlyLastValues(partition, keys);
        cluster.admin().deleteTopic(partition.topic());
    }

    @ParameterizedTest
    @ValueSource(ints = {64 << 10, 1 << 20, 16 << 20, 1 << 30})
    void segmentSize(int segmentBytes) {
        TopicPartition partition = create("segments-" + segmentBytes, segmentBytes);
        long startNanos = System.nanoTime();
        load(partition, 1_000_000);
        long loadedNanos = System.nanoTime();
        StorageDescription log = storageOf(partition);
        compact(partition);
        System.out.printf(
                "segment.bytes %,d: %,d segments, written at %.0f MB/s, compacted at %.0f MB/s%n",
                segmentBytes,
                log.segmentCount(),
                log.sizeBytes() * 1e3 / (loadedNanos - startNanos),
                log.sizeBytes() * 1e3 / (System.nanoTime() - loadedNanos));
        assertOnlyLastValues(partition, 1_000_000);
        cluster.admin().deleteTopic(partition.topic());
    }

    private static TopicPartition create(String topic, int segmentBytes) {
        return cluster.create(NewTopic.named(topic)
                .withPartitions(1)
                .withSetting("cleanup.policy", "compact")
                .withSetting("segment.bytes", String.valueOf(segmentBytes)));
    }

    /** Writes each key twice in a row, so that every batch has to be rewritten. */
    private static void load(TopicPartition partition, int keys) {
        AtomicLong failures = new AtomicLong();
        try (Producer<String, String> producer =
                cluster.producer().batchSizeBytes(60_000).build()) {
            for (int count = 0; count < 2 * keys; count++) {
                producer.send(
                        ProducerRecord.of(
                                partition.topic(), String.valueOf(10_000_000 + count / 2), count % 2 + FILLER),
                        (receipt, failure) -> failures.addAndGet(failure == null ? 0 : 1));
            }
        }
        assertThat(failures).hasValue(0);
    }

    private static void compact(TopicPartition partition) {
        long targetOffset = cluster.admin().compact(List.of(partition)).get(0).compactionTargetOffset();
        Sandbox.await("the compaction")
                .atMost(Duration.ofMinutes(10))
                .until(() -> storageOf(partition).compactedEndOffset() >= targetOffset);
    }

    private static StorageDescription storageOf(TopicPartition partition) {
        return cluster.admin().describeStorage(List.of(partition)).get(0);
    }

    private static void assertOnlyLastValues(TopicPartition partition, int keys) {
        AtomicLong expectedOffset = new AtomicLong(1);
        try (Consumer<String, String> consumer =
                cluster.consumer().maxPollRecords(100_000).build()) {
            consumer.assign(List.of(partition));
            Sandbox.await("every key").pollInterval(Duration.ofMillis(1)).until(() -> {
                for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(100))) {
                    if (record.offset() < 2L * keys) {
                        assertThat(record.offset()).isEqualTo(expectedOffset.getAndAdd(2));
                    }
                }
                return expectedOffset.get() > 2L * keys;
            });
        }
    }
}
