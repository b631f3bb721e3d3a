package io.keelson.cluster;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.keelson.client.CompressionType;
import io.keelson.client.Consumer;
import io.keelson.client.GroupMetadata;
import io.keelson.client.NewTopic;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.Position;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.TransactionAbortedException;
import io.keelson.client.TransactionOutcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class TransactionsTest extends WithTransactions {
    @Test
    void aTransactionSpansTopicsAndHoldsCommittedReadersBackUntilItEnds() {
        TopicPartition left = cluster.create(NewTopic.named("left"));
        TopicPartition right = cluster.create(NewTopic.named("right"));
        try (Producer<String, String> producer = start(cluster.producer().compression(CompressionType.LZ4), "span")) {
            write(producer, "dropped", left, right);
            assertThat(producer.abortTransaction()).isEqualTo(TransactionOutcome.ABORTED);
            write(producer, "kept", left, right);
            cluster.write(left, "plain");
            assertThat(committed(left)).isEmpty();

            producer.commitTransaction();
            write(producer, "left open", right);
        }
        cluster.write(right, "after the close");

        assertCommitted(left, "kept", "plain");
        assertCommitted(right, "kept", "after the close");
        assertThat(cluster.values(left)).containsExactly("dropped", "kept", "plain");
    }

    @Test
    void aNewProducerFencesTheOldAndAbortsItsTransaction() {
        TopicPartition partition = cluster.create(NewTopic.named("fenced"));
        try (Producer<String, String> zombie = start(cluster.producer(), "twin")) {
            write(zombie, "zombie", partition);
            try (Producer<String, String> heir = start(cluster.producer(), "twin")) {
                write(heir, "heir", partition);
                zombie.send(ProducerRecord.of("fenced", "late"));

                assertThat(failedCommit(zombie).reason()).isEqualTo(Reason.PRODUCER_FENCED);
                assertThat(zombie.abortTransaction()).isEqualTo(TransactionOutcome.ABORTED);
                assertThatThrownBy(zombie::beginTransaction).hasMessageContaining("Another producer has taken over");
                assertThatThrownBy(zombie::initTransactions).hasMessageContaining("Another producer has taken over");
                heir.commitTransaction();
            }
        }
        assertCommitted(partition, "heir");
    }

    @Test
    void anAbandonedTransactionTimesOutAndItsProducerGoesOn() {
        TopicPartition partition = cluster.create(NewTopic.named("slow"));
        try (Producer<String, String> producer =
                start(cluster.producer().transactionTimeout(Duration.ofSeconds(2)), "slow")) {
            write(producer, "abandoned", partition);
            cluster.write(partition, "plain");
            assertCommitted(partition, "plain");

            producer.send(ProducerRecord.of("slow", "too late"));
            assertThat(failedCommit(producer)).hasMessageContaining("transaction.timeout.ms");
            producer.abortTransaction();
            write(producer, "next", partition);
            producer.commitTransaction();
        }
        assertCommitted(partition, "plain", "next");
    }

    @Test
    void offsetsTakeEffectWithTheirTransactionInTheOrderSent() {
        TopicPartition partition = cluster.create(NewTopic.named("offsets"));
        cluster.write(partition, "a", "b", "c", "d");
        try (Producer<String, String> producer = start(cluster.producer(), "offsets");
                Consumer<String, String> consumer =
                        member("offsets").enableAutoCommit(false).build()) {
            consumer.subscribe(List.of("offsets"));
            await("records").until(() -> !consumer.poll(Duration.ofMillis(100)).isEmpty());

            producer.beginTransaction();
            for (int offset = 0; offset <= 2; offset++) {
                producer.sendOffsetsToTransaction(at(partition, offset), consumer.groupMetadata());
            }
            producer.commitTransaction();
            producer.beginTransaction();
            producer.sendOffsetsToTransaction(at(partition, 3), consumer.groupMetadata());
            producer.abortTransaction();
            assertThat(consumer.committed(Set.of(partition)).get(partition).offset())
                    .isEqualTo(2);

            consumer.commitSync(at(partition, 4));
            assertThat(consumer.committed(Set.of(partition)).get(partition).offset())
                    .isEqualTo(4);

            producer.beginTransaction();
            assertThatThrownBy(() -> producer.sendOffsetsToTransaction(
                            at(partition, 1), new GroupMetadata("offsets", "stranger", 1)))
                    .isInstanceOf(TransactionAbortedException.class);
            assertThat(failedCommit(producer).reason()).isEqualTo(Reason.UNKNOWN_MEMBER);
        }
    }

    @Test
    void compactionKeepsTheCommittedValueOverALaterAbortedOne() {
        TopicPartition partition = cluster.create(NewTopic.named("table").withSetting("cleanup.policy", "compact"));
        try (Producer<String, String> producer = start(cluster.producer(), "table")) {
            for (String value : List.of("old", "new")) {
                write(producer, value, partition);
                producer.commitTransaction();
            }
            write(producer, "aborted", partition);
            producer.abortTransaction();
        }
        assertCommitted(partition, "old", "new");
        cluster.admin().compact(List.of(partition));

        await("the compaction")
                .untilAsserted(() -> assertThat(cluster.values(partition)).containsExactly("new"));
        assertThat(committed(partition)).containsExactly("new");
    }

    @Test
    void aRecordThatNeverLeftKeepsItsTransactionFromCommitting() {
        TopicPartition partition = cluster.create(NewTopic.named("partial"));
        try (Producer<String, String> producer = start(cluster.producer(), "partial")) {
            write(producer, "half", partition);
            producer.send(ProducerRecord.of("partial", "x".repeat(2 << 20)));
            assertThat(failedCommit(producer).reason()).isEqualTo(Reason.RECORD_TOO_LARGE);
            producer.abortTransaction();

            write(producer, "half", partition);
            producer.send(ProducerRecord.of("__transactions", "forged"));
            assertThat(failedCommit(producer).reason()).isEqualTo(Reason.INTERNAL_TOPIC);
        }
        cluster.write(partition, "plain");
        assertCommitted(partition, "plain");
    }

    @Test
    void callsOutOfOrderAndBadSettingsAreExplained() {
        try (Producer<String, String> plain = cluster.producer().build();
                Producer<String, String> patient = cluster.producer()
                        .transactionalId("patient")
                        .transactionTimeout(Duration.ofDays(1))
                        .build();
                Producer<String, String> producer =
                        cluster.producer().transactionalId("order").build()) {
            assertIllegal(plain::beginTransaction, "transactional.id");
            assertThatThrownBy(patient::initTransactions).hasMessageContaining("transaction.max.timeout.ms");
            assertIllegal(producer::beginTransaction, "initTransactions first");
            producer.initTransactions();
            assertIllegal(producer::initTransactions, "already");
            assertIllegal(() -> producer.send(ProducerRecord.of("left", "stray")), "beginTransaction first");
            assertIllegal(producer::abortTransaction, "beginTransaction first");
            producer.beginTransaction();
            assertIllegal(producer::beginTransaction, "already open");
            producer.commitTransaction();
            assertIllegal(producer::commitTransaction, "beginTransaction first");
        }
        assertThatThrownBy(() -> cluster.producer().transactionalId("").build())
                .hasMessageContaining("transactional.id cannot be");
    }

    @Test
    void commitsAreAllOrNothingWhileTheirCoordinatorIsKilled() {
        TopicPartition debits = cluster.create(NewTopic.named("debits"));
        TopicPartition credits = cluster.create(NewTopic.named("credits"));
        List<String> values = new ArrayList<>();
        try (Producer<String, String> producer = start(cluster.producer(), "bank")) {
            int coordinator = cluster.admin().describeTransaction("bank").coordinator();
            write(producer, "first", debits, credits);
            CompletableFuture<Void> killed = CompletableFuture.runAsync(() -> cluster.kill(coordinator));
            producer.commitTransaction();
            values.add("first");
            for (int after = 0; after < 3; after += killed.isDone() ? 1 : 0) {
                values.add("transfer " + values.size());
                write(producer, values.get(values.size() - 1), debits, credits);
                producer.commitTransaction();
            }
            killed.join();
            assertCommitted(debits, values.toArray(String[]::new));
            assertCommitted(credits, values.toArray(String[]::new));
        } finally {
            cluster.startAll();
        }
    }

    @Test
    void aThreadThatWasInterruptedStillAbortsAsItCloses() {
        TopicPartition partition = cluster.create(NewTopic.named("interrupted"));
        try (Producer<String, String> producer =
                start(cluster.producer().transactionTimeout(Duration.ofMinutes(10)), "interrupted")) {
            write(producer, "left open", partition);
            Thread.currentThread().interrupt();
        }
        assertThat(Thread.interrupted()).isTrue();
        assertThat(cluster.admin().describeTransaction("interrupted").state().name())
                .isIn("ABORTING", "IDLE");
    }

    private static Map<TopicPartition, OffsetAndMetadata> at(TopicPartition partition, long offset) {
        return Map.of(partition, OffsetAndMetadata.of(Position.at(offset)));
    }

    private static TransactionAbortedException failedCommit(Producer<String, String> producer) {
        return assertThrows(TransactionAbortedException.class, producer::commitTransaction);
    }

    private static void assertIllegal(Runnable call, String words) {
        assertThatThrownBy(call::run).isInstanceOf(IllegalStateException.class).hasMessageContaining(words);
    }
}
