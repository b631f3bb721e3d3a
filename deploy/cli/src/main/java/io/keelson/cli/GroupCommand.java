package io.keelson.cli;

import static java.util.Objects.requireNonNull;

import io.keelson.client.Admin;
import io.keelson.client.GroupDescription;
import io.keelson.client.GroupListing;
import io.keelson.client.GroupSeek;
import io.keelson.client.OffsetChange;
import io.keelson.client.PartitionDescription;
import io.keelson.model.UserText;
import io.keelson.tools.Amounts;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The group subcommands. */
@Command(name = "group", description = "Shows consumer groups and their lag, moves their offsets, and deletes them.")
final class GroupCommand {
    private final Terminal terminal;

    @Spec
    private @Nullable CommandSpec command;

    GroupCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Command(description = "Lists the groups.")
    void list(
            @Option(names = "--json", description = "Prints a JSON array.") boolean asJson,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            List<GroupListing> groups = admin.listGroups();
            terminal.print(asJson ? GroupReport.json(groups) : GroupReport.text(groups));
        }
    }

    @Command(description = "Shows a group's members, and its offset, lag and owner in each partition.")
    void describe(
            @Parameters(paramLabel = "GROUP") String groupId,
            @Option(names = "--json", description = "Prints a JSON object.") boolean asJson,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            GroupDescription group = admin.describeGroup(groupId);
            terminal.print(asJson ? GroupReport.json(group) : GroupReport.text(group));
            GroupReport.warnings(group).forEach(warning -> terminal.say("Warning: " + warning));
        }
    }

    @Command(description = "Moves the offsets of a group that has no members.")
    void seek(
            @Parameters(paramLabel = "GROUP") String groupId,
            @Option(
                            names = "--to",
                            paramLabel = "earliest|latest|OFFSET|TIME",
                            required = true,
                            converter = SeekTarget.Parser.class,
                            description = "A time is 2031-05-04T10:00:00Z, or a local 2031-05-04T10:00 or 2031-05-04.")
                    SeekTarget target,
            @Option(
                            names = "--topic",
                            paramLabel = "NAME",
                            description = "Only this topic. Default: wherever the group has an offset.")
                    @Nullable
                    String topic,
            @Mixin PartitionChoice partitions,
            @Option(names = "--dry-run", description = "Shows the new offsets, and changes nothing.") boolean isDryRun,
            @Option(names = "--json", description = "Prints a JSON array.") boolean asJson,
            @Mixin Connection connection) {
        if (topic == null && !partitions.isWholeTopic()) {
            throw new ParameterException(
                    requireNonNull(command).commandLine().getSubcommands().get("seek"), "--partition needs --topic.");
        }
        try (Admin admin = connection.admin(terminal)) {
            GroupSeek seek = target.forGroup(groupId);
            if (topic != null) {
                seek = seek.in(partitions.among(admin.describeTopic(topic).partitions()).stream()
                        .map(PartitionDescription::topicPartition)
                        .toList());
            }
            List<OffsetChange> changes = admin.seekGroup(isDryRun ? seek.dryRun() : seek);
            terminal.print(asJson ? GroupReport.changesAsJson(changes) : GroupReport.changesAsText(changes));
            terminal.say(
                    isDryRun
                            ? "Nothing was changed. Leave out --dry-run to move the group."
                            : "Moved group %s in %s."
                                    .formatted(UserText.quote(groupId), Amounts.count(changes.size(), "partition")));
        }
    }

    @Command(description = "Deletes a group that has no members, with its offsets.")
    void delete(@Parameters(paramLabel = "GROUP") String groupId, @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            admin.deleteGroup(groupId);
            terminal.say("Deleted group " + UserText.quote(groupId) + ".");
        }
    }
}
