package io.keelson.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.keelson.client.FakeNode.Fate;
import io.keelson.model.Address;
import io.keelson.model.Limits;
import io.keelson.wire.grpc.EventLoops;
import io.keelson.wire.grpc.GrpcListener;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The public clients, with their real threads, against a scripted node on a loopback port. */
class ClientsOverGrpcTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final Duration LONG = Duration.ofSeconds(60);

    private final List<Throwable> nodeFaults = new CopyOnWriteArrayList<>();
    private final EventLoops threads = EventLoops.start("fake-node", 1, true, nodeFaults::add);
    private final FakeCluster cluster = new FakeCluster(threads.loops().get(0));
    private GrpcListener listener;
    private String address;

    @BeforeEach
    void startNode() throws IOException {
        listener = GrpcListener.bind(
                new Address("127.0.0.1", 0),
                threads,
                new GrpcListener.Bounds(100, Limits.MAX_REQUEST_BYTES, 1 << 20),
                Optional.empty());
        address = "127.0.0.1:" + listener.port();
        FakeNode node = cluster.addNode(1, Address.parse(address));
        cluster.create("orders", 1);
        listener.serve(node.endpoints());
    }

    @AfterEach
    void stopNode() {
        listener.close();
        threads.close();
        assertThat(nodeFaults).isEmpty();
    }

    @Test
    void aRecordComesBackWholeAndNullDiffersFromEmpty() {
        List<Header> headers = List.of(Header.of("trace", "7"), new Header("none", null));
        try (Admin admin = Admin.builder(address).build();
                Producer<String, String> producer = producer().build();
                Consumer<String, String> consumer = consumer()) {
            admin.createTopic(NewTopic.named("events").withPartitions(2));
            assertThat(admin.listTopics()).containsExactly("events", "orders");
            TopicPartition second = new TopicPartition("events", 1);

            producer.send(ProducerRecord.<String, String>of("events", "", null)
                    .withPartition(1)
                    .withTimestampMillis(5)
                    .withHeaders(headers));
            Receipt receipt = producer.send(ProducerRecord.<String, String>of("events", "")
                            .withPartition(1)
                            .withTimestampMillis(6))
                    .join();
            consumer.assign(List.of(second));
            String id = admin.describeTopic("events").id();

            assertThat(receipt.offset()).hasValue(1);
            assertThat(read(consumer, 2))
                    .containsExactly(
                            new ConsumerRecord<>(second, id, 0, 0, 5, TimestampType.CREATE_TIME, "", null, headers),
                            new ConsumerRecord<>(second, id, 1, 0, 6, TimestampType.CREATE_TIME, null, "", List.of()));
            assertThat(consumer.position(second).offset()).isEqualTo(2);
            assertThat(consumer.beginningOffsets(List.of(second))).containsEntry(second, 0L);
            assertThat(consumer.endOffsets(List.of(second))).containsEntry(second, new EndOffset(2, true));
            assertThat(consumer.offsetsForTimes(Map.of(second, Instant.ofEpochMilli(7))))
                    .isEmpty();
            assertThat(consumer.partitionsFor("events")).hasSize(2).isEqualTo(producer.partitionsFor("events"));
        }
    }

    @Test
    void threadsThatShareASmallBufferKeepTheirOrderAndLoseNothing() throws InterruptedException {
        int each = 20_000;
        AtomicInteger acknowledged = new AtomicInteger();
        try (Producer<String, String> producer = producer()
                .bufferMemoryBytes(200_000)
                .compression(CompressionType.LZ4)
                .build()) {
            List<Thread> senders = Stream.of("a", "b", "c")
                    .map(key -> new Thread(() -> IntStream.range(0, each)
                            .forEach(i -> producer.send(
                                    ProducerRecord.of("orders", key, "" + i),
                                    (receipt, failure) -> acknowledged.addAndGet(failure == null ? 1 : 0)))))
                    .toList();
            senders.forEach(Thread::start);
            for (Thread sender : senders) {
                sender.join();
            }
            producer.flush();
            assertThat(acknowledged).hasValue(3 * each);
        }
        try (Consumer<String, String> consumer = consumer()) {
            consumer.assign(List.of(ORDERS));
            Map<String, List<Integer>> byKey = read(consumer, 3 * each).stream()
                    .collect(Collectors.groupingBy(
                            ConsumerRecord::key,
                            Collectors.mapping(record -> Integer.valueOf(record.value()), Collectors.toList())));
            assertThat(byKey.values())
                    .hasSize(3)
                    .allMatch(IntStream.range(0, each).boxed().toList()::equals);
        }
    }

    @Test
    void aCallbackCanNeitherBreakNorDeadlockTheProducer() {
        try (Producer<String, String> producer = producer().linger(LONG).build()) {
            producer.send(record("a"), (receipt, failure) -> {
                throw new AssertionError("thrown on purpose");
            });
            CompletableFuture<Void> flushing = producer.send(record("b")).thenRun(producer::flush);
            CompletableFuture<Void> waiting = producer.send(record("c"))
                    .thenRun(() -> producer.send(record("d"))
                            .thenApply(Receipt::offset)
                            .join());

            producer.flush();

            assertThatThrownBy(flushing::join).hasMessageContaining("A callback cannot flush");
            assertThatThrownBy(waiting::join).hasMessageContaining("A callback cannot wait for a send");
        }
        assertThat(onNode(() -> cluster.partition("orders", 0).values())).containsExactly("a", "b", "c", "d");
    }

    @Test
    void aCloseFromACallbackFailsTheRestWithoutWaiting() {
        Producer<String, String> producer = producer().linger(LONG).build();
        onNode(() -> cluster.create("leaderless", 1).partitions().get(0).leader = null);
        CompletableFuture<Receipt> stuck = producer.send(ProducerRecord.of("leaderless", "a"));
        CompletableFuture<Void> closing = producer.send(record("b")).thenRun(producer::close);

        producer.send(record("x".repeat(20_000)));

        closing.join();
        assertThat(failureOf(stuck).reason()).isEqualTo(Reason.CLOSED);
    }

    @Test
    void aCloseThatRunsOutOfTimeTellsUnknownFromNotWritten() {
        onNode(() -> cluster.fate = batch -> Fate.WRITE_AND_SAY_NOTHING);
        Producer<String, String> producer = producer().batchSizeBytes(0).build();
        CompletableFuture<Receipt> sent = producer.send(record("a"));
        CompletableFuture<Receipt> queued = producer.send(record("b"));
        await().until(() -> onNode(cluster.received::size) == 1);

        producer.close(Duration.ZERO);
        producer.close();

        assertThat(List.of(sent, queued)).allMatch(CompletableFuture::isDone);
        assertThat(failureOf(sent)).isInstanceOf(OutcomeUnknownException.class);
        assertThat(failureOf(queued)).isInstanceOf(NotWrittenException.class);
        assertThat(failureOf(producer.send(record("c"))).reason()).isEqualTo(Reason.CLOSED);
    }

    @Test
    void aFullBufferSaysWhatHoldsItUpAndSoDoesTheListener() {
        onNode(() -> cluster.fate = batch -> Fate.REFUSE);
        CompletableFuture<Trouble> heard = new CompletableFuture<>();
        Producer<String, String> producer = producer()
                .bufferMemoryBytes(2000)
                .maxBlock(Duration.ZERO)
                .onTrouble(heard::complete)
                .build();
        await().ignoreExceptions().until(() -> producer.partitionsFor("orders").size() == 1);
        producer.send(record("a".repeat(1200)));
        assertThat(heard.join().reason()).isEqualTo(Reason.NOT_ENOUGH_REPLICAS);

        WriteException failure = failureOf(producer.send(record("b".repeat(1200))));
        producer.close(Duration.ZERO);

        assertThat(failure.reason()).isEqualTo(Reason.BUFFER_FULL);
        assertThat(failure).hasMessageContaining("not enough replicas");
    }

    @Test
    void aRecordThatIsRefusedAtOnceFailsItsFutureInsteadOfThrowing() {
        try (Producer<String, String> producer = Producer.builder(
                        address,
                        Serializers.strings(),
                        (String topic, String value) -> new byte[Integer.parseInt(value)])
                .build()) {
            assertThat(failureOf(producer.send(record("no number"))).reason()).isEqualTo(Reason.SERIALIZATION);
            assertThat(failureOf(producer.send(ProducerRecord.of("a/b", "1"))).reason())
                    .isEqualTo(Reason.INVALID_TOPIC_NAME);
            assertThat(failureOf(producer.send(record("1").withPartition(4))).reason())
                    .isEqualTo(Reason.UNKNOWN_PARTITION);
        }
    }

    @Test
    void aLossIsToldApartFromAHoldUpBeforeCloseReturns() {
        onNode(() -> cluster.fate = batch -> Fate.REFUSE);
        List<Trouble> losses = new CopyOnWriteArrayList<>();
        TroubleListener listener = new TroubleListener() {
            @Override
            public void onTrouble(Trouble trouble) {}

            @Override
            public void onLoss(Trouble loss) {
                losses.add(loss);
            }
        };

        try (Producer<String, String> producer =
                producer().acks(Acks.NONE).onTrouble(listener).build()) {
            producer.send(record("a"));
        }

        assertThat(losses).extracting(Trouble::reason).containsExactly(Reason.NOT_ENOUGH_REPLICAS);
    }

    @Test
    void aWakeupOrACloseEndsAWaitingPoll() {
        Consumer<String, String> consumer = consumer();
        assertThatThrownBy(() -> consumer.poll(LONG)).isInstanceOf(IllegalStateException.class);
        consumer.assign(List.of(ORDERS));

        CompletableFuture<?> woken = CompletableFuture.runAsync(() -> consumer.poll(LONG));
        consumer.wakeup();
        assertThatThrownBy(woken::join).hasCauseInstanceOf(WakeupException.class);
        assertThat(consumer.poll(Duration.ZERO)).isEmpty();

        CompletableFuture<?> closed = CompletableFuture.runAsync(() -> consumer.poll(LONG));
        consumer.close();
        assertThatThrownBy(closed::join).hasMessageContaining("The consumer is closed");
    }

    @Test
    void closedClientsLeaveNoThreads() {
        try (Producer<String, String> producer = producer().clientId("brief").build()) {
            producer.send(record("a")).join();
        }
        await().until(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().contains("-brief")));
    }

    private ProducerBuilder<String, String> producer() {
        return Producer.builder(address, Serializers.strings(), Serializers.strings());
    }

    private Consumer<String, String> consumer() {
        return Consumer.builder(address, Deserializers.strings(), Deserializers.strings())
                .autoOffsetReset(OffsetReset.EARLIEST)
                .build();
    }

    private <T> T onNode(Supplier<T> action) {
        return CompletableFuture.supplyAsync(action, cluster.loop).join();
    }

    private static ProducerRecord<String, String> record(String value) {
        return ProducerRecord.of("orders", value);
    }

    private static WriteException failureOf(CompletableFuture<Receipt> send) {
        return (WriteException)
                assertThrows(CompletionException.class, send::join).getCause();
    }

    private static List<ConsumerRecord<String, String>> read(Consumer<String, String> consumer, int count) {
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        while (records.size() < count) {
            ConsumerRecords<String, String> polled = consumer.poll(LONG);
            assertThat(polled).isNotEmpty();
            polled.forEach(records::add);
        }
        return records;
    }
}
