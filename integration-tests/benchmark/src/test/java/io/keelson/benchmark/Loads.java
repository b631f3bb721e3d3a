package io.keelson.benchmark;

import io.keelson.bench.Clients;
import io.keelson.bench.Flood;
import io.keelson.bench.Latencies;
import io.keelson.bench.Pace;
import io.keelson.bench.Payloads;
import io.keelson.bench.Workload;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The measurements of one healthy cluster. Each kind of work is warmed up before it is first measured. */
final class Loads {
    private static final int PARTITIONS = 6;
    private static final int RATE = 1000;
    private static final int WARMING_RATE = 5000;
    private static final long MAX_BYTES = 3_000_000_000L;
    private static final Duration CONNECTING = Duration.ofSeconds(2);
    private static final Duration WINDOW = Duration.ofSeconds(10);
    private static final int MAX_WINDOWS = 20;

    /** Of one core. */
    private static final double STEADY_COMPILER_SHARE = 0.1;

    /** What a flood writes. */
    enum Shape {
        DEFAULT(PARTITIONS, Map.of(), 1000),
        LARGE_BATCHES(PARTITIONS, Map.of("batch.size", "262144"), 1000),
        SMALL_RECORDS(PARTITIONS, Map.of("batch.size", "262144"), 100),
        WIDE(300, Map.of(), 1000);

        private final int partitions;
        private final Map<String, String> settings;
        private final Payloads payloads;

        Shape(int partitions, Map<String, String> settings, int valueBytes) {
            this.partitions = partitions;
            this.settings = settings;
            this.payloads = Payloads.random(valueBytes);
        }
    }

    /** In MB/s. */
    record Speeds(double written, double read) {}

    private interface Work {
        void run() throws IOException;
    }

    private final Nodes nodes;
    private final Topics topics;
    private final Duration duration;
    private final Set<Object> warm = new HashSet<>();
    private long upsets;

    Loads(Nodes nodes, Topics topics, Duration duration) {
        this.nodes = nodes;
        this.topics = topics;
        this.duration = duration;
    }

    /** The changes of leader or controller, and the shrinks of an ISR, during any flood. */
    long upsets() {
        return upsets;
    }

    Speeds flood(Clients clients, Shape shape) throws IOException {
        warmUp(List.of(clients, shape), () -> flood(clients, shape, WINDOW));
        return flood(clients, shape, duration);
    }

    /** Until delivery. */
    Latencies pace(Clients clients) throws IOException {
        warmUp(Pace.class, () -> pace(clients, WARMING_RATE, WINDOW));
        return pace(clients, RATE, duration);
    }

    /** In MB/s. */
    double compact(Clients clients) {
        if (warm.add(Compaction.class)) {
            Compaction.megabytesPerSecond(topics, clients);
        }
        return Compaction.megabytesPerSecond(topics, clients);
    }

    /** Repeats the work until the JVMs have all but stopped compiling, which on two cores takes minutes at first. */
    private void warmUp(Object kind, Work work) throws IOException {
        if (!warm.add(kind)) {
            return;
        }
        for (int window = 0; window < MAX_WINDOWS; window++) {
            Duration before = compilerTime();
            work.run();
            if (compilerTime().minus(before).toNanos() < STEADY_COMPILER_SHARE * WINDOW.toNanos()) {
                return;
            }
        }
        System.err.println("The JVMs are still compiling, so the next figure may be too poor.");
    }

    private Duration compilerTime() throws IOException {
        return nodes.compilerTime()
                .plusMillis(ManagementFactory.getCompilationMXBean().getTotalCompilationTime());
    }

    private Speeds flood(Clients clients, Shape shape, Duration time) throws IOException {
        String topic = topics.create(shape.partitions, Map.of());
        // Lets the followers take the new topic up, and the last one be deleted.
        Faults.idle(Duration.ofSeconds(1));
        upsets -= upsetsSoFar(topic);
        Flood flood = Flood.write(new Workload(clients, topic, shape.settings, shape.payloads), time, MAX_BYTES);
        Speeds speeds = new Speeds(
                flood.speed().megabytesPerSecond(), flood.replay(clients, topic).megabytesPerSecond());
        upsets += upsetsSoFar(topic);
        topics.delete(topic);
        return speeds;
    }

    private Latencies pace(Clients clients, int rate, Duration time) {
        String topic = topics.create(PARTITIONS, Map.of());
        Pace pace = Pace.run(
                new Workload(clients, topic, Map.of("linger.ms", "0"), Shape.DEFAULT.payloads), rate, CONNECTING, time);
        topics.delete(topic);
        return pace.delivered();
    }

    private long upsetsSoFar(String topic) throws IOException {
        return topics.leaderEpochs(topic) + topics.quorumTerm() + nodes.shrinks();
    }
}
