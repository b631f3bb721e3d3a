package io.keelson.compatibility;

import static io.keelson.cluster.Sandbox.await;
import static io.keelson.compatibility.Clients.READ_COMMITTED;
import static io.keelson.compatibility.Clients.join;
import static io.keelson.compatibility.Clients.numbered;
import static io.keelson.compatibility.Clients.recordFor;
import static io.keelson.compatibility.Clients.take;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka's clients while a node gets SIGKILL. The kill comes from another thread, so it finds requests in flight. */
class ClientFailoverTest {
    @RegisterExtension
    static final Testbed KEELSON = new Testbed();

    private final Clients clients = KEELSON.clients();

    @Test
    void anIdempotentProducerAndAReaderLoseNothingAndRepeatNothingWhenALeaderDies() throws Exception {
        List<TopicPartition> topic = clients.createTopic("idempotent", 3);
        List<Future<RecordMetadata>> receipts = new ArrayList<>();
        List<ConsumerRecord<String, String>> followed = new ArrayList<>();
        try (Producer<String, String> producer = clients.producer("batch.size=300", "linger.ms=0");
                Consumer<String, String> reader = clients.consumer("auto.offset.reset=none")) {
            reader.assign(topic);
            topic.forEach(partition -> reader.seek(partition, 0));
            Runnable round = () -> {
                for (int i = 0; i < 300; i++) {
                    receipts.add(producer.send(recordFor(topic.get(i % 3), "record " + receipts.size())));
                }
                reader.poll(Duration.ofMillis(5)).forEach(followed::add);
            };
            repeatUntil("the reader has begun", round, () -> followed.size() > 1000);

            int leader = KEELSON.cluster().leaderOf(new io.keelson.client.TopicPartition("idempotent", 0));
            CompletableFuture<Void> kill =
                    CompletableFuture.runAsync(() -> KEELSON.cluster().kill(leader));
            repeatUntil("the leader is dead", round, kill::isDone);
            kill.join();
            IntStream.range(0, 5).forEach(more -> round.run());
            producer.flush();
            followed.addAll(take(reader, receipts.size() - followed.size()));
        }

        Set<String> acknowledged = new HashSet<>();
        for (int i = 0; i < receipts.size(); i++) {
            assertThat(receipts.get(i).get().offset())
                    .as("the offset of record %d", i)
                    .isEqualTo(i / 3);
            acknowledged.add(i % 3 + "@" + i / 3 + ": record " + i);
        }
        for (List<ConsumerRecord<String, String>> records : List.of(followed, clients.read(topic))) {
            assertThat(records.size()).isEqualTo(acknowledged.size());
            assertThat(records.stream()
                            .map(record -> record.partition() + "@" + record.offset() + ": " + record.value())
                            .collect(toSet()))
                    .isEqualTo(acknowledged);
        }
    }

    /** The victim coordinates the transactions, or the group; either way it also leads input and output. */
    @ParameterizedTest
    @ValueSource(strings = {"transactions", "group"})
    void aTransactionalCopierCopiesEachRecordOnceWhenItsCoordinatorDies(String coordinated) {
        String name = "copier-" + coordinated;
        List<TopicPartition> input = clients.createTopic(name, 3);
        List<TopicPartition> output = clients.createTopic(name + "-out", 3);
        clients.write(input, numbered("record", 0, 1500));
        List<GroupMode> modes = GroupMode.available();
        GroupMode mode = coordinated.equals("group") ? modes.get(modes.size() - 1) : GroupMode.EAGER;

        try (Producer<String, String> producer = clients.producer("transactional.id=" + name);
                Consumer<String, String> consumer = mode.consumer(
                        clients, name, READ_COMMITTED, "enable.auto.commit=false", "max.poll.records=30")) {
            producer.initTransactions();
            consumer.subscribe(List.of(name));
            Copier copier = new Copier(consumer, producer, name + "-out");
            repeatUntil("some are copied", copier::copySome, () -> copier.count >= 300);

            int victim = coordinated.equals("group")
                    ? join(clients.admin().describeConsumerGroups(List.of(name)).all())
                            .get(name)
                            .coordinator()
                            .id()
                    : join(clients.admin().describeTransactions(List.of(name)).description(name))
                            .coordinatorId();
            CompletableFuture<Void> kill =
                    CompletableFuture.runAsync(() -> KEELSON.cluster().kill(victim));
            repeatUntil("the coordinator is dead", copier::copySome, kill::isDone);
            kill.join();
            clients.write(input, numbered("record", 1500, 1800));
            repeatUntil("all are copied", copier::copySome, () -> copier.count >= 1800);
        }

        await("the last markers").untilAsserted(() -> {
            for (int i = 0; i < 3; i++) {
                assertThat(clients.values(List.of(output.get(i)), READ_COMMITTED))
                        .hasSize(600)
                        .isEqualTo(clients.values(List.of(input.get(i))));
            }
            assertThat(clients.committedOffsets(name)).isEqualTo(clients.endOffsets(input));
        });
    }

    private static void repeatUntil(String what, Runnable step, BooleanSupplier isDone) {
        await(what).pollInterval(Duration.ofMillis(1)).until(() -> {
            step.run();
            return isDone.getAsBoolean();
        });
    }

    /** It has no code for errors, since the death of one node must not cause any. */
    private static final class Copier {
        private final Consumer<String, String> consumer;
        private final Producer<String, String> producer;
        private final String output;
        private int count;

        Copier(Consumer<String, String> consumer, Producer<String, String> producer, String output) {
            this.consumer = consumer;
            this.producer = producer;
            this.output = output;
        }

        void copySome() {
            ConsumerRecords<String, String> records = consumer.poll(Duration.ofMillis(50));
            if (records.isEmpty()) {
                return;
            }
            producer.beginTransaction();
            Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
            for (ConsumerRecord<String, String> record : records) {
                producer.send(new ProducerRecord<>(output, record.partition(), null, record.value()));
                offsets.put(
                        new TopicPartition(record.topic(), record.partition()),
                        new OffsetAndMetadata(record.offset() + 1));
            }
            producer.sendOffsetsToTransaction(offsets, consumer.groupMetadata());
            producer.commitTransaction();
            count += records.count();
        }
    }
}
