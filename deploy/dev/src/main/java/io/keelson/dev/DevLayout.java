package io.keelson.dev;

import io.keelson.model.CannotRunException;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import io.keelson.settings.VoterAddress;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Properties;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The nodes of a dev cluster, and the files that configure them. A cluster keeps the voters that founded it. It can
 * grow by storage nodes, and cannot shrink, since each node may hold replicas.
 *
 * @param voterCount how many of the first nodes are voters
 */
public record DevLayout(List<DevNode> nodes, int voterCount) {
    public static final int MAX_NODES = 20;
    public static final int MIN_PORT_OFFSET = 1024 - 7400;
    public static final int MAX_PORT_OFFSET = 56_000;

    private static final int DEFAULT_NODES = 3;
    private static final int MAX_PORT_ATTEMPTS = 20;
    private static final List<String> JVM_OPTIONS = List.of(
            "-Xms256m",
            "-Xmx256m",
            "-XX:MaxDirectMemorySize=256m",
            "-XX:+UseSerialGC",
            // Less inlining halves the time that a new node spends compiling.
            "-XX:FreqInlineSize=100",
            "-XX:InlineSmallCode=1000",
            "-XX:MaxInlineLevel=9");
    private static final List<String> LINUX_JVM_OPTIONS =
            System.getProperty("os.name").equals("Linux") ? List.of("-XX:+UseTransparentHugePages") : List.of();
    private static final String NOTICE = "# `keelson dev` writes this file each time it starts.";

    public DevLayout {
        nodes = List.copyOf(nodes);
    }

    /**
     * Lays out a new cluster in the folder, or the one that is there. Writes nothing.
     *
     * @param nodeCount by default, as many as the folder has, or else three
     */
    public static DevLayout plan(Path folder, OptionalInt nodeCount, int portOffset) throws IOException {
        List<DevNode> all = IntStream.rangeClosed(1, MAX_NODES)
                .mapToObj(id -> DevNode.in(folder, id, portOffset))
                .toList();
        List<DevNode> existing = all.stream()
                .filter(node -> Files.exists(node.propertiesFile()) && Files.exists(node.dataFolder()))
                .toList();
        if (existing.isEmpty()) {
            int count = nodeCount.orElse(DEFAULT_NODES);
            return new DevLayout(all.subList(0, count), count >= 5 ? 5 : count >= 3 ? 3 : 1);
        }
        int voterCount = votersOf(existing.get(0)).size();
        int existingCount =
                Math.max(voterCount, existing.get(existing.size() - 1).id());
        int count = nodeCount.orElse(existingCount);
        if (count < existingCount) {
            throw new CannotRunException(
                    ("Cannot start: %s holds a cluster of %d nodes, which cannot shrink to %d. Leave out"
                                    + " --nodes, or start a new cluster with another --dir.")
                            .formatted(folder, existingCount, count));
        }
        return new DevLayout(all.subList(0, count), voterCount);
    }

    /** Lays out a new cluster on ports that are free now, below those that the system gives to outgoing connections. */
    public static DevLayout onFreePorts(Path folder, int nodeCount) throws IOException {
        for (int attempt = 1; ; attempt++) {
            DevLayout layout = plan(folder, OptionalInt.of(nodeCount), new SplittableRandom().nextInt(10_000, 23_000));
            try {
                layout.behindProxies().nodes.forEach(node -> node.requireFreePorts(true));
                return layout;
            } catch (CannotRunException taken) {
                if (attempt == MAX_PORT_ATTEMPTS) {
                    throw taken;
                }
            }
        }
    }

    /** The same cluster with each node's peer address left free, for a proxy to take. */
    public DevLayout behindProxies() {
        return new DevLayout(nodes.stream().map(DevNode::behindProxy).toList(), voterCount);
    }

    public String bootstrap() {
        return nodes.stream().map(node -> node.clientAddress().toString()).collect(Collectors.joining(","));
    }

    public String kafkaBootstrap() {
        return nodes.stream().map(node -> node.kafkaAddress().toString()).collect(Collectors.joining(","));
    }

    /** Checks the settings, the folders and the ports, and only then writes each node's files. */
    public void prepare(Map<String, String> extraSettings, List<String> extraJvmOptions) throws IOException {
        Settings extra = NodeSettings.CATALOG.parse(extraSettings);
        List<DevNode> voters = nodes.subList(0, voterCount);
        requireUntouched(nodes.get(0).identity(voters).keySet(), extra);
        for (DevNode node : nodes) {
            requireStopped(node);
            node.requireFreePorts(extra.get(NodeSettings.KAFKA_LISTENER_ENABLE));
        }
        for (DevNode node : nodes) {
            Map<String, String> settings = node.identity(voters);
            settings.put(NodeSettings.AUTO_CREATE_TOPICS_ENABLE.name(), "true");
            settings.putAll(extra.given());
            Files.createDirectories(node.folder());
            write(
                    node.propertiesFile(),
                    settings.entrySet().stream().map(entry -> entry.getKey() + "=" + escape(entry.getValue())));
            write(
                    node.folder().resolve("jvm.options"),
                    Stream.concat(
                            Stream.concat(JVM_OPTIONS.stream(), LINUX_JVM_OPTIONS.stream()),
                            extraJvmOptions.stream()
                                    .map(option -> '"' + escape(option).replace("\"", "\\\"") + '"')));
        }
    }

    private static void requireUntouched(Set<String> identity, Settings extra) {
        for (String name : extra.given().keySet()) {
            if (identity.contains(name)
                    || name.equals(NodeSettings.ADVERTISED_LISTENERS.name())
                    || name.equals(NodeSettings.PROCESS_ROLES.name())) {
                throw new CannotRunException(
                        ("Cannot --set %s: dev chooses it for each node. Use --nodes, --dir and --port-offset, or"
                                        + " write your own properties files for `keelson server`.")
                                .formatted(name));
            }
        }
    }

    private static void requireStopped(DevNode node) {
        node.findProcess().ifPresent(process -> {
            throw new CannotRunException(
                    ("Cannot start: the node in %s is already running. Stop it with `kill %d`, or start"
                                    + " another cluster with its own --dir and --port-offset.")
                            .formatted(node.folder(), process.pid()));
        });
    }

    private static List<VoterAddress> votersOf(DevNode node) throws IOException {
        Properties properties = new Properties();
        try (Reader reader = Files.newBufferedReader(node.propertiesFile())) {
            properties.load(reader);
        }
        return NodeSettings.CONTROLLER_QUORUM_VOTERS.parse(
                properties.getProperty(NodeSettings.CONTROLLER_QUORUM_VOTERS.name(), ""));
    }

    private static String escape(String value) {
        return value.replace("\\", "\\\\");
    }

    private static void write(Path file, Stream<String> lines) throws IOException {
        Files.write(file, Stream.concat(Stream.of(NOTICE), lines).toList());
    }
}
