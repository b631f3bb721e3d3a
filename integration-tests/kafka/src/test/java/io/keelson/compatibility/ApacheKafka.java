package io.keelson.compatibility;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.cluster.Run;
import io.keelson.cluster.Sandbox;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;

/** A cluster of real Kafka, with Keelson's defaults where those are a matter of choice. The sandbox ends it. */
public final class ApacheKafka implements Brokers {
    private static final String CLUSTER_ID = "S2VlbHNvbidzIHBlZXIuLg";

    private static final Map<String, String> LIKE_KEELSON = Clients.parse(
            "default.replication.factor=3",
            "min.insync.replicas=2",
            "group.initial.rebalance.delay.ms=0",
            "group.min.session.timeout.ms=1000",
            "transaction.abort.timed.out.transaction.cleanup.interval.ms=100",
            "group.consumer.assignment.interval.ms=0",
            "group.consumer.assignor.offload.enable=false");

    private final Map<Integer, Integer> ports = new HashMap<>();
    private final Map<Integer, Integer> controllerPorts = new HashMap<>();
    private final List<Run> nodes = new ArrayList<>();

    private ApacheKafka() throws IOException {
        for (int id : IDS) {
            ports.put(id, Programs.freePort());
            controllerPorts.put(id, Programs.freePort());
        }
    }

    /** Returns while the nodes are starting, so that the caller can start something else meanwhile. */
    public static ApacheKafka launch(Sandbox sandbox, Map<String, String> settings) throws IOException {
        ApacheKafka kafka = new ApacheKafka();
        Path folder = sandbox.newFolder("kafka");
        for (int id : IDS) {
            Map<String, Object> all = kafka.settingsOf(id, folder);
            all.putAll(settings);
            Path file = Programs.writeProperties(folder.resolve(id + ".properties"), all);
            String[] format = {"format", "--cluster-id", CLUSTER_ID, "--config", file.toString()};
            assertThat(StorageTool.execute(format, new PrintStream(OutputStream.nullOutputStream())))
                    .isZero();
            kafka.nodes.add(Programs.java(sandbox, "kafka.Kafka", file));
        }
        return kafka;
    }

    public ApacheKafka awaitReady() {
        await("Kafka listens")
                .failFast("a node of Kafka died", () -> !nodes.stream().allMatch(Run::isAlive))
                .ignoreExceptionsInstanceOf(IOException.class)
                .untilAsserted(() -> {
                    for (int id : IDS) {
                        new Socket(HOST, port(id)).close();
                    }
                });
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", bootstrap()))) {
            await("Kafka's nodes know each other")
                    .until(() -> admin.describeCluster().nodes().get().size() == IDS.size());
        }
        return this;
    }

    public void stop() {
        nodes.forEach(Run::kill);
    }

    @Override
    public int port(int id) {
        return ports.get(id);
    }

    private Map<String, Object> settingsOf(int id, Path folder) {
        Map<String, Object> settings = new HashMap<>(LIKE_KEELSON);
        settings.putAll(KeelsonBrokers.FEW_COORDINATORS);
        settings.put("node.id", id);
        settings.put("process.roles", "broker,controller");
        settings.put("log.dirs", folder.resolve("data-" + id));
        settings.put("log.cleaner.dedupe.buffer.size", 4 << 20);
        settings.put(
                "listeners",
                "PLAINTEXT://%s:%d,CONTROLLER://%s:%d".formatted(HOST, port(id), HOST, controllerPorts.get(id)));
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put(
                "controller.quorum.voters",
                IDS.stream()
                        .map(voter -> voter + "@" + HOST + ":" + controllerPorts.get(voter))
                        .collect(Collectors.joining(",")));
        return settings;
    }
}
