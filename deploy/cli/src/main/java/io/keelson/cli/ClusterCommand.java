package io.keelson.cli;

import io.keelson.client.Admin;
import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The subcommands about the cluster as a whole. */
@Command(name = "cluster", description = "Looks at the cluster.")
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
