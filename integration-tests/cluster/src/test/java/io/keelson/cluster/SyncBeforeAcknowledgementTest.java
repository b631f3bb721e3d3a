package io.keelson.cluster;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.KeelsonException;
import io.keelson.client.NewTopic;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.TopicPartition;
import io.keelson.cluster.trace.Acknowledgement;
import io.keelson.cluster.trace.Acknowledgement.Kind;
import io.keelson.cluster.trace.Facts;
import io.keelson.cluster.trace.SyncAudit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Watches three real nodes with strace, which also holds up each of their syncs, by a different time on each node.
 * Every node leads a partition, so the slowest disk is the leader's for some writes and a follower's for the others,
 * and a node that failed to wait for either would be seen.
 */
@Tag("long")
class SyncBeforeAcknowledgementTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final int NODES = 3;
    private static final int RECORDS_PER_PARTITION = 10;
    private static final int SYNC_DELAY_STEP_MILLIS = 20;

    @Test
    void nothingIsAcknowledgedBeforeItsSyncHasReturned() throws IOException {
        // The launcher's first run rehearses with a node of its own, which must stay out of the traces.
        SANDBOX.start("--version").succeeds();
        Path traces = SANDBOX.newFolder("traces");
        Map<Integer, Run> tracers = new TreeMap<>();
        List<Integer> leaders;
        // A long session, so that the tracer's weight cannot move a leader or shrink an ISR.
        try (Cluster cluster = Cluster.configure(SANDBOX, NODES, Map.of("broker.session.timeout.ms", "30000"))) {
            cluster.ids().forEach(id -> tracers.put(id, startTraced(cluster, id, traces.resolve("node-" + id))));
            await("the nodes start")
                    .failFast(() -> assertThat(tracers.values())
                            .allSatisfy(run ->
                                    assertThat(run.isAlive()).as(run::err).isTrue()))
                    .until(() -> cluster.ids().stream()
                            .allMatch(id -> cluster.node(id).isRunning()));
            cluster.awaitHealthy();
            cluster.create(NewTopic.named("marks").withPartitions(NODES).withSetting("min.insync.replicas", "3"));
            cluster.awaitHealthy();
            leaders = IntStream.range(0, NODES)
                    .mapToObj(index -> cluster.leaderOf(new TopicPartition("marks", index)))
                    .toList();
            assertThat(leaders).containsExactlyInAnyOrderElementsOf(cluster.ids());

            writeOneAtATime(cluster);
            forceElection(cluster, tracers);
        } finally {
            tracers.values().forEach(SyncBeforeAcknowledgementTest::killTracedNode);
        }

        SyncAudit audit = new SyncAudit();
        for (int id : tracers.keySet()) {
            try (Stream<String> trace = Files.lines(traces.resolve("node-" + id))) {
                audit.add(id, leaders.indexOf(id), trace);
            }
        }
        assertThat(audit.violations()).isEmpty();
        assertThat(audit.acknowledgements(Kind.TO_CLIENT)).hasSize(NODES * RECORDS_PER_PARTITION);
        assertThat(audit.acknowledgements(Kind.TO_PARTITION_LEADER))
                .hasSize((NODES - 1) * NODES * RECORDS_PER_PARTITION);
        assertThat(audit.acknowledgements(Kind.RAFT_APPEND)).hasSizeGreaterThanOrEqualTo(10);
        assertThat(audit.acknowledgements(Kind.RAFT_VOTE).stream()
                        .map(Acknowledgement::fact)
                        .distinct())
                .as("the founding election and the forced one")
                .hasSizeGreaterThanOrEqualTo(2);
    }

    private static Run startTraced(Cluster cluster, int id, Path trace) {
        return SANDBOX.startProgram(
                Map.of(),
                "strace",
                "--seccomp-bpf",
                "-f",
                "-ttt",
                "-T",
                "-y",
                "-xx",
                "-s4096",
                "--trace=write,writev,pwrite64,pwritev,sendto,sendmsg,fsync,fdatasync",
                "--inject=fdatasync:delay_enter=" + id * SYNC_DELAY_STEP_MILLIS + "ms",
                "-o",
                trace,
                Sandbox.CHECKOUT.resolve("keelson"),
                "server",
                cluster.node(id).propertiesFile());
    }

    private static void writeOneAtATime(Cluster cluster) {
        try (Producer<String, String> producer = cluster.producer().build()) {
            for (int offset = 0; offset < RECORDS_PER_PARTITION; offset++) {
                for (int partition = 0; partition < NODES; partition++) {
                    producer.send(ProducerRecord.<String, String>of("marks", Facts.record(partition, offset))
                                    .withPartition(partition))
                            .join();
                }
            }
        }
    }

    private static void forceElection(Cluster cluster, Map<Integer, Run> tracers) {
        IntSupplier controller = () -> await("a controller")
                .ignoreExceptionsInstanceOf(KeelsonException.class)
                .until(() -> cluster.admin().describeCluster().controller(), OptionalInt::isPresent)
                .getAsInt();
        int first = controller.getAsInt();
        killTracedNode(tracers.get(first));
        await("another controller").until(() -> controller.getAsInt() != first);
    }

    /** The tracer then finishes its file and ends by itself. */
    private static void killTracedNode(Run tracer) {
        if (tracer.isAlive()) {
            tracer.handle().descendants().forEach(ProcessHandle::destroyForcibly);
            await("the tracer ends").until(() -> !tracer.isAlive());
        }
    }
}
