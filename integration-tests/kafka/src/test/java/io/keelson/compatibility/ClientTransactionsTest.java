package io.keelson.compatibility;

import static io.keelson.cluster.Sandbox.await;
import static io.keelson.compatibility.Clients.READ_COMMITTED;
import static io.keelson.compatibility.Clients.join;
import static io.keelson.compatibility.Clients.numbered;
import static io.keelson.compatibility.Clients.recordFor;
import static io.keelson.compatibility.Clients.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Kafka's transactional producer. Release 4 uses the second protocol (KIP-890), and release 3 the first. */
class ClientTransactionsTest {
    @RegisterExtension
    static final Testbed KEELSON = new Testbed();

    private final Clients clients = KEELSON.clients();

    @Test
    void readersOfCommittedRecordsSkipTheAbortedAndWaitForTheOpen() {
        List<TopicPartition> topic = clients.createTopic("outcomes", 3);
        try (Producer<String, String> producer = transactional("outcomes")) {
            begin(producer, topic, "committed");
            producer.commitTransaction();
            begin(producer, topic, "aborted");
            producer.abortTransaction();
            begin(producer, topic, "open");
            clients.write(topic, List.of("plain", "plain", "plain"));

            for (TopicPartition partition : topic) {
                assertThat(clients.values(List.of(partition))).containsExactly("committed", "aborted", "open", "plain");
                assertThat(clients.values(List.of(partition), READ_COMMITTED)).containsExactly("committed");
            }
            assertThat(describe("outcomes").state()).isEqualTo(TransactionState.ONGOING);
            assertThat(describe("outcomes").topicPartitions()).containsExactlyInAnyOrderElementsOf(topic);

            producer.commitTransaction();
            topic.forEach(partition -> awaitCommitted(partition, "committed", "open", "plain"));
        }
    }

    @Test
    void theSecondProtocolTakesANewEpochForEachTransactionAndTheFirstDoesNot() {
        List<TopicPartition> topic = clients.createTopic("epochs", 1);
        try (Producer<String, String> producer = transactional("epochs")) {
            int firstEpoch = describe("epochs").producerEpoch();
            for (String value : numbered("transaction", 0, 3)) {
                begin(producer, topic, value);
                producer.commitTransaction();
            }

            assertThat(describe("epochs").producerEpoch() - firstEpoch)
                    .isEqualTo(clients.release().startsWith("3.") ? 0 : 3);
        }
    }

    @Test
    void aSuccessorFencesItsPredecessorAndAbortsWhatThatLeftOpen() {
        List<TopicPartition> topic = clients.createTopic("fenced", 1);
        try (Producer<String, String> zombie = transactional("fenced")) {
            begin(zombie, topic, "from the zombie");

            try (Producer<String, String> successor = transactional("fenced")) {
                assertThatThrownBy(zombie::commitTransaction).isInstanceOf(ProducerFencedException.class);
                begin(successor, topic, "from the successor");
                successor.commitTransaction();
            }
        }

        awaitCommitted(topic.get(0), "from the successor");
    }

    @Test
    void aFencedProducerCannotWrite() {
        List<TopicPartition> topic = clients.createTopic("evicted", 1);
        try (Producer<String, String> zombie = transactional("evicted")) {
            begin(zombie, topic, "before");
            join(clients.admin().fenceProducers(List.of("evicted")).all());

            assertThatThrownBy(zombie.send(recordFor(topic.get(0), "after"))::get)
                    .hasCauseInstanceOf(InvalidProducerEpochException.class);
        }

        assertThat(clients.values(topic)).containsExactly("before");
        assertThat(clients.values(topic, READ_COMMITTED)).isEmpty();
    }

    @Test
    void aTransactionThatOutlastsItsTimeoutIsAborted() {
        List<TopicPartition> topic = clients.createTopic("overdue", 1);
        try (Producer<String, String> producer =
                clients.producer("transactional.id=overdue", "transaction.timeout.ms=1500")) {
            producer.initTransactions();
            begin(producer, topic, "too slow");
            clients.write(topic, List.of("behind it"));

            awaitCommitted(topic.get(0), "behind it");
            assertThatThrownBy(producer::commitTransaction)
                    .isInstanceOfAny(
                            ProducerFencedException.class,
                            InvalidProducerEpochException.class,
                            InvalidTxnStateException.class);
        }
    }

    @ParameterizedTest
    @MethodSource("io.keelson.compatibility.GroupMode#available")
    void offsetsCommitAndAbortWithTheTransaction(GroupMode mode) {
        String name = "offsets-" + mode;
        TopicPartition input = clients.createTopic(name, 1).get(0);
        clients.write(List.of(input), numbered("record", 0, 10));
        try (Producer<String, String> producer = transactional(name);
                Consumer<String, String> consumer = mode.consumer(clients, name, "enable.auto.commit=false")) {
            consumer.subscribe(List.of(name));
            take(consumer, 10);

            producer.beginTransaction();
            producer.sendOffsetsToTransaction(Map.of(input, new OffsetAndMetadata(4)), consumer.groupMetadata());
            assertThat(clients.committedOffsets(name)).isEmpty();
            assertThatThrownBy(() -> consumer.committed(Set.of(input), Duration.ofMillis(300)))
                    .as("a consumer waits for offsets that are pending")
                    .isInstanceOf(TimeoutException.class);
            producer.commitTransaction();
            assertThat(consumer.committed(Set.of(input)).get(input).offset()).isEqualTo(4);

            producer.beginTransaction();
            producer.sendOffsetsToTransaction(Map.of(input, new OffsetAndMetadata(9)), consumer.groupMetadata());
            producer.abortTransaction();
            assertThat(consumer.committed(Set.of(input)).get(input).offset()).isEqualTo(4);

            ConsumerGroupMetadata formerMember = consumer.groupMetadata();
            consumer.unsubscribe();
            await("it has left")
                    .until(() -> join(clients.admin()
                                    .describeConsumerGroups(List.of(name))
                                    .all())
                            .get(name)
                            .members()
                            .isEmpty());
            producer.beginTransaction();
            assertThatThrownBy(() ->
                            producer.sendOffsetsToTransaction(Map.of(input, new OffsetAndMetadata(10)), formerMember))
                    .isInstanceOf(CommitFailedException.class);
            producer.abortTransaction();
            assertThat(clients.committedOffsets(name)).containsExactly(entry(input, 4L));
        }
    }

    private Producer<String, String> transactional(String id) {
        Producer<String, String> producer = clients.producer("transactional.id=" + id);
        producer.initTransactions();
        return producer;
    }

    private static void begin(Producer<String, String> producer, List<TopicPartition> partitions, String value) {
        producer.beginTransaction();
        partitions.forEach(partition -> producer.send(recordFor(partition, value)));
        producer.flush();
    }

    /** The markers follow the coordinator's answer. */
    private void awaitCommitted(TopicPartition partition, String... values) {
        await("the markers")
                .untilAsserted(() -> assertThat(clients.values(List.of(partition), READ_COMMITTED))
                        .containsExactly(values));
    }

    private TransactionDescription describe(String id) {
        return join(clients.admin().describeTransactions(List.of(id)).description(id));
    }
}
