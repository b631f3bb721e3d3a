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
    static final int MOST_PARTITIONS = 10_000;

    private static final int RATE = 1000;
    private static final Duration BEFORE = Duration.ofSeconds(3);
    private static final Duration AROUND = Duration.ofSeconds(4);
    private static final Duration IDLE = Duration.ofSeconds(15);
    private static final int VALUE_BYTES = 1000;
    private static final int FEW_PARTITIONS = 6;
    private static final int MANY_PARTITIONS = 3000;

    private final Nodes nodes;
    private final Topics topics;

    private final BiConsumer<Figure, Double> figures;

    Faults(Nodes nodes, Topics topics, BiConsumer<Figure, Double> figures) {
        this.nodes = nodes;
        this.topics = topics;

        this.figures = figures;
    }

    static void idle(Duration time) {
        for (long endNanos = System.nanoTime() + time.toNanos(); System.nanoTime() < endNanos; ) {
            LockSupport.parkNanos(endNanos - System.nanoTime());
        }
    }

    void stalls(Clients kafkaClients, Optional<Clients> sdk) throws IOException {
        figures.accept(Figure.KILL, longestStall(kafkaClients, topicInUse(kafkaClients, FEW_PARTITIONS), nodes::kill));
        if (sdk.isPresent()) {
            figures.accept(
                    Figure.FREEZE_SDK,
                    longestStall(sdk.get(), topicInUse(sdk.get(), FEW_PARTITIONS), id -> nodes.signal(id, "STOP")));
        }
    }

    void withManyPartitions(Clients clients) throws IOException {
        String topic = topicInUse(clients, MANY_PARTITIONS);
        idle(IDLE);
        Duration before = nodes.processorTime();
        idle(IDLE);
        figures.accept(
                Figure.IDLE_PROCESSOR,
                100.0 * nodes.processorTime().minus(before).toNanos() / IDLE.toNanos());
        figures.accept(Figure.KILL_WIDE, longestStall(clients, topic, nodes::kill));
    }

    void withTheMostPartitions(Clients clients) {
        String topic = topicInUse(clients, MOST_PARTITIONS);
        nodes.kill(1);
        figures.accept(Figure.SERVED_PARTITIONS, (double) writeAndReadEach(clients, topic, MOST_PARTITIONS, 2));
    }

    /** Each partition has had a write, so that neither system has files left to create. */
    private String topicInUse(Clients clients, int partitions) {
        String topic = topics.create(partitions, Map.of());
        writeAndReadEach(clients, topic, partitions, 1);
        return topic;
    }

    /** In milliseconds, from when a record was due until it was acknowledged. It deletes the topic afterwards. */
    private double longestStall(Clients clients, String topic, IntConsumer harm) throws IOException {
        double longest = 0;
        for (int id : Nodes.IDS) {
            CompletableFuture<Void> connected = new CompletableFuture<>();
            CompletableFuture<Void> harmed = connected.thenRunAsync(() -> {
                idle(BEFORE.plus(AROUND.dividedBy(2)));
                harm.accept(id);
            });
            int valueBytes = VALUE_BYTES + id;
            Workload workload = new Workload(
                    new OnlySize(clients, valueBytes, connected), topic, Map.of(), Payloads.random(valueBytes));
            double millis =
                    Pace.run(workload, RATE, BEFORE, AROUND).acknowledged().millisAt(100);
            harmed.join();
            System.err.printf("  with node %d harmed: %s ms%n", id, Results.text(millis));
            longest = Math.max(longest, millis);
            nodes.restart(id);
            topics.awaitSettled(topic);
        }
        topics.delete(topic);
        return longest;
    }

    /**
     * Writes the round's number to each partition, and returns how many partitions then have one record for each round.
     */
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
            writer.flush();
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

    /** Its readers pass over values of other sizes, which earlier work has left in the topic. */
    private record OnlySize(Clients clients, int valueBytes, CompletableFuture<Void> connected) implements Clients {
        @Override
        public Writer writer(String topic, Map<String, String> settings) {
            Writer writer = clients.writer(topic, settings);
            connected.complete(null);
            return writer;
        }

        @Override
        public Reader reader(String topic) {
            Reader all = clients.reader(topic);
            return new Reader() {
                @Override
                public void poll(Duration timeout, BiConsumer<byte[], byte[]> visitor) {
                    all.poll(timeout, (key, value) -> {
                        if (value.length == valueBytes) {
                            visitor.accept(key, value);
                        }
                    });
                }

                @Override
                public void close() {
                    all.close();
                }
            };
        }
    }
}
