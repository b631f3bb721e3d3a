package io.keelson.simulation.random;

import io.keelson.chaos.history.Values;
import io.keelson.chaos.workload.ClientContext;
import io.keelson.chaos.workload.Load;
import io.keelson.chaos.workload.Reader;
import io.keelson.chaos.workload.Writer;
import io.keelson.client.TopicPartition;
import io.keelson.loop.Loop;
import io.keelson.settings.Settings;
import io.keelson.simulation.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The writers and readers of a run, on the SDK's own cores, with settings that the seed chooses. */
final class Clients {
    static final String TOPIC = "orders";

    private final SimulatedCluster cluster;
    private final List<Writer> writers = new ArrayList<>();
    private final List<Reader> readers = new ArrayList<>();
    private final List<Loop> writerLoops = new ArrayList<>();
    private boolean rereading = true;

    Clients(SimulatedCluster cluster, Plan plan, Dice dice) {
        this.cluster = cluster;
        List<TopicPartition> partitions = IntStream.range(0, plan.partitions())
                .mapToObj(index -> new TopicPartition(TOPIC, index))
                .toList();
        for (int i = dice.between(1, 2); i > 0; i--) {
            ClientContext client = cluster.newClient("writer" + i);
            Load load = new Load(partitions, (int) dice.anyScale(5, 100), Values.MIN_BYTES, dice.of(20, 200, 1500));
            writers.add(new Writer("writer" + i, client, writerSettings(dice), load, Writer.Listener.NONE));
            writerLoops.add(client.loop());
        }
        for (int i = dice.between(1, 2); i > 0; i--) {
            ClientContext client = cluster.newClient("reader" + i);
            Reader reader = new Reader("reader" + i, client, readerSettings(dice), partitions);
            readers.add(reader);
            client.loop().repeat(dice.anyScale(500, 10_000), () -> {
                if (rereading) {
                    reader.seekBack(100);
                }
            });
        }
    }

    /** Call this once the faults are healed. */
    void finish() {
        long healedNanos = writerLoops.get(0).nowNanos();
        cluster.runUntil(
                "each writer commits to each partition",
                () -> writers.stream().allMatch(writer -> writer.hasCommittedEverywhereSince(healedNanos)));
        writers.forEach(Writer::stop);
        rereading = false;
        cluster.runUntil("every send has ended", () -> writers.stream().allMatch(Writer::isSettled));
        cluster.runUntil("the readers have caught up", () -> readers.stream().allMatch(Reader::hasCaughtUp));
    }

    private Settings writerSettings(Dice dice) {
        int timeoutMillis = dice.of(1500, 4000, 120_000);
        return cluster.clientSettings(new TreeMap<>(Map.of(
                "linger.ms", dice.of("0", "5", "50"),
                "batch.size", dice.of("1", "500", "16384"),
                "compression.type", dice.of("none", "none", "none", "gzip", "snappy", "zstd"),
                "max.in.flight.requests.per.connection", dice.of("1", "5", "32"),
                "request.timeout.ms", String.valueOf(Math.min(timeoutMillis / 2, dice.of(1000, 30_000))),
                "delivery.timeout.ms", String.valueOf(timeoutMillis))));
    }

    private Settings readerSettings(Dice dice) {
        return cluster.clientSettings(Map.of(
                "fetch.min.bytes", dice.of("1", "1", "2000"),
                "fetch.max.wait.ms", dice.of("20", "500"),
                "max.partition.fetch.bytes", dice.of("1024", "1048576")));
    }
}
