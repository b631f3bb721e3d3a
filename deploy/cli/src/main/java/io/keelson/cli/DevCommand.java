package io.keelson.cli;

import io.keelson.client.Admin;
import io.keelson.client.ClusterDescription;
import io.keelson.client.KeelsonException;
import io.keelson.client.NodeDescription;
import io.keelson.dev.DevLayout;
import io.keelson.dev.DevNode;
import io.keelson.dev.DevSecurity;
import io.keelson.dev.NodeProcesses;
import io.keelson.model.UserText;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.TlsSettings;
import io.keelson.tools.CommandFailedException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Starts a local cluster, and watches it until a signal stops both. */
@Command(name = "dev", description = "Runs a cluster on this machine, each node as its own process, until Ctrl-C.")
final class DevCommand implements Callable<Integer> {
    private static final long READY_POLL_MILLIS = 50;
    private static final long WATCH_INTERVAL_MILLIS = 200;
    private static final long SLOW_START_NANOS = TimeUnit.SECONDS.toNanos(20);

    /** Someone who tries retention out should not have to wait minutes to see it. */
    private static final String CLEANUP_CHECK_MILLIS = "1000";

    private final Terminal terminal;

    @Option(
            names = "--nodes",
            paramLabel = "N",
            converter = Within.Nodes.class,
            description = "Default: 3, or as many as the folder already has.")
    private @Nullable Integer nodeCount;

    @Option(names = "--dir", paramLabel = "DIR", description = "Where the nodes keep their data. Default: .keelson.")
    private Path folder = Path.of(".keelson");

    @Option(
            names = "--port-offset",
            paramLabel = "K",
            converter = Within.PortOffset.class,
            description = "Is added to every port, so that several clusters can run at once.")
    private int portOffset;

    @Option(names = "--set", paramLabel = "key=value", description = "A setting for every node.")
    private Map<String, String> settings = new LinkedHashMap<>();

    @Option(
            names = "--secure",
            description = "Turns on TLS, logins and ACLs, with an administrator's profile in the folder.")
    private boolean isSecure;

    DevCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        String launcher = System.getProperty("keelson.launcher");
        if (launcher == null) {
            throw new CommandFailedException(
                    "dev starts its nodes through the keelson script, so run it that way too.");
        }
        DevLayout layout =
                DevLayout.plan(folder, nodeCount == null ? OptionalInt.empty() : OptionalInt.of(nodeCount), portOffset);
        String jvmOptions = System.getenv().getOrDefault("KEELSON_JAVA_OPTS", "");
        Map<String, String> nodeSettings = new LinkedHashMap<>();
        nodeSettings.put(NodeSettings.LOG_RETENTION_CHECK_INTERVAL_MS.name(), CLEANUP_CHECK_MILLIS);
        nodeSettings.put(NodeSettings.LOG_CLEANER_BACKOFF_MS.name(), CLEANUP_CHECK_MILLIS);
        if (settings.containsKey(TlsSettings.PROTOCOL_MAP.name())) {
            throw new CommandFailedException(
                    "Cannot --set %s. Give --secure, or write your own properties files for `keelson server`."
                            .formatted(TlsSettings.PROTOCOL_MAP));
        }
        DevSecurity security = DevSecurity.in(folder);
        nodeSettings.putAll(isSecure ? security.prepare().nodeSettings() : Map.of());
        nodeSettings.putAll(settings);
        layout.prepare(
                nodeSettings,
                Pattern.compile("\\S+")
                        .matcher(jvmOptions)
                        .results()
                        .map(MatchResult::group)
                        .toList());

        NodeProcesses processes = new NodeProcesses(layout.nodes(), terminal::say);
        Thread onSignal = new Thread(() -> stopAndExit(processes), "stop");
        Runtime.getRuntime().addShutdownHook(onSignal);
        try {
            processes.start(Path.of(launcher));
            printAddresses(layout);
            awaitReady(layout, processes, isSecure ? security.adminSettings() : Map.of());
            terminal.print("Cluster ready at " + layout.bootstrap() + ". Ctrl-C stops it.");
            terminal.print("Console at %s://%s"
                    .formatted(
                            isSecure ? "https" : "http", layout.nodes().get(0).httpAddress()));
            if (portOffset != 0) {
                terminal.say("For the other commands: export KEELSON_BOOTSTRAP=" + layout.bootstrap());
            }
            if (isSecure) {
                terminal.say("To be its administrator: export KEELSON_PROFILE="
                        + UserText.quote(security.profile().toString()));
            }
            while (true) {
                Thread.sleep(WATCH_INTERVAL_MILLIS);
                processes.reportChanges();
            }
        } finally {
            processes.stop();
            Runtime.getRuntime().removeShutdownHook(onSignal);
        }
    }

    private void printAddresses(DevLayout layout) {
        Table table = new Table("NODE", "CLIENTS", "KAFKA", "PEERS", "HTTP", "QUORUM", "LOG");
        for (DevNode node : layout.nodes()) {
            table.add(
                    node.id(),
                    node.clientAddress(),
                    servesKafka() ? node.kafkaAddress() : "off",
                    node.peerAddress(),
                    node.httpAddress(),
                    node.id() <= layout.voterCount() ? "voter" : "observer",
                    node.logFile());
        }
        terminal.print(table.toString());
    }

    private boolean servesKafka() {
        return NodeSettings.CATALOG.parse(settings).get(NodeSettings.KAFKA_LISTENER_ENABLE);
    }

    private void awaitReady(DevLayout layout, NodeProcesses processes, Map<String, String> credentials)
            throws IOException, InterruptedException {
        Logging.forClient();
        long noticeAtNanos = System.nanoTime() + SLOW_START_NANOS;
        try (Admin admin = Admin.builder(layout.bootstrap())
                .setAll(credentials)
                .apiTimeout(Duration.ofSeconds(1))
                .build()) {
            while (!areUp(admin, processes.members())) {
                if (System.nanoTime() - noticeAtNanos >= 0) {
                    terminal.say("Still waiting for every node to come up. Their logs say what they are doing.");
                    noticeAtNanos += SLOW_START_NANOS;
                }
                Thread.sleep(READY_POLL_MILLIS);
            }
        }
    }

    private static boolean areUp(Admin admin, List<DevNode> members) {
        if (!members.stream().allMatch(DevNode::isRunning)) {
            return false;
        }
        try {
            ClusterDescription cluster = admin.describeCluster();
            return cluster.controller().isPresent()
                    && cluster.nodes().stream().filter(NodeDescription::isUp).count() >= members.size();
        } catch (KeelsonException notYet) {
            return false;
        }
    }

    /** A signal is how this command is meant to end, so it ends with success. */
    private void stopAndExit(NodeProcesses processes) {
        terminal.say("Stopping the nodes. Their data stays in " + folder + ".");
        try {
            processes.stop();
            Runtime.getRuntime().halt(0);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
