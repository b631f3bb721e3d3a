package io.keelson.compatibility;

import static io.keelson.cluster.Sandbox.await;
import static io.keelson.compatibility.Clients.READ_COMMITTED;
import static io.keelson.compatibility.Clients.numbered;
import static io.keelson.compatibility.Clients.recordFor;
import static io.keelson.compatibility.Clients.take;
import static io.keelson.compatibility.Clients.valuesOf;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.client.CompressionType;
import io.keelson.client.Header;
import io.keelson.client.IsolationLevel;
import io.keelson.cluster.Cluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Both wires lead to one set of topics, groups and offsets. The SDK's types are written out or inferred. */
class SharedDataTest {
    @RegisterExtension
    static final Testbed KEELSON = new Testbed();

    private final Clients clients = KEELSON.clients();
    private final Cluster cluster = KEELSON.cluster();

    @ParameterizedTest
    @EnumSource
    void whatOneWireWritesTheOtherReads(CompressionType codec) {
        String name = "both-wires-" + codec;
        List<TopicPartition> topic = clients.createTopic(name, 1);
        List<Header> headers = List.of(Header.of("a", "1"), Header.of("a", ""), new Header("ü", null));
        List<Sample> samples = List.of(
                new Sample(null, "", 30, List.of()),
                new Sample("", null, 10, List.of()),
                new Sample("größe", "groß ".repeat(20_000), 20, headers));

        clients.writeRecords(
                samples.stream().map(sample -> sample.forKafka(name)).toList(),
                "compression.type=" + codec.name().toLowerCase(Locale.ROOT));
        try (var producer = cluster.producer().compression(codec).build()) {
            samples.forEach(sample -> producer.send(sample.forSdk(name)));
        }

        List<Sample> twice = Stream.concat(samples.stream(), samples.stream()).toList();
        assertThat(clients.read(topic)).map(Sample::of).isEqualTo(twice);
        assertThat(cluster.read(new io.keelson.client.TopicPartition(name, 0)))
                .map(record -> new Sample(record.key(), record.value(), record.timestampMillis(), record.headers()))
                .isEqualTo(twice);
    }

    @Test
    void aKeyLandsOnTheSamePartitionFromBothProducers() {
        List<TopicPartition> topic = clients.createTopic("same-keys", 7);
        List<String> keys = Stream.of(List.of(""), numbered("k", 0, 250), numbered("schlüssel", 0, 250))
                .flatMap(List::stream)
                .toList();

        clients.writeRecords(keys.stream()
                .map(key -> new ProducerRecord<>("same-keys", key, "Kafka"))
                .toList());
        try (var producer = cluster.producer().build()) {
            keys.forEach(key -> producer.send(io.keelson.client.ProducerRecord.of("same-keys", key, "SDK")));
        }

        Map<String, Map<String, Integer>> placements = clients.read(topic).stream()
                .collect(groupingBy(ConsumerRecord::value, toMap(ConsumerRecord::key, ConsumerRecord::partition)));
        assertThat(placements.get("SDK")).hasSameSizeAs(keys).isEqualTo(placements.get("Kafka"));
        assertThat(Set.copyOf(placements.get("SDK").values())).hasSize(7);
    }

    @ParameterizedTest
    @EnumSource(names = {"EAGER", "CONSUMER"})
    void aGroupMovesFromKafkasConsumerToTheSdkAndBack(GroupMode mode) {
        String name = "moving-" + mode;
        List<TopicPartition> topic = clients.createTopic(name, 3);
        clients.write(topic, numbered("record", 0, 90));
        List<String> received = new ArrayList<>();

        try (Consumer<String, String> consumer = mode.consumer(clients, name, "max.poll.records=1")) {
            consumer.subscribe(List.of(name));
            received.addAll(valuesOf(take(consumer, 25)));
        }
        try (var consumer = cluster.consumer().groupId(name).maxPollRecords(1).build()) {
            consumer.subscribe(List.of(name));
            await("the SDK's share").pollInterval(Duration.ofMillis(1)).until(() -> {
                consumer.poll(Duration.ofMillis(50)).forEach(record -> received.add(record.value()));
                return received.size() == 65;
            });
        }
        try (Consumer<String, String> consumer = mode.consumer(clients, name)) {
            consumer.subscribe(List.of(name));
            received.addAll(valuesOf(take(consumer, 25)));
        }

        assertThat(received).containsExactlyInAnyOrderElementsOf(numbered("record", 0, 90));
        assertThat(clients.committedOffsets(name)).isEqualTo(clients.endOffsets(topic));
    }

    @Test
    void eachWireHonoursTheOthersTransactions() {
        List<TopicPartition> topic = clients.createTopic("both-transact", 1);
        try (Producer<String, String> kafka = clients.producer("transactional.id=both-transact")) {
            kafka.initTransactions();
            kafka.beginTransaction();
            kafka.send(recordFor(topic.get(0), "committed by Kafka's"));
            kafka.commitTransaction();
            kafka.beginTransaction();
            kafka.send(recordFor(topic.get(0), "left open by Kafka's"));
            kafka.flush();

            try (var sdk = cluster.producer().transactionalId("both-transact").build()) {
                sdk.initTransactions();
                sdk.beginTransaction();
                sdk.send(io.keelson.client.ProducerRecord.of("both-transact", "aborted by the SDK"))
                        .join();
                sdk.abortTransaction();
                sdk.beginTransaction();
                sdk.send(io.keelson.client.ProducerRecord.of("both-transact", "committed by the SDK"));
                sdk.commitTransaction();
            }
            assertThatThrownBy(kafka::commitTransaction).isInstanceOf(ProducerFencedException.class);
        }

        assertThat(clients.values(topic)).hasSize(4);
        await("the markers")
                .untilAsserted(() -> assertThat(clients.values(topic, READ_COMMITTED))
                        .containsExactly("committed by Kafka's", "committed by the SDK")
                        .isEqualTo(cluster.values(
                                new io.keelson.client.TopicPartition("both-transact", 0),
                                IsolationLevel.READ_COMMITTED)));
    }

    private record Sample(String key, String value, long timestampMillis, List<Header> headers) {
        static Sample of(ConsumerRecord<String, String> record) {
            return new Sample(
                    record.key(),
                    record.value(),
                    record.timestamp(),
                    Stream.of(record.headers().toArray())
                            .map(header -> new Header(header.key(), header.value()))
                            .toList());
        }

        ProducerRecord<String, String> forKafka(String topic) {
            ProducerRecord<String, String> record = new ProducerRecord<>(topic, 0, timestampMillis, key, value);
            headers.forEach(header -> record.headers().add(header.name(), header.value()));
            return record;
        }

        io.keelson.client.ProducerRecord<String, String> forSdk(String topic) {
            return io.keelson.client.ProducerRecord.of(topic, key, value)
                    .withTimestampMillis(timestampMillis)
                    .withHeaders(headers);
        }
    }
}
