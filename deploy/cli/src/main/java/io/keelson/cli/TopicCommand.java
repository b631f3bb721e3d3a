package io.keelson.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.keelson.client.Admin;
import io.keelson.client.ChangeResult;
import io.keelson.client.DeletedTopic;
import io.keelson.client.NewTopic;
import io.keelson.client.PartitionDescription;
import io.keelson.client.StorageDescription;
import io.keelson.client.TopicChange;
import io.keelson.client.TopicDescription;
import io.keelson.client.TopicPartition;
import io.keelson.model.UserText;
import io.keelson.tools.Amounts;
import io.keelson.tools.CommandFailedException;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The topic subcommands. Those that take more than a call or two of {@link Admin} have classes of their own. */
@Command(name = "topic", description = "Creates, shows, changes, cleans up and deletes topics.")
final class TopicCommand {
    private final Terminal terminal;

    @Spec
    private @Nullable CommandSpec command;

    TopicCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Command(description = "Creates a topic.")
    void create(
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--partitions", paramLabel = "N", description = "Default: the nodes' num.partitions.")
                    @Nullable
                    Integer partitions,
            @Option(
                            names = "--replication-factor",
                            paramLabel = "N",
                            description = "Default: 3, or as many as there are storage nodes.")
                    @Nullable
                    Integer replicationFactor,
            @Option(names = "--config", paramLabel = "key=value", description = "A topic setting.") @Nullable
                    Map<String, String> settings,
            @Mixin Connection connection) {
        NewTopic topic = new NewTopic(
                name, optional(partitions), optional(replicationFactor), settings == null ? Map.of() : settings);
        change(connection, admin -> admin.createTopic(topic), "Created topic " + name + ".");
    }

