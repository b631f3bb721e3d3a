package io.keelson.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerBuilder;
import io.keelson.client.DeadLetter;
import io.keelson.client.Deserializers;
import io.keelson.client.HandlerLoop;
import io.keelson.client.HandlerLoopBuilder;
import io.keelson.client.Header;
import io.keelson.client.KeelsonException;
import io.keelson.client.NewTopic;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Serializers;
import io.keelson.client.TopicPartition;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The handler loop, and {@code keelson dlq}. */
@SuppressWarnings("try")
@Tag("long")
class DeadLetterTest extends WithTransactions {
    private final List<String> tried = new CopyOnWriteArrayList<>();

    @Test
    void aRecordThatKeepsFailingMovesOnceWithItsOriginAndIsSentBackOnceToItsGroupAlone() {
        TopicPartition orders = cluster.create(NewTopic.named("orders"));
        try (Producer<String, String> producer = cluster.producer().build()) {
            Stream.of("1", "bad", "2")
                    .forEach(value -> producer.send(ProducerRecord.of("orders", "key", value)
                            .withHeaders(List.of(
                                    Header.of("trace", "t"), Header.of(DeadLetter.FOR_GROUP, "upstream/other")))));
        }
        AtomicBoolean isMended = new AtomicBoolean();
        List<String> audited = new CopyOnWriteArrayList<>();
        try (Running billing = start(loop("billing", "orders").attempts(3), record -> {
                    if (record.value().equals("bad") && !isMended.get()) {
                        throw new IOException("no\nway", new ArithmeticException("root"));
                    }
                });
                Running audit = run(loop("audit", "orders").build(record -> audited.add(record.value())))) {
            awaitOffset("billing", 3);
            assertThat(tried).containsExactly("1", "bad", "bad", "bad", "2");
            assertCommitted(new TopicPartition("billing-dead-letters", 0), "bad");
            assertThat(cluster.keelson("dlq list billing-dead-letters")
                            .succeeds()
                            .out())
                    .containsPattern("orders-0@1 +billing +3 +key +java.io.IOException: no.u000away; caused by"
                            + " java.lang.ArithmeticException: root");
            assertThat(cluster.keelson("dlq list billing-dead-letters --json")
                            .succeeds()
                            .out())
                    .contains(
                            "\"value\":\"bad\"",
                            "\"origin\":{\"topic\":\"orders\",\"partition\":0,\"offset\":1}",
                            "\"attempts\":3");

            isMended.set(true);
            assertThat(cluster.keelson("dlq redrive billing-dead-letters")
                            .succeeds()
                            .err())
                    .contains("Sent back 1 record ");
            assertThat(cluster.keelson("dlq redrive billing-dead-letters")
                            .succeeds()
                            .err())
                    .contains("Sent back 0 records");

            awaitOffset("billing", 5);
            awaitOffset("audit", 5);
        }
        assertThat(tried).containsExactly("1", "bad", "bad", "bad", "2", "bad");
        assertThat(audited).containsExactly("1", "bad", "2");
        assertThat(cluster.read(orders).get(3).headers())
                .containsExactly(Header.of("trace", "t"), Header.of(DeadLetter.FOR_GROUP, "orders/billing"));
        assertThat(cluster.keelson("dlq list billing-dead-letters").succeeds().err())
                .contains("No dead letter is waiting");
        assertThat(committed("billing-dead-letters")).isEmpty();
    }

    @Test
    void aPartitionInBackOffHoldsUpNoOther() {
        TopicPartition stuck = cluster.create(NewTopic.named("slow").withPartitions(2));
        cluster.write(stuck, "bad", "behind");
        try (Running running = start(
                loop("slow", "slow").backoff(Duration.ofHours(1), Duration.ofHours(1)),
                record -> Integer.parseInt(record.value()))) {
            await("the first attempt").until(() -> tried.contains("bad"));
            cluster.write(new TopicPartition("slow", 1), "1");
            await("the other partition").until(() -> tried.contains("1"));
        }

        assertThat(tried).containsExactly("bad", "1");
        assertThat(cluster.admin().describeGroup("slow").partitions())
                .noneMatch(progress -> progress.topicPartition().equals(stuck)
                        && progress.committedOffset().orElse(0) > 0);
    }

    @Test
    void aRecordThatCannotBeDeserializedTakesTheSameRoad() {
        cluster.write(cluster.create(NewTopic.named("numbers")), "too short", "12345678");
        List<Long> handled = new CopyOnWriteArrayList<>();
        ConsumerBuilder<String, Long> consumer = Consumer.builder(
                        cluster.bootstrap(), Deserializers.strings(), Deserializers.longs())
                .groupId("numbers");

        try (Running running = run(HandlerLoop.builder(consumer, List.of("numbers"))
                .backoff(Duration.ofHours(1), Duration.ofHours(1))
                .noRetryFor(IllegalArgumentException.class)
                .build(record -> handled.add(record.value())))) {
            awaitOffset("numbers", 2);
        }

        assertThat(handled).containsExactly(0x3132333435363738L);
        assertCommitted(new TopicPartition("numbers-dead-letters", 0), "too short");
    }

