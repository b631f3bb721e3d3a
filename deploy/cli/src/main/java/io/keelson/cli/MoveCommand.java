package io.keelson.cli;

import io.keelson.client.Admin;
import io.keelson.client.MoveProgress;
import io.keelson.client.PartitionDescription;
import io.keelson.settings.ClusterSettings;
import io.keelson.settings.Setting;
import io.keelson.tools.Amounts;
import io.keelson.tools.CommandFailedException;
import io.keelson.tools.Listing;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The move subcommands. */
@Command(name = "move", description = "Moves replicas between nodes, and shows the moves that are under way.")
final class MoveCommand {
    private final Terminal terminal;

    MoveCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Command(description = "Begins to move a topic's partitions to these nodes. The balancer then leaves them there.")
    void start(
            @Parameters(paramLabel = "TOPIC") String topic,
            @Option(
                            names = "--to",
                            paramLabel = "NODE",
                            split = ",",
                            required = true,
                            description = "The new replicas, the preferred leader first.")
                    List<Integer> nodes,
            @Mixin PartitionChoice choice,
            @Option(names = "--wait", description = "Waits until the moves are over.") boolean waits,
            @Mixin Connection connection)
            throws InterruptedException {
        try (Admin admin = connection.admin(terminal)) {
            List<Integer> partitions =
                    indexesOf(choice.among(admin.describeTopic(topic).partitions()));
            terminal.report(
                    admin.moveReplicas(
                            topic, partitions.stream().collect(Collectors.toMap(index -> index, index -> nodes))),
                    "Moving %s of %s to %s. `keelson move list` shows the progress."
                            .formatted(Amounts.count(partitions.size(), "partition"), topic, Listing.ofNodes(nodes)));
            if (waits) {
                new MoveWatch(admin, terminal)
                        .until(() -> admin.describeTopic(topic).partitions().stream()
                                .noneMatch(partition ->
                                        partition.move().isPresent() && partitions.contains(partition.partition())));
                if (admin.describeTopic(topic).partitions().stream()
                        .anyMatch(partition -> partitions.contains(partition.partition())
                                && !partition.replicas().equals(nodes))) {
                    throw new CommandFailedException(
                            "A move was cancelled or given another target. `keelson topic describe`"
                                    + " shows the replicas.");
                }
            }
        }
    }

    @Command(description = "Lists the moves that are under way, and how far each has got.")
    void list(
            @Option(names = "--json", description = "Prints a JSON array.") boolean asJson,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            List<MoveProgress> moves = admin.listMoves();
            if (asJson) {
                terminal.print(MoveReport.json(moves));
            } else if (moves.isEmpty()) {
                terminal.say("No partition is moving.");
            } else {
                terminal.print(MoveReport.text(moves));
            }
        }
    }

    @Command(
            description = "Returns a topic's moving partitions to their replicas. The balancer then leaves them there.")
    void cancel(
            @Parameters(paramLabel = "TOPIC") String topic,
            @Mixin PartitionChoice choice,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            List<Integer> moving =
                    indexesOf(choice.among(admin.describeTopic(topic).partitions()).stream()
                            .filter(partition -> partition.move().isPresent())
                            .toList());
            if (moving.isEmpty()) {
                throw new CommandFailedException(
                        "There is no such move to cancel. `keelson move list` shows those under way.");
            }
            terminal.report(
                    admin.cancelMoves(topic, moving), "Cancelled " + Amounts.count(moving.size(), "move") + ".");
        }
    }

    @Command(description = "Gives partitions that were placed by hand back to the balancer.")
    void unpin(
            @Parameters(paramLabel = "TOPIC") String topic,
            @Mixin PartitionChoice choice,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            List<Integer> partitions =
                    indexesOf(choice.among(admin.describeTopic(topic).partitions()));
            terminal.report(
                    admin.unpin(topic, partitions),
                    "The balancer may move %s of %s.".formatted(Amounts.count(partitions.size(), "partition"), topic));
        }
    }

    @Command(description = "Sets how fast each node sends to new replicas. It holds at once, for running moves too.")
    void throttle(@Parameters(paramLabel = "BYTES_PER_SECOND") String rate, @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            Setting<Long> setting = ClusterSettings.MOVE_MAX_BYTES_PER_SECOND;
            terminal.report(
                    admin.configureCluster(Map.of(setting.name(), rate), List.of()),
                    "Each node sends at most " + Amounts.size(setting.parse(rate)) + "/s to new replicas.");
        }
    }

    private static List<Integer> indexesOf(List<PartitionDescription> partitions) {
        return partitions.stream().map(PartitionDescription::partition).toList();
    }
}
