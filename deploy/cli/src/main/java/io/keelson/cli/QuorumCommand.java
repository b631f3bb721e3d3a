package io.keelson.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.keelson.client.Admin;
import io.keelson.client.QuorumDescription;
import io.keelson.server.QuorumRecovery;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The quorum subcommands. */
@Command(name = "quorum", description = "Shows and changes the voters of the metadata quorum.")
final class QuorumCommand {
    private final Terminal terminal;

    QuorumCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Command(description = "Shows who votes, and how far each node has got with the metadata log.")
    void describe(
            @Option(names = "--json", description = "Prints a JSON object.") boolean asJson,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            QuorumDescription quorum = admin.describeQuorum();
            terminal.print(asJson ? jsonOf(quorum) : textOf(quorum));
        }
    }

    @Command(description = "Gives a vote to a running node that has the controller role.")
    void add(@Parameters(paramLabel = "ID") int id, @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            terminal.report(admin.addVoter(id), "Node " + id + " is a voter.");
        }
    }

    @Command(description = "Takes a node's vote away. The node keeps its replicas.")
    void remove(@Parameters(paramLabel = "ID") int id, @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            terminal.report(admin.removeVoter(id), "Node " + id + " has no vote.");
        }
    }

    @Command(
            description = "The last resort when most voters are gone for good: makes one stopped node the only voter."
                    + " Without --accept-loss it only shows how far that node's metadata goes.")
    void recover(
            @Parameters(paramLabel = "FILE.properties", description = "The stopped node's settings.")
                    Path propertiesFile,
            @Option(names = "--accept-loss", description = "Accepts the loss of all that only the lost nodes held.")
                    boolean acceptsLoss)
            throws IOException {
        terminal.print(QuorumRecovery.run(propertiesFile, acceptsLoss));
        terminal.say(
                acceptsLoss
                        ? "This node is now the only voter. Start it and the other survivors, and"
                                + " decommission the lost nodes. Never start those on their old data folders."
                        : "Nothing was changed. Stop every surviving node, and run this on each. Then"
                                + " add --accept-loss on one that has the highest term and, within that, the"
                                + " highest entry.");
    }

    private static String textOf(QuorumDescription quorum) {
        Table table = new Table("NODE", "ROLE", "ENTRIES BEHIND", "SILENT MS");
        for (QuorumDescription.Member member : quorum.members()) {
            table.add(
                    member.nodeId(),
                    member.nodeId() == quorum.leader() ? "leader" : member.isVoter() ? "voter" : "observer",
                    member.syncedIndex().stream()
                            .map(index -> Math.max(0, quorum.commitIndex() - index))
                            .findAny(),
                    member.silentMillis());
        }
        return "Term " + quorum.term() + ", committed through entry " + quorum.commitIndex() + "\n\n" + table;
    }

    private static String jsonOf(QuorumDescription quorum) {
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("leader", quorum.leader())
                .put("term", quorum.term())
                .put("commitIndex", quorum.commitIndex());
        ArrayNode members = json.putArray("members");
        for (QuorumDescription.Member member : quorum.members()) {
            ObjectNode row = members.addObject().put("id", member.nodeId()).put("voter", member.isVoter());
            member.syncedIndex().ifPresent(index -> row.put("syncedIndex", index));
            member.silentMillis().ifPresent(millis -> row.put("silentMillis", millis));
        }
        return Json.text(json);
    }
}
