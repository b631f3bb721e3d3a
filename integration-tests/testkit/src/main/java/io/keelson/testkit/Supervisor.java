package io.keelson.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.chaos.cluster.LocalCluster;
import io.keelson.chaos.cluster.NodeProcess;
import io.keelson.chaos.cluster.Patience;
import io.keelson.chaos.history.Anomaly;
import io.keelson.client.Admin;
import io.keelson.client.ClusterDescription;
import io.keelson.client.KeelsonException;
import io.keelson.client.NewTopic;
import io.keelson.client.NodeDescription;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * The process that runs a {@link KeelsonCluster}'s nodes and the proxies between them. It obeys each {@link Order} on
 * its standard input, and when that ends, it leaves nothing behind.
 */
final class Supervisor {
    private static final long PATIENCE_MILLIS = 60_000;
    private static final long POLL_MILLIS = 20;
    private static final int SHOWN_LOG_LINES = 10;
    private static final String LAUNCHER = """
            #!/bin/sh
            exec "$KEELSON_JAVA" "@${2%/*}/jvm.options" -XX:+ExitOnOutOfMemoryError \\
              --enable-native-access=ALL-UNNAMED -Dsun.misc.unsafe.memory.access=allow \\
              --add-opens java.base/sun.nio.ch=ALL-UNNAMED io.keelson.cli.Keelson "$@"
            """;

    private final LocalCluster cluster;
    private final Admin admin;
    private final Set<Integer> killed = new HashSet<>();
    private final Set<Integer> isolated = new HashSet<>();
    private int knownAnomalies;

    private Supervisor(Path folder, int nodeCount, Map<String, String> settings) throws IOException {
        Path launcher = Files.writeString(folder.resolve("keelson"), LAUNCHER);
        launcher.toFile().setExecutable(true);
        cluster = new LocalCluster(folder, nodeCount, launcher, settings, false);
        admin = Admin.builder(cluster.bootstrap())
                .apiTimeout(Duration.ofSeconds(15))
                .build();
    }

    /** Takes the session's folder. */
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            List<ProcessHandle> nodes = ProcessHandle.current().children().toList();
            nodes.forEach(ProcessHandle::destroyForcibly);
            nodes.forEach(node -> node.onExit().join());
            Session.delete(folder);
        }));
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        Supervisor supervisor = null;
        for (String line = orders.readLine(); line != null; line = orders.readLine()) {
            List<String> words = Order.wordsIn(line);
            try {
                if (supervisor == null) {
                    supervisor = new Supervisor(folder, Integer.parseInt(words.get(1)), pairsIn(words, 2));
                }
                System.out.print(
                        Order.lineOf(Order.DONE, List.of(supervisor.obey(Order.valueOf(words.get(0)), words))));
            } catch (IOException | InterruptedException | RuntimeException failure) {
                System.out.print(Order.lineOf(
                        Order.FAILED, List.of(Objects.requireNonNullElse(failure.getMessage(), failure.toString()))));
            }
            System.out.flush();
        }
        System.exit(0);
    }

    private String obey(Order order, List<String> words) throws IOException, InterruptedException {
        switch (order) {
            case START, HEAL -> {
                heal();
                return cluster.bootstrap() + " " + cluster.kafkaBootstrap();
            }
            case LEADER_OF -> {
                return leaderOf(words.get(1), Integer.parseInt(words.get(2)));
            }
            case LOG_OF -> {
                return logOf(nodeIn(words));
            }
            case CREATE_TOPIC ->
                admin.createTopic(new NewTopic(
                        words.get(1),
                        OptionalInt.of(Integer.parseInt(words.get(2))),
                        OptionalInt.empty(),
                        pairsIn(words, 3)));
            case KILL -> {
                killed.add(nodeIn(words).id());
                cluster.kill(List.of(nodeIn(words)));
            }
            case RESTART -> restart(nodeIn(words));
            case ISOLATE -> isolate(nodeIn(words).id());
        }
        return "";
    }

    private void restart(NodeProcess node) throws IOException, InterruptedException {
        cluster.terminate(List.of(node));
        cluster.revive(List.of(node));
        killed.remove(node.id());
        requireNoNewAnomaly();
    }

    private void isolate(int id) {
        isolated.add(id);
        for (NodeProcess other : cluster.nodes()) {
            if (other.id() != id) {
                cluster.cuts().cut(id, other.id());
                cluster.cuts().cut(other.id(), id);
            }
        }
    }

    private void heal() throws IOException, InterruptedException {
        cluster.heal();
        killed.clear();
        isolated.clear();
        await("The cluster is not healthy", () -> {
            ClusterDescription whole = admin.describeCluster();
            return whole.controller().isPresent()
                    && whole.nodes().stream().filter(NodeDescription::isUp).count()
                            == cluster.nodes().size()
                    && admin.describeAllTopics().stream()
                            .flatMap(topic -> topic.partitions().stream())
                            .allMatch(partition -> partition.leader().isPresent() && partition.isFullyInSync());
        });
    }

    private String leaderOf(String topic, int index) throws InterruptedException {
        int count = admin.describeTopic(topic).partitions().size();
        if (index < 0 || index >= count) {
            throw new IllegalArgumentException(
                    "%s has no partition %d. Give a number below %d.".formatted(topic, index, count));
        }
        AtomicInteger leader = new AtomicInteger();
        await("%s-%d has no leader in reach".formatted(topic, index), () -> {
            leader.set(
                    admin.describeTopic(topic).partitions().get(index).leader().orElse(0));
            return leader.get() != 0 && !killed.contains(leader.get()) && !isolated.contains(leader.get());
        });
        return leader.toString();
    }

    private void await(String otherwise, BooleanSupplier condition) throws InterruptedException {
        boolean holds = Patience.await(PATIENCE_MILLIS, POLL_MILLIS, () -> {
            requireNoNewAnomaly();
            try {
                return condition.getAsBoolean();
            } catch (KeelsonException notYet) {
                return false;
            }
        });
        if (!holds) {
            throw withLogs("%s after %d s.".formatted(otherwise, PATIENCE_MILLIS / 1000));
        }
    }

    private void requireNoNewAnomaly() {
        List<Anomaly> all = cluster.anomalies();
        if (all.size() > knownAnomalies) {
            Anomaly first = all.get(knownAnomalies);
            knownAnomalies = all.size();
            throw withLogs(first.toString());
        }
    }

    /** The files go with the cluster, so the end of each log goes with the failure. */
    private IllegalStateException withLogs(String cause) {
        StringBuilder message = new StringBuilder(cause);
        for (NodeProcess node : cluster.nodes()) {
            List<String> lines = logOf(node).lines().toList();
            message.append("\nNode ").append(node.id()).append(" last said:");
            lines.stream()
                    .skip(Math.max(0, lines.size() - SHOWN_LOG_LINES))
                    .forEach(line -> message.append("\n  ").append(line));
        }
        return new IllegalStateException(message.toString());
    }

    private NodeProcess nodeIn(List<String> words) {
        return cluster.node(Integer.parseInt(words.get(1)));
    }

    private static String logOf(NodeProcess node) {
        try {
            return new String(Files.readAllBytes(node.logFile()), UTF_8);
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    private static Map<String, String> pairsIn(List<String> words, int first) {
        Map<String, String> pairs = new TreeMap<>();
        for (int at = first; at < words.size(); at += 2) {
            pairs.put(words.get(at), words.get(at + 1));
        }
        return pairs;
    }
}
