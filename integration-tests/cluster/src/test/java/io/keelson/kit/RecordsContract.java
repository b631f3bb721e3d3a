package io.keelson.kit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.client.Acks;
import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.EndOffset;
import io.keelson.client.Header;
import io.keelson.client.KeelsonException;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OffsetAndTimestamp;
import io.keelson.client.PartitionDescription;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.ReadException;
import io.keelson.client.Reason;
import io.keelson.client.Receipt;
import io.keelson.client.TimestampType;
import io.keelson.client.TopicPartition;
import io.keelson.client.WakeupException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Writing and reading, with no group. */
abstract class RecordsContract extends ClientContract {
    @Test
    void aRecordIsReadAsItWasSentAtThePlaceThatItsReceiptNames() {
        List<Header> headers = List.of(Header.of("h", "1"), new Header("h", null));
        Receipt receipt = producer()
                .send(ProducerRecord.<String, String>of(topic, "d", null)
                        .withTimestampMillis(5)
                        .withHeaders(headers))
                .join();
        Consumer<String, String> consumer = consumer();
        consumer.assign(List.of(zero, one));

        ConsumerRecord<String, String> record = take(consumer, 1).get(0);

        assertThat(record)
                .isEqualTo(new ConsumerRecord<>(
                        one,
                        receipt.topicId(),
                        0,
                        record.leaderEpoch(),
                        5,
                        TimestampType.CREATE_TIME,
                        "d",
                        null,
                        headers));
        assertThat(receipt.nextPosition()).contains(record.nextPosition()).contains(consumer.position(one));
        assertThat(consumer.currentLag(one)).hasValue(0);
        assertThat(consumer.partitionsFor(topic))
                .map(PartitionDescription::topicPartition)
                .containsExactly(zero, one);
    }

    @Test
    void aSendThatCannotBeWrittenFailsItsFutureAndDoesNotThrow() {
        Producer<String, String> producer = producer();
        assertFails(
                NotWrittenException.class, Reason.UNKNOWN_TOPIC, producer.send(ProducerRecord.of("typo", "a"))::join);
        assertFails(
                NotWrittenException.class,
                Reason.UNKNOWN_PARTITION,
                producer.send(to(new TopicPartition(topic, 2), "a"))::join);
        assertFails(
                NotWrittenException.class, Reason.RECORD_TOO_LARGE, producer.send(to(zero, "x".repeat(2 << 20)))::join);
        assertThat(producer.send(to(zero, "a")).join().offset()).hasValue(0);
        producer.close();
        assertFails(NotWrittenException.class, Reason.CLOSED, producer.send(to(zero, "a"))::join);
    }

    @Test
    void flushWaitsForCallbacksAndAReceiptWithNoAcksHasNoOffset() {
        List<Receipt> receipts = new CopyOnWriteArrayList<>();
        Producer<String, String> producer = producer("acks=0");
        producer.send(to(zero, "a"), (receipt, failure) -> receipts.add(receipt));
        producer.flush();

        assertThat(receipts)
                .singleElement()
                .matches(receipt -> receipt.offset().isEmpty() && receipt.acks() == Acks.NONE);
    }

    @Test
    void seeksAndLookUpsFindTheirOffsets() {
        Producer<String, String> producer = producer();
        Stream.of(10, 20, 30)
                .forEach(time -> producer.send(to(zero, "at " + time).withTimestampMillis(time))
                        .join());
        Consumer<String, String> consumer = consumer("max.poll.records=1", "auto.offset.reset=latest");
        consumer.assign(List.of(zero));

        assertThat(consumer.position(zero).offset()).isEqualTo(3);
        consumer.seekToTime(List.of(zero), Instant.ofEpochMilli(15));
        assertThat(values(consumer, 1)).containsExactly("at 20");
        consumer.seekToBeginning(List.of(zero));
        assertThat(values(consumer, 1)).containsExactly("at 10");
        assertThat(consumer.currentLag(zero)).hasValue(2);
        consumer.seekToEnd(List.of(zero));
        assertThat(consumer.position(zero).offset()).isEqualTo(3);
        assertThat(consumer.beginningOffsets(List.of(zero))).containsEntry(zero, 0L);
        assertThat(consumer.endOffsets(List.of(zero))).containsEntry(zero, new EndOffset(3, true));
        assertThat(consumer.offsetsForTimes(Map.of(zero, Instant.ofEpochMilli(30), one, Instant.EPOCH)))
                .isEqualTo(Map.of(zero, new OffsetAndTimestamp(2, 30)));
    }

    @Test
    void aPausedPartitionKeepsItsRecordsUntilItIsResumed() {
        write(zero, "paused");
        write(one, "free");
        Consumer<String, String> consumer = consumer();
        consumer.assign(List.of(zero, one));
        consumer.pause(List.of(zero));

        assertThat(values(consumer, 1)).containsExactly("free");
        assertThat(consumer.paused()).containsExactly(zero);
        consumer.resume(List.of(zero));
        assertThat(values(consumer, 1)).containsExactly("paused");
    }

    @Test
    void aRecordThatCannotBeDeserializedStopsItsPartitionUntilASeek() {
        write(zero, "1", "two", "3");
        Consumer<String, Integer> consumer = consumer((name, bytes) -> Integer.valueOf(new String(bytes, UTF_8)));
        consumer.assign(List.of(zero));

        assertThat(values(consumer, 1)).containsExactly(1);
        assertFails(ReadException.class, Reason.SERIALIZATION, () -> take(consumer, 1));
        assertFails(ReadException.class, Reason.SERIALIZATION, () -> take(consumer, 1));
        consumer.seek(zero, 2);
        assertThat(values(consumer, 1)).containsExactly(3);
    }

    @Test
    void withNoResetAPositionMustBeGivenAndBeInTheLog() {
        Consumer<String, String> consumer = consumer("auto.offset.reset=none");
        consumer.assign(List.of(zero));

        assertFails(ReadException.class, Reason.NO_POSITION, () -> take(consumer, 1));
        consumer.seek(zero, 7);
        assertFails(ReadException.class, Reason.OFFSET_OUT_OF_RANGE, () -> take(consumer, 1));
    }

    @Test
    void aWaitingPollEndsWithARecordOrAWakeup() {
        Consumer<String, String> consumer = consumer();
        consumer.assign(List.of(zero));
        Supplier<CompletableFuture<Integer>> poll = () -> CompletableFuture.supplyAsync(
                () -> consumer.poll(Duration.ofHours(1)).count());

        CompletableFuture<Integer> fed = poll.get();
        write(zero, "a");
        assertThat(fed.join()).isEqualTo(1);
        CompletableFuture<Integer> woken = poll.get();
        consumer.wakeup();
        assertFails(WakeupException.class, Reason.WOKEN, woken::join);
    }

    @Test
    void misuseIsRefused() {
        Consumer<String, String> consumer = consumer();
        assertThatThrownBy(() -> consumer.poll(Duration.ZERO)).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> consumer.seek(zero, 0)).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> consumer.subscribe(List.of(topic))).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(consumer::commitSync).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(producer()::beginTransaction).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> producer("transactional.id=t").send(to(zero, "a")))
                .isInstanceOf(IllegalStateException.class);
        assertFails(KeelsonException.class, Reason.INVALID_SETTING, () -> producer("lingr.ms=1"));
        consumer.close();
        assertFails(KeelsonException.class, Reason.CLOSED, consumer::assignment);
    }
}
