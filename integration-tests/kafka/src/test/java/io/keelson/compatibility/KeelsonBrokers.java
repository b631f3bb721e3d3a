package io.keelson.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.cluster.Cluster;
import io.keelson.cluster.Sandbox;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** A Keelson cluster, as Kafka's clients see it. */
public final class KeelsonBrokers implements Brokers, AutoCloseable {
    /** Every node still coordinates, and there are fewer partitions to create. */
    static final Map<String, String> FEW_COORDINATORS =
            Map.of("offsets.topic.num.partitions", "3", "transaction.state.log.num.partitions", "3");

    private final Cluster cluster;
    private final List<String> reportedLines = new ArrayList<>();

    private KeelsonBrokers(Cluster cluster) {
        this.cluster = cluster;
    }

    public static KeelsonBrokers start(Sandbox sandbox, Map<String, String> settings) throws IOException {
        Map<String, String> all = new HashMap<>(FEW_COORDINATORS);
        all.putAll(settings);
        return new KeelsonBrokers(Cluster.start(sandbox, IDS.size(), all));
    }

    public Cluster cluster() {
        return cluster;
    }

    @Override
    public int port(int id) {
        return cluster.node(id).kafkaAddress().port();
    }

    /** Fails if a node has logged an error since the last call, or has died. */
    public void assertUntroubled() {
        assertNoNewLine(line -> line.contains(" ERROR "));
        assertThat(IDS).as("the nodes").allMatch(id -> cluster.node(id).isRunning(), "are running");
    }

    /** Fails also if the listener has closed a connection, for which no real client should give it cause. */
    void assertAllWereServed() {
        assertUntroubled();
        // A client that a test kills may be half way through a write.
        assertNoNewLine(
                line -> line.contains("Closed the Kafka connection") && !line.contains("It left in the middle"));
    }

    private void assertNoNewLine(Predicate<String> isBad) {
        List<String> lines = new ArrayList<>(cluster.logLines());
        lines.removeIf(isBad.negate());
        reportedLines.forEach(lines::remove);
        reportedLines.addAll(lines);
        assertThat(lines).as("what the nodes logged").isEmpty();
    }

    @Override
    public void close() {
        cluster.close();
    }
}
