package io.keelson.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.keelson.client.Admin;
import io.keelson.client.BalanceReport;
import io.keelson.client.ClusterDescription;
import io.keelson.client.ClusterSetting;
import io.keelson.client.KeelsonException;
import io.keelson.client.NodeDescription;
import io.keelson.client.Reason;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The subcommands about the cluster as a whole. */
@Command(name = "cluster", description = "Looks at the cluster, balances it, and changes its settings.")
final class ClusterCommand {
    private static final int DEFAULT_WAIT_SECONDS = 60;
    private static final int MAX_LOOK_SECONDS = 5;
    private static final long LOOK_INTERVAL_MILLIS = 100;

    private final Terminal terminal;

    ClusterCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Command(
            description = "Exits with 0 if there is a quorum, every node is up, and every partition is led and"
                    + " fully in sync. Otherwise it says what is wrong.")
    int health(
            @Option(names = "--wait", description = "Waits until the cluster is healthy.") boolean wait,
            @Option(
                            names = "--timeout",
                            paramLabel = "SECONDS",
                            converter = Within.Seconds.class,
                            description = "The longest to wait. Default: " + DEFAULT_WAIT_SECONDS + ".")
                    @Nullable
                    Integer timeoutSeconds,
            @Option(names = "--json", description = "Prints a JSON object.") boolean asJson,
            @Mixin Connection connection)
            throws InterruptedException {
        int seconds = timeoutSeconds == null ? DEFAULT_WAIT_SECONDS : timeoutSeconds;
        long deadlineNanos = System.nanoTime() + (wait ? TimeUnit.SECONDS.toNanos(seconds) : 0);
        try (Admin admin = connection
                .prepare(Admin.builder(connection.bootstrap()), terminal)
                .apiTimeout(Duration.ofSeconds(Math.min(seconds, MAX_LOOK_SECONDS)))
                .build()) {
            Health health = awaitHealth(admin, deadlineNanos);
            terminal.print(asJson ? health.json() : health.text());
            return health.isHealthy() ? ExitCode.OK : ExitCode.SOFTWARE;
        } catch (KeelsonException failure) {
            if (asJson) {
                terminal.print(Json.text(Health.verdict(List.of(failure.getMessage()))));
            }
            throw failure;
        }
    }

    @Command(description = "Evens out replicas, leaders and disk use now, even if balance.enable is false, and waits.")
    void balance(
            @Option(names = "--dry-run", description = "Prints the plan, and moves nothing.") boolean isDryRun,
            @Option(names = "--json", description = "Prints the plan as a JSON object.") boolean asJson,
            @Mixin Connection connection)
            throws InterruptedException {
        try (Admin admin = connection.admin(terminal)) {
            BalanceReport plan = admin.planBalance();
            if (asJson || !plan.steps().isEmpty()) {
                terminal.print(asJson ? MoveReport.json(plan) : MoveReport.text(plan));
            }
            if (!isDryRun) {
                MoveWatch watch = new MoveWatch(admin, terminal);
                watch.until(() ->
                        watch.movingCount() == 0 && admin.balance().steps().isEmpty());
                plan = admin.planBalance();
            }
            if (plan.steps().isEmpty()) {
                terminal.say("There is nothing more that the balancer can move.");
            } else if (plan.hasMore()) {
                terminal.say("More moves will follow these.");
            }
            plan.obstacles().forEach(terminal::say);
        }
    }

    @Command(description = "Shows or changes the settings that hold for all nodes, with no restart.")
    void settings(
            @Option(names = "--config", paramLabel = "key=value", description = "A cluster setting.") @Nullable
                    Map<String, String> given,
            @Option(
                            names = "--reset",
                            paramLabel = "key",
                            description = "Returns a setting to what the nodes' files say.")
                    @Nullable
                    Set<String> resets,
            @Option(names = "--json", description = "Prints a JSON object.") boolean asJson,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            if (given != null || resets != null) {
                terminal.report(
                        admin.configureCluster(given == null ? Map.of() : given, resets == null ? Set.of() : resets),
                        "Changed the cluster's settings.");
                return;
            }
            Table table = new Table("SETTING", "VALUE", "SOURCE");
            ObjectNode json = JsonNodeFactory.instance.objectNode();
            for (ClusterSetting setting : admin.listClusterSettings()) {
                table.add(setting.name(), setting.value(), setting.isDefault() ? "default" : "cluster");
                json.put(setting.name(), setting.value());
            }
            terminal.print(asJson ? Json.text(json) : table.toString());
        }
    }

    @Command(description = "Shows the format that the cluster uses, and the newest that each node can.")
    void format(
            @Option(
                            names = "--finalize",
                            paramLabel = "VERSION",
                            description = "Moves to that format. No node can then go back to a release that lacks it.")
                    @Nullable
                    Integer version,
            @Option(names = "--json", description = "Prints a JSON object.") boolean asJson,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            if (version != null) {
                terminal.report(admin.finalizeFormat(version), "The cluster uses format " + version + ".");
                return;
            }
            ClusterDescription cluster = admin.describeCluster();
            Table table = new Table("NODE", "NEWEST FORMAT");
            ObjectNode json = JsonNodeFactory.instance.objectNode().put("format", cluster.formatVersion());
            ArrayNode nodes = json.putArray("nodes");
            for (NodeDescription node : cluster.nodes()) {
                table.add(node.id(), node.formatVersion());
                nodes.addObject().put("id", node.id()).put("newestFormat", node.formatVersion());
            }
            terminal.print(
                    asJson ? Json.text(json) : "The cluster uses format " + cluster.formatVersion() + ".\n\n" + table);
        }
    }

    /** The first look that is healthy, or else the one that ends past the deadline. */
    private static Health awaitHealth(Admin admin, long deadlineNanos) throws InterruptedException {
        while (true) {
            try {
                Health health = Health.of(admin);
                if (health.isHealthy() || System.nanoTime() - deadlineNanos >= 0) {
                    return health;
                }
            } catch (KeelsonException failure) {
                if (failure.reason() == Reason.LOGIN_FAILED || System.nanoTime() - deadlineNanos >= 0) {
                    throw failure;
                }
            }
            Thread.sleep(LOOK_INTERVAL_MILLIS);
        }
    }
}
