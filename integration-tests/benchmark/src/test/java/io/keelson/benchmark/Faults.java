package io.keelson.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.bench.Clients;
import io.keelson.bench.Pace;
import io.keelson.bench.Payloads;
import io.keelson.bench.Workload;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** The measurements in which nodes are harmed. Each node has its turn, so the controller is among them. */
final class Faults {
    private static final int RATE = 1000;
    private static final Duration BEFORE = Duration.ofSeconds(3);
    private static final Duration AROUND = Duration.ofSeconds(4);
    private static final Duration IDLE = Duration.ofSeconds(20);
    private static final int MOST_PARTITIONS = 10_000;

    private final Nodes nodes;
    private final Topics topics;
    private final Payloads payloads;
    private final BiConsumer<Figure, Double> figures;

    Faults(Nodes nodes, Topics topics, Payloads payloads, BiConsumer<Figure, Double> figures) {
        this.nodes = nodes;
        this.topics = topics;
        this.payloads = payloads;
        this.figures = figures;
    }

    static void idle(Duration time) {
        for (long endNanos = System.nanoTime() + time.toNanos(); System.nanoTime() < endNanos; ) {
            LockSupport.parkNanos(endNanos - System.nanoTime());
        }
    }

    void stalls(Clients kafkaClients, Optional<Clients> sdk) throws IOException {
        figures.accept(Figure.KILL, longestStall(kafkaClients, 6, nodes::kill));
        if (sdk.isPresent()) {
            figures.accept(Figure.FREEZE_SDK, longestStall(sdk.get(), 6, id -> nodes.signal(id, "STOP")));
        }
    }

    void withManyPartitions(Clients clients, boolean goesToTheMost) throws IOException {
        String topic = topics.create(3000, Map.of());
        writeAndReadEach(clients, topic, 3000, 1);
        idle(IDLE);
        Duration before = nodes.processorTime();
        idle(IDLE);
        figures.accept(
                Figure.IDLE_PROCESSOR,
                100.0 * nodes.processorTime().minus(before).toNanos() / IDLE.toNanos());
        topics.delete(topic);
        figures.accept(Figure.KILL_WIDE, longestStall(clients, 3000, nodes::kill));
        if (goesToTheMost) {
            topic = topics.create(MOST_PARTITIONS, Map.of());
            writeAndReadEach(clients, topic, MOST_PARTITIONS, 1);
            nodes.kill(1);
            figures.accept(Figure.SERVED_PARTITIONS, (double) writeAndReadEach(clients, topic, MOST_PARTITIONS, 2));
        }
    }

    /** In milliseconds, from when a record was due until it was acknowledged. */
    private double longestStall(Clients clients, int partitions, IntConsumer harm) throws IOException {
        double longest = 0;
        for (int id : Nodes.IDS) {
            String topic = topics.create(partitions, Map.of());
            CompletableFuture<Void> harmed = CompletableFuture.runAsync(() -> {
                idle(BEFORE.plus(AROUND.dividedBy(2)));
                harm.accept(id);
            });
            Pace pace = Pace.run(new Workload(clients, topic, Map.of(), payloads), RATE, BEFORE, AROUND);
            harmed.join();
            longest = Math.max(longest, pace.acknowledged().millisAt(100));
            nodes.restart(id);
            topics.awaitSettled(topic);
            topics.delete(topic);
        }
        return longest;
    }

    /** Writes the round's number to each partition, and returns how many partitions it then read it from. */
    private int writeAndReadEach(Clients clients, String topic, int partitions, int round) {
        List<Exception> failures = new CopyOnWriteArrayList<>();
        try (Clients.Writer writer = clients.writer(topic, Map.of())) {
            for (int index = 0; index < partitions; index++) {
                byte[] value = ByteBuffer.allocate(2 * Integer.BYTES)
                        .putInt(index)
                        .putInt(round)
                        .array();
                writer.send(
                        OptionalInt.of(index),
                        null,
                        value,
                        failure -> Optional.ofNullable(failure).ifPresent(failures::add));
            }
        }
        assertThat(failures).isEmpty();
        int[] rounds = new int[partitions];
        try (Clients.Reader reader = clients.reader(topic)) {
            topics.await("a record from each partition")
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> {
                        reader.poll(
                                Duration.ofMillis(100),
                                (key, value) -> rounds[ByteBuffer.wrap(value).getInt()]++);
                        return IntStream.of(rounds).allMatch(count -> count >= round);
                    });
        }
        return (int) IntStream.of(rounds).filter(count -> count == round).count();
    }
}
