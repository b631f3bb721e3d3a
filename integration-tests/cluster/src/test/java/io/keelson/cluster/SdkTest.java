package io.keelson.cluster;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keelson.client.Acks;
import io.keelson.client.CompressionType;
import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.Header;
import io.keelson.client.NewTopic;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Receipt;
import io.keelson.client.TopicPartition;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The SDK against three nodes, each with several data loops. */
class SdkTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static Cluster cluster;

    @BeforeAll
    static void startCluster() throws IOException {
        cluster = Cluster.start(SANDBOX, 3, Map.of("num.network.threads", "3"));
    }

    @AfterAll
    static void stopCluster() {
        cluster.close();
    }

    @ParameterizedTest
    @EnumSource
    void everyCodecKeepsNullsEmptiesHeadersAndTimestamps(CompressionType codec) throws IOException {
        TopicPartition partition = cluster.create(NewTopic.named("codec." + codec));
        List<Header> headers = List.of(Header.of("a", "1"), Header.of("a", ""), new Header("b", null));
        String large = "größe ".repeat(20_000);
        try (Producer<String, String> producer =
                cluster.producer().compression(codec).build()) {
            producer.send(ProducerRecord.<String, String>of(partition.topic(), null, "")
                    .withTimestampMillis(30));
            producer.send(ProducerRecord.<String, String>of(partition.topic(), "", null)
                    .withTimestampMillis(10));
            producer.send(ProducerRecord.of(partition.topic(), "k", large)
                    .withTimestampMillis(20)
                    .withHeaders(headers));
        }

        assertThat(cluster.read(partition))
                .extracting(
                        ConsumerRecord::key,
                        ConsumerRecord::value,
                        ConsumerRecord::timestampMillis,
                        ConsumerRecord::headers)
                .containsExactly(
                        tuple(null, "", 30L, List.of()),
                        tuple("", null, 10L, List.of()),
                        tuple("k", large, 20L, headers));
        long storedBytes = Files.size(
                cluster.segments(cluster.leaderOf(partition), partition.topic()).get(0));
        assertThat(storedBytes < large.length()).as("stored compressed").isEqualTo(codec != CompressionType.NONE);
    }

    @ParameterizedTest
    @EnumSource
    void everyLevelOfAcksDeliversInOrderAndItsReceiptSaysWhatItProves(Acks acks) {
        TopicPartition partition = cluster.create(NewTopic.named("acks." + acks));
        cluster.write(partition, "first");
        try (Producer<String, String> producer = cluster.producer().acks(acks).build()) {
            producer.send(ProducerRecord.of(partition.topic(), "second")).join();
            Receipt receipt =
                    producer.send(ProducerRecord.of(partition.topic(), "third")).join();

            assertThat(receipt)
                    .isEqualTo(new Receipt(
                            partition,
                            cluster.admin().describeTopic(partition.topic()).id(),
                            acks == Acks.NONE ? OptionalLong.empty() : OptionalLong.of(2),
                            acks == Acks.NONE
                                    ? OptionalInt.empty()
                                    : OptionalInt.of(cluster.describe(partition).leaderEpoch()),
                            acks));
        }
        await("they are committed")
                .untilAsserted(() -> assertThat(cluster.values(partition)).containsExactly("first", "second", "third"));
    }

    @Test
    void eachKeyKeepsItsOrderAcrossPartitionsOnDifferentLoops() {
        cluster.create(NewTopic.named("keys").withPartitions(12));
        Map<String, List<String>> sent = new TreeMap<>();
        try (Producer<String, String> producer =
                cluster.producer().batchSizeBytes(512).build()) {
            for (int i = 0; i < 20_000; i++) {
                String key = "key " + i % 200;
                sent.computeIfAbsent(key, first -> new ArrayList<>()).add(Integer.toString(i));
                producer.send(ProducerRecord.of("keys", key, Integer.toString(i)));
            }
        }

        try (Consumer<String, String> consumer = cluster.consumer().build()) {
            consumer.assign(IntStream.range(0, 12)
                    .mapToObj(index -> new TopicPartition("keys", index))
                    .toList());
            List<ConsumerRecord<String, String>> records = take(consumer, 20_000);

            assertThat(records.stream().map(ConsumerRecord::partition).distinct())
                    .hasSize(12);
            assertThat(records.stream()
                            .collect(Collectors.groupingBy(
                                    ConsumerRecord::key,
                                    Collectors.mapping(ConsumerRecord::value, Collectors.toList()))))
                    .isEqualTo(sent);
        }
    }

    @Test
    void seeksByOffsetAndByTimeAcrossSegments() {
        TopicPartition partition = cluster.create(NewTopic.named("seek").withSetting("segment.bytes", "1024"));
        try (Producer<String, String> producer =
                cluster.producer().batchSizeBytes(200).build()) {
            IntStream.range(0, 300)
                    .forEach(i -> producer.send(
                            ProducerRecord.<String, String>of("seek", "at " + i).withTimestampMillis(1000L * i)));
        }

        try (Consumer<String, String> consumer = cluster.consumer().build()) {
            consumer.assign(List.of(partition));
            consumer.seekToTime(List.of(partition), Instant.ofEpochMilli(216_500));
            assertThat(take(consumer, 1).get(0).value()).isEqualTo("at 217");
            consumer.seek(partition, 41);
            assertThat(take(consumer, 1).get(0).value()).isEqualTo("at 41");
            consumer.seekToTime(List.of(partition), Instant.ofEpochSecond(300));
            assertThat(consumer.position(partition).offset()).isEqualTo(300);
        }
    }

    @Test
    void aPausedPartitionYieldsNothingAndResumesWhereItWas() {
        TopicPartition paused = cluster.create(NewTopic.named("pause").withPartitions(2));
        TopicPartition flowing = new TopicPartition("pause", 1);
        cluster.write(paused, "held");
        cluster.write(flowing, "flows");

        try (Consumer<String, String> consumer = cluster.consumer().build()) {
            consumer.assign(List.of(paused, flowing));
            consumer.pause(List.of(paused));
            assertThat(take(consumer, 1)).extracting(ConsumerRecord::value).containsExactly("flows");
            assertThat(consumer.poll(Duration.ofMillis(200))).isEmpty();
            consumer.resume(List.of(paused));
            assertThat(take(consumer, 1)).extracting(ConsumerRecord::value).containsExactly("held");
        }
    }

    @Test
    void recordsAreHeldUntilFetchMinBytesHaveGatheredOrTheWaitIsOver() {
        TopicPartition partition = cluster.create(NewTopic.named("gather"));
        try (Consumer<String, String> patient = cluster.consumer()
                        .fetchMinBytes(10_000)
                        .fetchMaxWait(Duration.ofHours(1))
                        .build();
                Consumer<String, String> hasty = cluster.consumer()
                        .fetchMinBytes(10_000)
                        .fetchMaxWait(Duration.ofMillis(100))
                        .build()) {
            for (Consumer<String, String> consumer : List.of(patient, hasty)) {
                consumer.assign(List.of(partition));
                await("it has subscribed")
                        .until(() -> consumer.poll(Duration.ZERO).isEmpty()
                                && consumer.currentLag(partition).isPresent());
            }

            cluster.write(partition, "small");
            assertThat(take(hasty, 1)).hasSize(1);
            assertThat(patient.poll(Duration.ofMillis(200))).isEmpty();

            cluster.write(partition, "x".repeat(10_000));
            assertThat(take(patient, 2)).hasSize(2);
        }
    }

    private static List<ConsumerRecord<String, String>> take(Consumer<String, String> consumer, int atLeast) {
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        await(atLeast + " records").pollInterval(Duration.ofMillis(1)).until(() -> {
            consumer.poll(Duration.ofMillis(100)).forEach(records::add);
            return records.size() >= atLeast;
        });
        return records;
    }
}