    @Command(description = "Prints the name of each topic.")
    void list(
            @Option(names = "--all", description = "Includes Keelson's own topics.") boolean isAll,
            @Option(names = "--deleted", description = "Lists the deleted topics that can be brought back, instead.")
                    boolean isTrash,
            @Option(names = "--json", description = "Prints a JSON array.") boolean asJson,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            if (isTrash) {
                terminal.print(TopicReport.ofDeleted(admin.listDeletedTopics(), asJson));
                return;
            }
            List<String> names = isAll
                    ? admin.describeAllTopics().stream()
                            .map(TopicDescription::name)
                            .toList()
                    : admin.listTopics();
            if (asJson) {
                ArrayNode json = JsonNodeFactory.instance.arrayNode();
                names.forEach(json::add);
                terminal.print(Json.text(json));
            } else {
                names.forEach(terminal::print);
            }
        }
    }

    @Command(description = "Shows a topic's settings, and the leader, replicas and ISR of each partition.")
    void describe(
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--json", description = "Prints a JSON object.") boolean asJson,
            @Option(names = "--storage", description = "Shows sizes, and what holds clean-up back.")
                    boolean showsStorage,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            TopicDescription topic = admin.describeTopic(name);
            if (topic.mayBeStale()) {
                terminal.say("Warning: the cluster has no quorum, so this may be out of date.");
            }
            List<StorageDescription> logs = showsStorage
                    ? admin.describeStorage(topic.partitions().stream()
                            .filter(partition -> partition.leader().isPresent())
                            .map(PartitionDescription::topicPartition)
                            .toList())
                    : List.of();
            if (asJson) {
                terminal.print(TopicReport.json(topic, logs));
            } else {
                terminal.print(showsStorage ? StorageReport.text(topic, logs) : TopicReport.text(topic));
            }
        }
    }

    @Command(description = "Adds partitions to a topic, or changes its settings or its replication factor.")
    void alter(
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--partitions", paramLabel = "N", description = "The new total. Keys will move.") @Nullable
                    Integer partitions,
            @Option(
                            names = "--replication-factor",
                            paramLabel = "N",
                            description = "Begins the moves that give each partition this many replicas.")
                    @Nullable
                    Integer factor,
            @Option(names = "--config", paramLabel = "key=value", description = "A topic setting.") @Nullable
                    Map<String, String> settings,
            @Option(names = "--reset", paramLabel = "key", description = "Returns a setting to its default.") @Nullable
                    Set<String> resets,
            @Mixin Connection connection) {
        boolean hasOthers = partitions != null || settings != null || resets != null;
        if (hasOthers == (factor != null)) {
            throw new ParameterException(
                    requireNonNull(command).commandLine().getSubcommands().get("alter"),
                    hasOthers
                            ? "Give --replication-factor by itself, and make the other changes before or after."
                            : "Nothing to alter. Give --partitions, --config, --reset or --replication-factor.");
        }
        if (factor != null) {
            change(
                    connection,
                    admin -> admin.changeReplicationFactor(name, factor),
                    "Topic %s is moving to %s of each partition. `keelson move list` shows the progress."
                            .formatted(name, Amounts.count(factor, "replica")));
            return;
        }
        TopicChange change = new TopicChange(
                name, optional(partitions), settings == null ? Map.of() : settings, resets == null ? Set.of() : resets);
        change(connection, admin -> admin.alterTopic(change), "Altered topic " + name + ".");
    }

    @Command(description = "Deletes a topic. `undelete` can bring it back for a while.")
    void delete(@Parameters(paramLabel = "NAME") String name, @Mixin Connection connection) {
        change(connection, admin -> admin.deleteTopic(name), "Deleted topic " + name + ".");
    }

    @Command(description = "Erases the deleted topics of this name now, so that they cannot be brought back.")
    void purge(@Parameters(paramLabel = "NAME") String name, @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            int count = deletedNamed(admin, name).size();
            if (count == 0) {
                throw new CommandFailedException(
                        "No deleted topic %s is kept. `keelson topic list --deleted` shows those that are."
                                .formatted(UserText.quote(name)));
            }
            admin.purgeDeletedTopics(name);
            terminal.say("Purged %s called %s.".formatted(Amounts.count(count, "deleted topic"), name));
        }
    }

    @Command(description = "Brings back a topic that was deleted within topic.delete.grace.ms.")
    void undelete(
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--id", paramLabel = "ID", description = "Which, if several had the name.") @Nullable
                    String id,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            List<DeletedTopic> found = deletedNamed(admin, name).stream()
                    .filter(topic -> id == null || topic.id().equals(id))
                    .toList();
            if (found.size() != 1) {
                throw new CommandFailedException((found.isEmpty()
                                        ? "No such topic %s can be brought back."
                                        : "Several deleted topics were called %s, so give --id.")
                                .formatted(UserText.quote(name))
                        + " `keelson topic list --deleted` shows those that are kept.");
            }
            terminal.report(admin.undeleteTopic(found.get(0)), "Topic " + name + " is back.");
        }
    }

    @Command(
            description =
                    "Gives a leader to a partition that has none, without waiting for the replicas that are down.")
    void elect(
            @Parameters(paramLabel = "NAME") String name,
            @Option(
                            names = "--partition",
                            paramLabel = "N",
                            required = true,
                            converter = Within.Partition.class,
                            description = "The partition that has no leader.")
                    int partition,
            @Option(
                            names = "--unclean",
                            required = true,
                            description = "Accepts that acknowledged records may be lost.")
                    boolean acceptsLoss,
            @Mixin Connection connection) {
        if (!acceptsLoss) {
            throw new CommandFailedException("Such an election may lose records. Give --unclean to accept that.");
        }
        TopicPartition leaderless = new TopicPartition(name, partition);
        change(connection, admin -> admin.electUncleanLeader(leaderless), "Partition " + leaderless + " has a leader.");
    }

    private void change(Connection connection, Function<Admin, ChangeResult> call, String done) {
        try (Admin admin = connection.admin(terminal)) {
            terminal.report(call.apply(admin), done);
        }
    }

    private static List<DeletedTopic> deletedNamed(Admin admin, String name) {
        return admin.listDeletedTopics().stream()
                .filter(topic -> topic.name().equals(name))
                .toList();
    }

    private static OptionalInt optional(@Nullable Integer value) {
        return value == null ? OptionalInt.empty() : OptionalInt.of(value);
    }
}
