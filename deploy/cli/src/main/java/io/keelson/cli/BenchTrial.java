package io.keelson.cli;

import io.keelson.bench.Clients;
import io.keelson.bench.Flood;
import io.keelson.bench.Pace;
import io.keelson.bench.Payloads;
import io.keelson.bench.Speed;
import io.keelson.bench.Tally;
import io.keelson.bench.Workload;
import io.keelson.client.Admin;
import io.keelson.client.KeelsonException;
import io.keelson.client.NewTopic;
import io.keelson.client.OutcomeUnknownException;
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

    /** @param maxBytes of one topic */
    record Shape(int partitions, Duration duration, long maxBytes, int recordsPerSecond) {
        /** How many records a measurement of latency writes. */
        long pacedRecords() {
            return recordsPerSecond * duration.plus(SETTLING).toSeconds();
        }
    }

    /** What some values came to on the disk of one replica. */
    record Footprint(long valueBytes, long storedBytes) {
        double compressionRatio() {
            return (double) valueBytes / storedBytes;
        }
    }

    record Flooded(Speed written, Speed read, Footprint footprint) {}

    record Paced(Pace pace, Footprint footprint) {}

    record Result(Settings producer, Flooded flooded, Paced paced) {}

    private final Admin admin;
    private final Clients clients;
    private final Payloads payloads;
    private final Shape shape;
    private final Terminal terminal;

    BenchTrial(Admin admin, Clients clients, Payloads payloads, Shape shape, Terminal terminal) {
        this.admin = admin;
        this.clients = clients;
        this.payloads = payloads;
        this.shape = shape;
        this.terminal = terminal;
    }

    /** Code that has just been loaded runs at a fraction of its later speed. */
    void warmUp(Map<String, String> settings) {
        flood(settings, Collections.min(List.of(LONGEST_WARM_UP, shape.duration.multipliedBy(3))));
    }

    Result measure(Map<String, String> settings) {
        return new Result(ProducerSettings.CATALOG.parse(settings), flood(settings, shape.duration), pace(settings));
    }

    private Flooded flood(Map<String, String> settings, Duration duration) {
        return onNewTopic(settings, workload -> {
            Flood flood = Flood.write(workload, duration, shape.maxBytes);
            return new Flooded(
                    flood.speed(), flood.replay(clients, workload.topic()), footprintOf(workload, flood.sent()));
        });
    }

    private Paced pace(Map<String, String> settings) {
        return onNewTopic(settings, workload -> {
            Pace pace = Pace.run(workload, shape.recordsPerSecond, SETTLING, shape.duration);
            return new Paced(pace, footprintOf(workload, pace.sent()));
        });
    }

    private Footprint footprintOf(Workload workload, Tally sent) {
        List<TopicPartition> partitions = IntStream.range(0, shape.partitions)
                .mapToObj(index -> new TopicPartition(workload.topic(), index))
                .toList();
        return new Footprint(
                sent.bytes(),
                admin.describeStorage(partitions).stream()
                        .mapToLong(StorageDescription::sizeBytes)
                        .sum());
    }

    private <T> T onNewTopic(Map<String, String> settings, Function<Workload, T> measurement) {
        String topic = "keelson-bench-" + UUID.randomUUID();
        boolean mayExist = true;
        try {
            try {
                admin.createTopic(NewTopic.named(topic)
                        .withPartitions(shape.partitions)
                        .withSetting(TopicSettings.CLEANUP_POLICY.name(), "delete")
                        .withSetting(TopicSettings.COMPRESSION_TYPE.name(), "producer")
                        .withSetting(TopicSettings.RETENTION_BYTES.name(), "-1")
                        .withSetting(
                                TopicSettings.RETENTION_MS.name(),
                                String.valueOf(Duration.ofDays(2).toMillis())));
            } catch (KeelsonException failure) {
                mayExist = failure instanceof OutcomeUnknownException;
                throw failure;
            }
            return measurement.apply(new Workload(clients, topic, settings, payloads));
        } finally {
            if (mayExist) {
                delete(topic);
            }
        }
    }

    /** Throws nothing, so as not to hide why a measurement failed. */
    private void delete(String topic) {
        boolean wasInterrupted = Thread.interrupted();
        try {
            admin.deleteTopic(topic);
            admin.purgeDeletedTopics(topic);
        } catch (KeelsonException failure) {
            terminal.say("A topic may be left. Delete it with `keelson topic delete %s`.".formatted(topic));
        } finally {
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
