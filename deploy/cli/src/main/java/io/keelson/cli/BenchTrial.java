package io.keelson.cli;

import io.keelson.bench.Clients;
import io.keelson.bench.Flood;
import io.keelson.bench.Pace;
import io.keelson.bench.Payloads;
import io.keelson.bench.Speed;
import io.keelson.bench.Workload;
import io.keelson.client.Admin;
import io.keelson.client.NewTopic;
import io.keelson.client.StorageDescription;
import io.keelson.client.TopicPartition;
import io.keelson.settings.ProducerSettings;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Measures one set of producer settings at a time. Each part has a new topic, which is deleted whatever happens. */
final class BenchTrial {
    private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(10);
    private static final Duration SETTLING = Duration.ofSeconds(1);

    /** @param maxBytes of one measurement of throughput */
    record Shape(int partitions, Duration duration, long maxBytes, int recordsPerSecond) {}

    /** @param storedBytes what one replica of everything that was written takes on disk */
    record Result(Settings producer, Speed written, long storedBytes, Speed read, Pace pace) {
        double compressionRatio() {
            return (double) written.bytes() / storedBytes;
        }
    }

    private record Throughput(Speed written, long storedBytes, Speed read) {}

    private final Admin admin;
    private final Clients clients;
    private final Payloads payloads;
    private final Shape shape;

    BenchTrial(Admin admin, Clients clients, Payloads payloads, Shape shape) {
        this.admin = admin;
        this.clients = clients;
        this.payloads = payloads;
        this.shape = shape;
    }

    /** A JVM that has just started runs at a fraction of its later speed. */
    void warmUp(Map<String, String> settings) {
        flood(settings, Collections.min(List.of(LONGEST_WARM_UP, shape.duration.multipliedBy(3))));
    }

    Result measure(Map<String, String> settings) {
        Throughput flood = flood(settings, shape.duration);
        Pace pace =
                onNewTopic(settings, workload -> Pace.run(workload, shape.recordsPerSecond, SETTLING, shape.duration));
        return new Result(ProducerSettings.CATALOG.parse(settings), flood.written, flood.storedBytes, flood.read, pace);
    }

    private Throughput flood(Map<String, String> settings, Duration duration) {
        return onNewTopic(settings, workload -> {
            Flood flood = Flood.write(workload, duration, shape.maxBytes);
            Speed read = flood.replay(clients, workload.topic());
            List<TopicPartition> partitions = IntStream.range(0, shape.partitions)
                    .mapToObj(index -> new TopicPartition(workload.topic(), index))
                    .toList();
            return new Throughput(
                    flood.speed(),
                    admin.describeStorage(partitions).stream()
                            .mapToLong(StorageDescription::sizeBytes)
                            .sum(),
                    read);
        });
    }

    private <T> T onNewTopic(Map<String, String> settings, Function<Workload, T> measurement) {
        String topic = "keelson-bench-" + UUID.randomUUID();
        admin.createTopic(NewTopic.named(topic)
                .withPartitions(shape.partitions)
                .withSetting(TopicSettings.CLEANUP_POLICY.name(), "delete")
                .withSetting(TopicSettings.RETENTION_BYTES.name(), "-1")
                .withSetting(
                        TopicSettings.RETENTION_MS.name(),
                        String.valueOf(Duration.ofDays(2).toMillis())));
        try {
            return measurement.apply(new Workload(clients, topic, settings, payloads));
        } finally {
            boolean wasInterrupted = Thread.interrupted();
            admin.deleteTopic(topic);
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
