package io.keelson.cluster;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerBuilder;
import io.keelson.client.IsolationLevel;
import io.keelson.client.Producer;
import io.keelson.client.ProducerBuilder;
import io.keelson.client.ProducerRecord;
import io.keelson.client.TopicPartition;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Three nodes, and the steps that tests of transactions share. */
abstract class WithTransactions {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    static Cluster cluster;

    @BeforeAll
    static void startCluster() throws IOException {
        cluster = Cluster.start(SANDBOX, 3, Map.of("log.cleaner.backoff.ms", "100"));
    }

    @AfterAll
    static void stopCluster() {
        cluster.close();
    }

    static ConsumerBuilder<String, String> member(String group) {
        return cluster.consumer().groupId(group);
    }

    static Producer<String, String> start(ProducerBuilder<String, String> builder, String id) {
        Producer<String, String> producer = builder.transactionalId(id).build();
        producer.initTransactions();
        return producer;
    }

    /** Begins a transaction, and leaves it open with the value in each log. */
    static void write(Producer<String, String> producer, String value, TopicPartition... partitions) {
        producer.beginTransaction();
        Stream.of(partitions)
                .map(partition -> producer.send(ProducerRecord.of(partition.topic(), "key", value)))
                .toList()
                .forEach(CompletableFuture::join);
    }

    /** A commit may return before a partition that is changing leaders has its marker. */
    static void assertCommitted(TopicPartition partition, String... values) {
        await("what is committed in " + partition)
                .untilAsserted(() -> assertThat(committed(partition)).containsExactly(values));
    }

    /** Writes records given as {@code key=value}, or as a bare key for a tombstone, and waits. */
    static void writeKeyed(String topic, String... records) {
        try (Producer<String, String> producer = cluster.producer().build()) {
            Stream.of(records)
                    .map(record -> record.split("=", 2))
                    .map(parts -> producer.send(ProducerRecord.of(topic, parts[0], parts.length > 1 ? parts[1] : null)))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    /** The committed values of all the topic's partitions. */
    static List<String> committed(String topic) {
        return cluster.admin().describeTopic(topic).partitions().stream()
                .flatMap(partition -> committed(partition.topicPartition()).stream())
                .toList();
    }

    /** Compacts the partition until a reader of its last offset is told of removed tombstones. */
    static void removeTombstones(TopicPartition partition) {
        try (Consumer<String, String> probe = cluster.consumer()
                .isolationLevel(IsolationLevel.READ_COMMITTED)
                .failOnMissedTombstones(true)
                .build()) {
            probe.assign(List.of(partition));
            await("the end of its transactions")
                    .until(() ->
                            probe.endOffsets(List.of(partition)).get(partition).offset() == endOf(partition));
            await("the removal of tombstones").untilAsserted(() -> {
                cluster.admin().compact(List.of(partition));
                probe.seek(partition, endOf(partition) - 1);
                assertThatThrownBy(() -> probe.poll(Duration.ofMillis(100))).hasMessageContaining("removed tombstones");
            });
        }
    }

    static long endOf(TopicPartition partition) {
        return cluster.admin().describeStorage(List.of(partition)).get(0).endOffset();
    }

    static List<String> committed(TopicPartition partition) {
        return cluster.values(partition, IsolationLevel.READ_COMMITTED);
    }
}
