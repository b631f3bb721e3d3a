package io.keelson.client.fetch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.keelson.client.ConsumerRecord;
import io.keelson.client.Deserializer;
import io.keelson.client.FakeCluster;
import io.keelson.client.FakePartition;
import io.keelson.client.Position;
import io.keelson.client.ReadException;
import io.keelson.client.Stage;
import io.keelson.client.TopicPartition;
import io.keelson.settings.ConsumerSettings;
import io.keelson.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A consumer's core on a fake cluster, for the tests of reading to extend. */
abstract class Reading {
    static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    static final TopicPartition SECOND = new TopicPartition("orders", 1);

    final Stage stage = new Stage();
    final FakeCluster cluster = stage.cluster;
    final FakePartition orders = cluster.create("orders", 2).partitions().get(0);
    Fetcher fetcher;
    Assignment<String, String> assignment;

    /** Forgets the partition, as a new process would have, and seeks. */
    void restartAt(Position stored) {
        assignment.assign(List.of());
        assignment.assign(List.of(ORDERS));
        assignment.seek(ORDERS, stored);
    }

    void connect(String... lines) {
        Settings settings = Stage.settings(
                ConsumerSettings.CATALOG,
                Stream.concat(Stream.of("auto.offset.reset=earliest"), Stream.of(lines))
                        .toArray(String[]::new));
        Deserializer<String> picky = (topic, bytes) -> Optional.of(new String(bytes, UTF_8))
                .filter(text -> !text.equals("poison"))
                .orElseThrow();
        fetcher = new Fetcher(stage.connect(settings), ConsumerOptions.from(settings), stage.metrics);
        assignment = new Assignment<>(fetcher, picky, picky, stage.metrics, () -> {});
        assignment.assign(List.of(ORDERS));
    }

    /** The first poll that returns anything within a second. */
    List<String> nextPoll() {
        for (int tries = 0; tries < 100; tries++) {
            List<ConsumerRecord<String, String>> records = assignment.poll();
            if (!records.isEmpty()) {
                return records.stream().map(ConsumerRecord::value).toList();
            }
            stage.loop.advance(10);
        }
        return List.of();
    }

    List<String> readAll() {
        return Stream.generate(this::nextPoll)
                .takeWhile(values -> !values.isEmpty())
                .flatMap(List::stream)
                .toList();
    }

    ReadException nextFailure() {
        return assertThrows(ReadException.class, this::nextPoll);
    }
}
