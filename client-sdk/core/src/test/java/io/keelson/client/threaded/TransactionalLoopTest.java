package io.keelson.client.threaded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.ConsumerRecords;
import io.keelson.client.Deserializers;
import io.keelson.client.ExactlyOnceLoop;
import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.Position;
import io.keelson.client.Producer;
import io.keelson.client.Reason;
import io.keelson.client.Serializers;
import io.keelson.client.TimestampType;
import io.keelson.client.TopicPartition;
import io.keelson.client.TransactionAbortedException;
import io.keelson.client.TransactionOutcome;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The loop between scripted clients. Its input is offsets 10 to 12 of one partition, and it stops at their end. */
class TransactionalLoopTest {
    private static final TopicPartition INPUT = new TopicPartition("in", 0);
    private static final long END_OFFSET = 13;

    /** What the producer's next calls of each name throw or return, in place of plain success. */
    private final Map<String, Deque<Object>> script = new HashMap<>();

    private final List<Long> processed = new ArrayList<>();
    private final List<Long> offered = new ArrayList<>();
    private final List<String> lifecycle = new ArrayList<>();
    private Duration timeout = Duration.ofHours(1);
    private Runnable onRecord = () -> {};
    private long position = 10;
    private ExactlyOnceLoop loop;

    @Test
    void refusedOffsetsSendItBackToWhereThePollBegan() {
        on("sendOffsetsToTransaction", new TransactionAbortedException(Reason.PARTITION_NOT_OWNED, "Lost."));
        run();

        assertThat(processed).containsExactly(10L, 11L, 12L, 10L, 11L, 12L);
    }

    @ParameterizedTest
    @CsvSource({"COMMITTED, 3", "ABORTED, 6"})
    void anUnknownCommitIsSettledBeforeItIsRepeated(TransactionOutcome truth, int count) {
        OutcomeUnknownException unknown = new OutcomeUnknownException(Reason.COORDINATOR_UNAVAILABLE, "Unknown.");
        on("commitTransaction", unknown);
        on("abortTransaction", unknown, unknown, truth);
        run();

        assertThat(processed).hasSize(count);
    }

    @ParameterizedTest
    @EnumSource(names = {"PRODUCER_FENCED", "RECORD_TOO_LARGE", "UNKNOWN_TOPIC"})
    void whatNoRetryCanMendEndsIt(Reason reason) {
        KeelsonException failure = new TransactionAbortedException(reason, "For good.");
        on("commitTransaction", failure);

        assertThatThrownBy(this::run).isSameAs(failure);
        assertThat(lifecycle).containsExactly("init", "producer closed", "consumer closed");
    }

    @Test
    void anIdThatExpiredGetsANewProducer() {
        KeelsonException expired = new TransactionAbortedException(Reason.UNKNOWN_TRANSACTIONAL_ID, "Expired.");
        on("commitTransaction", expired);
        on("beginTransaction", "begun", expired);
        run();

        assertThat(lifecycle).containsExactly("init", "producer closed", "init", "producer closed", "consumer closed");
        assertThat(processed).containsExactly(10L, 11L, 12L, 10L, 11L, 12L);
    }

    @Test
    void anOutageWhileItRenewsItsIdIsWaitedOut() {
        on("beginTransaction", new KeelsonException(Reason.UNKNOWN_TRANSACTIONAL_ID, "Expired."));
        on("initTransactions", "done", new KeelsonException(Reason.UNREACHABLE, "Down."));
        run();

        assertThat(offered).containsExactly(13L);
    }

    @Test
    void recordsThatTimedOutTogetherAreTriedInSmallerParts() {
        on("commitTransaction", new TransactionAbortedException(Reason.TRANSACTION_ENDED, "Timed out."));
        run();

        assertThat(offered).containsExactly(13L, 11L, 13L);
    }

    @Test
    void aPollThatWouldOutlastTheTimeoutIsCommittedInParts() {
        timeout = Duration.ZERO;
        run();

        assertThat(processed).containsExactly(10L, 11L, 12L);
        assertThat(offered).containsExactly(11L, 12L, 13L);
    }

    @Test
    void aStopCommitsOnlyWhatWasProcessed() {
        onRecord = () -> loop.stop();
        run();

        assertThat(offered).containsExactly(11L);
        assertThatThrownBy(loop::run).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void theTransactionalIdIsGivenOrLastsWithTheInstanceOrIsNew() {
        assertThat(idFor(Map.of(), Map.of("transactional.id", "mine"))).isEqualTo("mine");
        assertThat(idFor(Map.of("group.instance.id", "pod-1"), Map.of())).isEqualTo("billing/pod-1");
        assertThat(idFor(Map.of(), Map.of())).startsWith("billing/").isNotEqualTo(idFor(Map.of(), Map.of()));
    }

    @ParameterizedTest
    @CsvSource({"isolation.level, read_uncommitted", "enable.auto.commit, true"})
    void aSettingThatWouldBreakTheGuaranteeIsRefused(String name, String value) {
        assertThatThrownBy(() -> idFor(Map.of(name, value), Map.of())).hasMessageContaining("needs " + name);
    }

    private static String idFor(Map<String, String> consumer, Map<String, String> producer) {
        return LoopSetup.of(
                        Consumer.builder("node:7400", Deserializers.bytes(), Deserializers.bytes())
                                .groupId("billing")
                                .setAll(consumer),
                        Producer.builder("node:7400", Serializers.bytes(), Serializers.bytes())
                                .setAll(producer))
                .transactionalId();
    }

    private void on(String call, Object... results) {
        script.put(call, new ArrayDeque<>(List.of(results)));
    }

    private void run() {
        loop = new TransactionalLoop<String, String, String, String>(
                () -> LoopWork.of(fake(Consumer.class, this::consume), (record, output) -> {
                    processed.add(record.offset());
                    onRecord.run();
                }),
                List.of(INPUT.topic()),
                () -> fake(Producer.class, this::produce),
                timeout);
        loop.run();
    }

    private Object consume(String call, Object[] arguments) {
        switch (call) {
            case "poll" -> {
                List<ConsumerRecord<String, String>> records = LongStream.range(position, END_OFFSET)
                        .mapToObj(offset -> new ConsumerRecord<>(
                                INPUT, "id", offset, 0, 0, TimestampType.values()[0], "key", "value", List.of()))
                        .toList();
                position = END_OFFSET;
                if (records.isEmpty()) {
                    loop.stop();
                }
                return new ConsumerRecords<>(records);
            }
            case "assignment" -> {
                return Set.of();
            }
            case "seek" -> position = ((Position) arguments[1]).offset();
            case "close" -> lifecycle.add("consumer closed");
            default -> {}
        }
        return null;
    }

    private Object produce(String call, Object[] arguments) {
        switch (call) {
            case "initTransactions" -> lifecycle.add("init");
            case "close" -> lifecycle.add("producer closed");
            case "sendOffsetsToTransaction" ->
                offered.add(((OffsetAndMetadata) ((Map<?, ?>) arguments[0]).get(INPUT)).offset());
            default -> {}
        }
        Object result = script.getOrDefault(call, new ArrayDeque<>()).poll();
        if (result instanceof RuntimeException failure) {
            throw failure;
        }
        return result != null ? result : TransactionOutcome.ABORTED;
    }

    @SuppressWarnings("unchecked")
    private static <T> T fake(Class<?> type, BiFunction<String, Object[], Object> answer) {
        return (T) java.lang.reflect.Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> answer.apply(method.getName(), arguments));
    }
}
