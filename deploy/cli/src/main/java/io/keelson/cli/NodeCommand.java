package io.keelson.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.keelson.client.Admin;
import io.keelson.client.NodeDescription;
import io.keelson.tools.CommandFailedException;
import io.keelson.tools.Listing;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The node subcommands. */
@Command(name = "node", description = "Lists nodes, and takes them out of service for a while or for good.")
final class NodeCommand {
    private final Terminal terminal;

    NodeCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Command(description = "Lists the nodes, with what each holds and leads.")
    void list(
            @Option(names = "--json", description = "Prints a JSON array.") boolean asJson,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            Health look = Health.of(admin);
            NodeReport nodes = new NodeReport(look.cluster(), look.partitions());
            terminal.print(asJson ? Json.text(nodes.json()) : nodes.text());
        }
    }

    @Command(
            name = "safe-to-stop",
            description = "Exits with 0 if the quorum and every partition can do without these nodes now.")
    int safeToStop(
            @Parameters(paramLabel = "ID", arity = "1..*") List<Integer> ids,
            @Option(names = "--json", description = "Prints a JSON object.") boolean asJson,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            List<String> risks = admin.risksOfStopping(ids);
            ObjectNode json = JsonNodeFactory.instance.objectNode().put("safe", risks.isEmpty());
            risks.forEach(json.putArray("risks")::add);
            String verdict =
                    "It is %s to stop %s.".formatted(risks.isEmpty() ? "safe" : "not safe", Listing.ofNodes(ids));
            terminal.print(
                    asJson
                            ? Json.text(json)
                            : verdict
                                    + risks.stream().map(risk -> "\n  " + risk).collect(Collectors.joining()));
            return risks.isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
        }
    }

    @Command(description = "Moves leadership off a node that is safe to stop, and keeps it off until undrain.")
    void drain(
            @Parameters(paramLabel = "ID") int id,
            @Option(names = "--force", description = "Drains it even if it is not safe to stop.") boolean isForced,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            terminal.report(
                    admin.drainNode(id, isForced),
                    "Node %d is drained. `keelson node undrain %d` returns it to service.".formatted(id, id));
        }
    }

    @Command(description = "Returns a node to service, or calls off its decommission.")
    void undrain(@Parameters(paramLabel = "ID") int id, @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            terminal.report(admin.undrainNode(id), "Node " + id + " is in service.");
        }
    }

    @Command(
            description =
                    "Moves a node's replicas and its vote to others, and removes it for good. It may be up or dead.")
    void decommission(
            @Parameters(paramLabel = "ID") int id,
            @Option(names = "--wait", description = "Waits until the node is removed.") boolean waits,
            @Mixin Connection connection)
            throws InterruptedException {
        try (Admin admin = connection.admin(terminal)) {
            List<Integer> voters = votersOf(admin);
            terminal.report(
                    admin.decommissionNode(id),
                    "Node " + id + " is leaving. It stops by itself once it holds nothing.");
            if (waits) {
                new MoveWatch(admin, terminal).until(() -> isGone(admin, id));
                terminal.say("Node " + id + " is decommissioned.");
            }
            if (voters.contains(id)) {
                terminal.say("It was a voter. Afterwards, make controller.quorum.voters name those that"
                        + " `keelson quorum describe` shows.");
            }
        }
    }

    private static boolean isGone(Admin admin, int id) {
        Optional<NodeDescription> node = admin.describeCluster().nodes().stream()
                .filter(each -> each.id() == id)
                .findFirst();
        if (node.filter(each -> each.mode() != NodeDescription.Mode.LEAVING).isPresent()) {
            throw new CommandFailedException(
                    "Node " + id + " has been returned to service. `keelson node list` shows it.");
        }
        return node.isEmpty();
    }

    private static List<Integer> votersOf(Admin admin) {
        return admin.describeCluster().nodes().stream()
                .filter(NodeDescription::isVoter)
                .map(NodeDescription::id)
                .toList();
    }
}
