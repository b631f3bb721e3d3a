package io.keelson.benchmark;

import io.keelson.bench.Clients;
import io.keelson.bench.Latencies;
import io.keelson.bench.SdkClients;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** One contender's cluster. It is frozen between its turns, so that it stays warm and takes nothing from the others. */
final class Entrant implements AutoCloseable {
    private static final Duration SETTLING = Duration.ofSeconds(3);

    final Contender contender;

    private final Path files;
    private final Nodes nodes;
    private final Topics topics;
    private final Clients kafkaClients;
    private final Optional<Clients> sdk;
    private final Loads loads;

    /** The nodes' files are kept unless it {@link #retire}s. */
    Entrant(Contender contender, Path folder, Duration measurement) throws IOException {
        this.contender = contender;
        files = Files.createTempDirectory(folder.toAbsolutePath(), "nodes-");
        nodes = contender.prepare(files);
        topics = new Topics(nodes);
        kafkaClients = new KafkaClients(nodes.kafkaBootstrap());
        sdk = nodes.sdkBootstrap()
                .map(bootstrap -> new SdkClients(Map.of("bootstrap.servers", bootstrap), trouble -> {}));
        loads = new Loads(nodes, topics, measurement);
    }

    /** Ready means that all three nodes are up. */
    void start(BiConsumer<Figure, Double> figures) throws IOException {
        long startNanos = System.nanoTime();
        for (int id : Nodes.IDS) {
            nodes.start(id);
        }
        topics.awaitNodes();
        figures.accept(Figure.START, (System.nanoTime() - startNanos) / 1e6);
        Faults.idle(Duration.ofSeconds(5));
        figures.accept(Figure.IDLE_MEMORY, nodes.megabytes("VmRSS"));
        nodes.signalAll("STOP");
    }

    void takeTurn(Part part, BiConsumer<Figure, Double> figures) throws IOException {
        nodes.signalAll("CONT");
        Faults.idle(SETTLING);
        topics.awaitNodes();
        run(part, figures);
        // Its last topic is deleted, and what it has not synced is written, before the next contender's turn.
        Faults.idle(SETTLING);
        nodes.signalAll("STOP");
        new ProcessBuilder("sync").start().onExit().join();
    }

    /** What holds for all its turns together. */
    void sumUp(BiConsumer<Figure, Double> figures) throws IOException {
        figures.accept(Figure.UPSETS, (double) loads.upsets());
        figures.accept(Figure.PEAK_MEMORY, nodes.peakMegabytes());
    }

    void retire() throws IOException {
        close();
        try (Stream<Path> all = Files.walk(files)) {
            all.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        }
    }

    @Override
    public void close() {
        topics.close();
        nodes.close();
    }

    private void run(Part part, BiConsumer<Figure, Double> figures) throws IOException {
        Faults faults = new Faults(nodes, topics, figures);
        switch (part) {
            case START -> throw new IllegalArgumentException("A start takes a new cluster");
            case PRODUCE -> {
                Loads.Speeds speeds = loads.flood(kafkaClients, Loads.Shape.DEFAULT);
                figures.accept(Figure.PRODUCE, speeds.written());
                figures.accept(Figure.REPLAY, speeds.read());
                if (sdk.isPresent()) {
                    speeds = loads.flood(sdk.get(), Loads.Shape.DEFAULT);
                    figures.accept(Figure.PRODUCE_SDK, speeds.written());
                    figures.accept(Figure.REPLAY_SDK, speeds.read());
                }
            }
            case BATCHES -> {
                figures.accept(
                        Figure.LARGE_BATCHES,
                        loads.flood(kafkaClients, Loads.Shape.LARGE_BATCHES).written());
                figures.accept(
                        Figure.SMALL_RECORDS,
                        loads.flood(kafkaClients, Loads.Shape.SMALL_RECORDS).written());
            }
            case WIDE ->
                figures.accept(
                        Figure.WIDE, loads.flood(kafkaClients, Loads.Shape.WIDE).written());
            case LATENCY -> {
                Latencies delivered = loads.pace(kafkaClients);
                figures.accept(Figure.LATENCY_P50, delivered.millisAt(50));
                figures.accept(Figure.LATENCY_P99, delivered.millisAt(99));
            }
            case COMPACTION -> figures.accept(Figure.COMPACTION, loads.compact(kafkaClients));
            case STALLS -> faults.stalls(kafkaClients, sdk);
            case MANY -> faults.withManyPartitions(kafkaClients);
            case MOST -> faults.withTheMostPartitions(kafkaClients);
        }
    }
}
