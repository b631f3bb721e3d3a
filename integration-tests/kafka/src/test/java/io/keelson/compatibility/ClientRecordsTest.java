package io.keelson.compatibility;

import static io.keelson.cluster.Sandbox.await;
import static io.keelson.compatibility.Clients.numbered;
import static io.keelson.compatibility.Clients.recordFor;
import static io.keelson.compatibility.Clients.take;
import static io.keelson.compatibility.Clients.valuesOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka's producer, and its consumer without a group. */
class ClientRecordsTest {
    @RegisterExtension
    static final Testbed KEELSON = new Testbed();

    private final Clients clients = KEELSON.clients();

    @Test
    void theClientIsTheReleaseThatTheBuildMeantToTest() {
        assertThat(clients.release()).isEqualTo(System.getProperty("kafka.clients.release"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
    void everyCodecIsStoredAsItCameAndReadBack(String codec) throws IOException {
        List<TopicPartition> topic = clients.createTopic("codec-" + codec, 1);
        List<String> values = numbered("größe ".repeat(100), 0, 500);

        clients.writeRecords(
                values.stream().map(value -> recordFor(topic.get(0), value)).toList(),
                "compression.type=" + codec,
                "batch.size=200000");

        assertThat(clients.values(topic)).isEqualTo(values);
        assertThat(KEELSON.storedCodecs("codec-" + codec)).containsExactly(codec);
    }

    @Test
    void aTopicsOwnCodecReplacesTheProducers() throws IOException {
        List<TopicPartition> topic = clients.createTopic("recompressed", 1, "compression.type=zstd");

        clients.writeRecords(List.of(recordFor(topic.get(0), "was gzip")), "compression.type=gzip");
        clients.writeRecords(List.of(recordFor(topic.get(0), "was plain")));

        assertThat(clients.values(topic)).containsExactly("was gzip", "was plain");
        assertThat(KEELSON.storedCodecs("recompressed")).containsExactly("zstd");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "1", "all"})
    void everyLevelOfAcksKeepsTheOrderOfPipelinedBatches(String acks) {
        List<TopicPartition> topic = clients.createTopic("acks-" + acks, 1);
        List<String> values = numbered("record", 0, 2000);
        // Once the leader serves, nothing is refused, which a producer without idempotence could not mend in order.
        clients.write(topic, values.subList(0, 1));

        clients.writeRecords(
                values.stream()
                        .skip(1)
                        .map(value -> recordFor(topic.get(0), value))
                        .toList(),
                "acks=" + acks,
                "batch.size=200");

        await("all are committed")
                .untilAsserted(() -> assertThat(clients.values(topic)).isEqualTo(values));
    }

    @Test
    void aRecordThatIsTooLargeIsRefusedAndTheProducerGoesOn() {
        List<TopicPartition> topic = clients.createTopic("small-batches", 1, "max.message.bytes=2000");
        List<String> values = numbered("x".repeat(300), 0, 20);

        try (Producer<String, String> producer = clients.producer("batch.size=1000")) {
            values.forEach(value -> producer.send(recordFor(topic.get(0), value)));
            assertThatThrownBy(producer.send(recordFor(topic.get(0), "x".repeat(3000)))::get)
                    .hasCauseInstanceOf(RecordTooLargeException.class);
            producer.send(recordFor(topic.get(0), "after"));
        }

        assertThat(clients.values(topic))
                .hasSize(21)
                .startsWith(values.toArray(String[]::new))
                .endsWith("after");
    }

    @Test
    void theLeadersTimeReachesBothProducerAndConsumer() throws Exception {
        List<TopicPartition> topic = clients.createTopic("append-time", 1, "message.timestamp.type=LogAppendTime");
        long before = System.currentTimeMillis();

        try (Producer<String, String> producer = clients.producer()) {
            long stamped = producer.send(new ProducerRecord<>("append-time", 0, 5L, "key", "value"))
                    .get()
                    .timestamp();

            assertThat(stamped).isBetween(before, System.currentTimeMillis());
            assertThat(clients.read(topic))
                    .extracting(ConsumerRecord::timestamp, ConsumerRecord::timestampType)
                    .containsExactly(tuple(stamped, TimestampType.LOG_APPEND_TIME));
        }
    }

    @Test
    void aConsumerSeeksByOffsetAndByTimeIntoTheMiddleOfABatch() {
        TopicPartition partition = clients.createTopic("seek", 1).get(0);
        clients.writeRecords(
                IntStream.range(0, 100)
                        .mapToObj(i -> new ProducerRecord<>("seek", 0, 1000L * i, "key", "at " + i))
                        .toList(),
                "compression.type=lz4");

        try (Consumer<String, String> consumer = clients.consumer("auto.offset.reset=none")) {
            consumer.assign(List.of(partition));
            consumer.seek(partition, 41);
            assertThat(valuesOf(take(consumer, 59))).isEqualTo(numbered("at", 41, 100));
            assertThat(consumer.offsetsForTimes(Map.of(partition, 16_500L)).get(partition))
                    .extracting(OffsetAndTimestamp::offset, OffsetAndTimestamp::timestamp)
                    .containsExactly(17L, 17_000L);
            assertThat(consumer.offsetsForTimes(Map.of(partition, 100_000L)).get(partition))
                    .isNull();

            consumer.seek(partition, 101);
            assertThatThrownBy(() -> take(consumer, 1)).isInstanceOf(OffsetOutOfRangeException.class);
        }
    }

    @Test
    void aBatchLargerThanTheFetchLimitsStillArrivesFromEveryPartition() {
        List<TopicPartition> topic = clients.createTopic("large-batches", 6);
        List<String> values = numbered("x".repeat(20_000), 0, 18);
        clients.write(topic, values);

        assertThat(clients.values(topic, "fetch.max.bytes=100", "max.partition.fetch.bytes=100"))
                .containsExactlyInAnyOrderElementsOf(values);
    }

    @Test
    void aWaitingFetchIsAnsweredByAWriteToAnyOfItsPartitions() {
        List<TopicPartition> topic = clients.createTopic("mostly-idle", 30);

        // The wait is longer than the test's patience, so only the writes can end it.
        Consumer<String, String> consumer = clients.consumer("fetch.max.wait.ms=100000", "request.timeout.ms=110000");
        try {
            consumer.assign(topic);
            topic.forEach(partition -> consumer.seek(partition, 0));
            for (int index : List.of(7, 8, 9, 7, 29)) {
                assertThat(consumer.poll(Duration.ofMillis(50))).isEmpty();
                clients.write(List.of(topic.get(index)), List.of("to " + index));
                assertThat(valuesOf(take(consumer, 1))).containsExactly("to " + index);
            }
        } finally {
            consumer.close(Duration.ZERO);
        }
    }
}
