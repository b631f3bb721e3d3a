package io.keelson.benchmark;

import io.keelson.bench.Clients;
import io.keelson.bench.Flood;
import io.keelson.bench.Latencies;
import io.keelson.bench.Pace;
import io.keelson.bench.Payloads;
import io.keelson.bench.SdkClients;
import io.keelson.bench.Workload;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/** One contender's turn in one round: a new cluster, and each part of the work that was asked for. */
final class Turn {
    /** The parts, in the order in which they run. */
    enum Part {
        PRODUCE,
        BATCHES,
        WIDE,
        LATENCY,
        COMPACTION,
        STALLS,
        MANY
    }

    private static final int PARTITIONS = 6;
    private static final int WIDE_PARTITIONS = 300;
    private static final int RATE = 1000;
    private static final int WARMING_RATE = 5000;
    private static final long MAX_BYTES = 3_000_000_000L;
    private static final Duration WINDOW = Duration.ofSeconds(5);
    private static final Duration CONNECTING = Duration.ofSeconds(2);
    private static final int MAX_WINDOWS = 40;

    /** Of one core. */
    private static final double STEADY_COMPILER_SHARE = 0.2;

    private static final Map<String, String> LARGE_BATCHES = Map.of("batch.size", "262144");
    private static final Payloads KILOBYTES = Payloads.random(1000);

    private final Contender contender;
    private final Nodes nodes;
    private final Topics topics;
    private final Duration duration;
    private final BiConsumer<Figure, Double> figures;
    private final Clients kafkaClients;
    private final Optional<Clients> sdk;
    private long upsets;

    Turn(Contender contender, Nodes nodes, Topics topics, Duration duration, BiConsumer<Figure, Double> figures) {
        this.contender = contender;
        this.nodes = nodes;
        this.topics = topics;
        this.duration = duration;
        this.figures = figures;
        kafkaClients = new KafkaClients(nodes.kafkaBootstrap());
        sdk = nodes.sdkBootstrap().map(SdkClients::new);
    }

    void run(Set<Part> parts) throws IOException {
        long startNanos = System.nanoTime();
        Duration stolenBefore = stolenTime();
        start();
        for (Part part : EnumSet.copyOf(parts)) {
            run(part);
        }
        figures.accept(Figure.UPSETS, (double) upsets);
        figures.accept(Figure.PEAK_MEMORY, nodes.megabytes("VmHWM"));
        figures.accept(
                Figure.STOLEN, 100.0 * stolenTime().minus(stolenBefore).toNanos() / (System.nanoTime() - startNanos));
    }

    /** What other guests have taken from this virtual machine. Linux counts it in hundredths of a second. */
    private static Duration stolenTime() throws IOException {
        String[] times = Files.readAllLines(Path.of("/proc/stat")).get(0).split(" +");
        return Duration.ofMillis(10 * Long.parseLong(times[8]));
    }

    private void run(Part part) throws IOException {
        // Nothing is to be beaten there, and those parts take longest.
        boolean isSkipped = contender == Contender.KAFKA_SYNCED && part.compareTo(Part.COMPACTION) >= 0;
        if (isSkipped) {
            return;
        }
        Faults faults = new Faults(nodes, topics, figures);
        switch (part) {
            case PRODUCE -> {
                produceAndReplay(kafkaClients, Figure.PRODUCE, Figure.REPLAY);
                if (sdk.isPresent()) {
                    produceAndReplay(sdk.get(), Figure.PRODUCE_SDK, Figure.REPLAY_SDK);
                }
            }
            case BATCHES -> {
                figures.accept(
                        Figure.LARGE_BATCHES, measure(kafkaClients, PARTITIONS, LARGE_BATCHES, KILOBYTES).written);
                figures.accept(
                        Figure.SMALL_RECORDS,
                        measure(kafkaClients, PARTITIONS, LARGE_BATCHES, Payloads.random(100)).written);
            }
            case WIDE ->
                figures.accept(Figure.WIDE, measure(kafkaClients, WIDE_PARTITIONS, Map.of(), KILOBYTES).written);
            case LATENCY -> latency();
            case COMPACTION -> figures.accept(Figure.COMPACTION, Compaction.megabytesPerSecond(topics, kafkaClients));
            case STALLS -> faults.stalls(kafkaClients, sdk);
            case MANY -> faults.withManyPartitions(kafkaClients, contender == Contender.KEELSON);
        }
    }

    /** Ready means that all three nodes are up. */
    private void start() throws IOException {
        long startNanos = System.nanoTime();
        for (int id : Nodes.IDS) {
            nodes.start(id);
        }
        topics.awaitNodes();
        figures.accept(Figure.START, (System.nanoTime() - startNanos) / 1e6);
        Faults.idle(WINDOW);
        figures.accept(Figure.IDLE_MEMORY, nodes.megabytes("VmRSS"));
    }

    /** Repeats the work until the JVMs have all but stopped compiling, which on two cores takes minutes at first. */
    private void warmUp(Work work) throws IOException {
        for (int window = 0; window < MAX_WINDOWS; window++) {
            long startNanos = System.nanoTime();
            Duration before = compilerTime();
            work.run();
            if (compilerTime().minus(before).toNanos() < STEADY_COMPILER_SHARE * (System.nanoTime() - startNanos)) {
                return;
            }
        }
        System.err.println(contender.title + " is still compiling, so the next figure may be too poor.");
    }

    private Duration compilerTime() throws IOException {
        return nodes.compilerTime()
                .plusMillis(ManagementFactory.getCompilationMXBean().getTotalCompilationTime());
    }

    private void produceAndReplay(Clients clients, Figure written, Figure read) throws IOException {
        Speeds speeds = measure(clients, PARTITIONS, Map.of(), KILOBYTES);
        figures.accept(written, speeds.written);
        figures.accept(read, speeds.read);
    }

    private void latency() throws IOException {
        warmUp(() -> pace(WARMING_RATE, WINDOW));
        Latencies delivered = pace(RATE, duration);
        figures.accept(Figure.LATENCY_P50, delivered.millisAt(50));
        figures.accept(Figure.LATENCY_P99, delivered.millisAt(99));
    }

    private Latencies pace(int rate, Duration time) {
        String topic = topics.create(PARTITIONS, Map.of());
        Pace pace = Pace.run(
                new Workload(kafkaClients, topic, Map.of("linger.ms", "0"), KILOBYTES), rate, CONNECTING, time);
        topics.delete(topic);
        return pace.delivered();
    }

    private interface Work {
        void run() throws IOException;
    }

    private record Speeds(double written, double read) {}

    private Speeds measure(Clients clients, int partitions, Map<String, String> settings, Payloads payloads)
            throws IOException {
        warmUp(() -> flood(clients, partitions, settings, payloads, WINDOW));
        return flood(clients, partitions, settings, payloads, duration);
    }

    private Speeds flood(
            Clients clients, int partitions, Map<String, String> settings, Payloads payloads, Duration time)
            throws IOException {
        String topic = topics.create(partitions, Map.of());
        upsets -= topics.leaderEpochs(topic) + nodes.shrinks();
        Flood flood = Flood.write(new Workload(clients, topic, settings, payloads), time, MAX_BYTES);
        Speeds speeds = new Speeds(
                flood.speed().megabytesPerSecond(), flood.replay(clients, topic).megabytesPerSecond());
        upsets += topics.leaderEpochs(topic) + nodes.shrinks();
        topics.delete(topic);
        Faults.idle(Duration.ofSeconds(1));
        return speeds;
    }
}