    @Test
    void aLetterWhoseOffsetIsRefusedIsNotInTheTopic() {
        cluster.write(cluster.create(NewTopic.named("stall")), "bad");
        HandlerLoopBuilder<String, String> builder = HandlerLoop.builder(
                        member("stall").maxPollInterval(Duration.ofSeconds(1)), List.of("stall"))
                .attempts(1);

        try (Running running = start(builder, record -> {
            if (tried.size() == 1) {
                await("its removal")
                        .until(() ->
                                cluster.admin().describeGroup("stall").members().isEmpty());
            }
            throw new IOException("No");
        })) {
            awaitOffset("stall", 1);
        }

        assertThat(tried).containsExactly("bad", "bad");
        assertCommitted(new TopicPartition("stall-dead-letters", 0), "bad");
    }

    @Test
    void aRedriveStopsAtWhatItCannotSendAndSaysHowToGoOn() {
        cluster.write(cluster.create(NewTopic.named("gone")), "a", "b");
        TopicPartition elsewhere = cluster.create(NewTopic.named("elsewhere"));
        try (Running running = start(loop("gone", "gone").attempts(1), record -> Integer.parseInt(record.value()))) {
            awaitOffset("gone", 2);
        }
        cluster.admin().deleteTopic("gone");
        cluster.write(new TopicPartition("gone-dead-letters", 0), "a stranger");

        cluster.keelson("dlq redrive gone-dead-letters")
                .failsWith("Sent back 0 records", "'gone-0', which no longer exists", "--to");
        cluster.keelson("dlq redrive gone-dead-letters --to elsewhere --max 1").succeeds();
        cluster.keelson("dlq redrive gone-dead-letters --to elsewhere")
                .failsWith("Sent back 1 record", "is no dead letter", "topic trim");

        assertCommitted(elsewhere, "a", "b");
        assertThat(committed("gone-dead-letters")).containsExactly("a stranger");
    }

    @Test
    void redrivesThatRaceOrAreKilledSendEachLetterOnceAndStopAtOneThatIsRefused() {
        TopicPartition origin = cluster.create(NewTopic.named("raced").withSetting("max.message.bytes", "20000"));
        cluster.create(NewTopic.named("raced-dead"));
        List<String> values = IntStream.range(0, 5000).mapToObj(String::valueOf).toList();
        byte[] tooLarge = new byte[30_000];
        new Random(1).nextBytes(tooLarge);
        try (Producer<byte[], byte[]> producer = Producer.builder(
                        cluster.bootstrap(), Serializers.bytes(), Serializers.bytes())
                .build()) {
            Stream.concat(values.stream().map(value -> value.getBytes(UTF_8)), Stream.of(tooLarge))
                    .map(value ->
                            new DeadLetter(new DeadLetter.Original(origin, 0, 0, null, value, List.of()), "g", 1, "No"))
                    .forEach(letter -> producer.send(letter.toRecord("raced-dead")));
        }
        List<Run> racing =
                List.of(cluster.keelson("dlq redrive raced-dead"), cluster.keelson("dlq redrive raced-dead"));
        await("the first letters").pollInterval(Duration.ofMillis(1)).until(() -> endOf(origin) > 0);
        racing.forEach(Run::kill);

        cluster.keelson("dlq redrive raced-dead")
                .failsWith("at offset 5000 was refused", "max.message.bytes", "--before 5001");

        assertCommitted(origin, values.toArray(String[]::new));
    }

    @Test
    void aTopicThatWouldLoseLettersIsRefused() {
        cluster.create(NewTopic.named("compacted").withSetting("cleanup.policy", "compact"));

        assertThatThrownBy(loop("g", "any").deadLetterTopic("compacted").build(record -> {})::run)
                .hasMessageContaining("would lose dead letters");
        assertThatThrownBy(() -> loop("g", "any").deadLetterTopic("any").build(record -> {}))
                .hasMessageContaining("its own dead letters");
        assertThatThrownBy(() -> loop("a group", "any").build(record -> {}))
                .hasMessageContaining("another deadLetterTopic");
    }

    private static HandlerLoopBuilder<String, String> loop(String group, String topic) {
        return HandlerLoop.builder(member(group), List.of(topic)).backoff(Duration.ofMillis(10), Duration.ofMillis(50));
    }

    private Running start(HandlerLoopBuilder<String, String> builder, HandlerLoop.Handler<String, String> handler) {
        return run(builder.build(record -> {
            tried.add(record.value());
            handler.handle(record);
        }));
    }

    private static Running run(HandlerLoop loop) {
        return Running.of(loop::run, loop::stop);
    }

    private static void awaitOffset(String group, long offset) {
        await(group + " commits")
                .ignoreExceptionsInstanceOf(KeelsonException.class)
                .untilAsserted(
                        () -> assertThat(cluster.admin().describeGroup(group).partitions())
                                .anyMatch(progress -> progress.committedOffset().equals(OptionalLong.of(offset))));
    }
}
