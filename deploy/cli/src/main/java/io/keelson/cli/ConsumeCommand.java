package io.keelson.cli;

import static java.util.Objects.requireNonNull;

import io.keelson.cli.lines.LineFormat;
import io.keelson.client.Consumer;
import io.keelson.client.ConsumerBuilder;
import io.keelson.client.Deserializers;
import io.keelson.client.EndOffset;
import io.keelson.client.IsolationLevel;
import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetReset;
import io.keelson.client.PartitionDescription;
import io.keelson.client.TopicPartition;
import io.keelson.client.WakeupException;
import io.keelson.settings.ConsumerSettings;
import io.keelson.tools.BoundedRange;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Decides which records to read, and has a {@link Printer} show them. */
@Command(
        name = "consume",
        description = "Prints a topic's committed records, one on each line. By default it waits for new ones.")
final class ConsumeCommand implements Callable<Integer> {
    private static final int POLL_RECORDS = 2000;
    private static final int READ_AHEAD_BYTES = 4 << 20;

    /** Longer than a failover, and short enough that a dead leader does not hold the live ones up for long. */
    private static final Duration LEADER_TIMEOUT = Duration.ofSeconds(6);

    /** A command that is killed and run again should not wait long for its own ghost. */
    private static final Duration SESSION_TIMEOUT = Duration.ofSeconds(10);

    private static final Duration COMMIT_INTERVAL = Duration.ofSeconds(1);

    private final Terminal terminal;

    @Spec
    private @Nullable CommandSpec command;

    @Parameters(paramLabel = "TOPIC", description = "The topic to read.")
    private String topic = "";

    @Option(
            names = "--from-beginning",
            description =
                    "Starts at the first record, and not at the end. With --group, only where the group has no offset.")
    private boolean fromBeginning;

    @Option(names = "--until-end", description = "Stops at what was the end when the command started.")
    private boolean untilEnd;

    @Option(names = "--max", paramLabel = "N", converter = Within.Count.class, description = "Stops after N records.")
    private long maxRecords = Long.MAX_VALUE;

    @Option(
            names = "--group",
            paramLabel = "G",
            description = "Shares the partitions with this group, resumes at its offsets and commits what it prints.")
    private @Nullable String group;

    @Option(
            names = "--isolation",
            paramLabel = "LEVEL",
            description = "read_uncommitted (the default), or read_committed to leave out open and aborted"
                    + " transactions.")
    private IsolationLevel isolation = IsolationLevel.READ_UNCOMMITTED;

    @Mixin
    private PartitionChoice choice = new PartitionChoice();

    @Option(
            names = "--offset",
            paramLabel = "N",
            converter = Within.Count.class,
            description = "Starts at this offset. A topic of several partitions needs --partition too.")
    private @Nullable Long offset;

    @Mixin
    private FormatOptions format = new FormatOptions();

    @Option(
            names = "--set",
            paramLabel = "key=value",
            description = "A consumer setting, such as fetch.min.bytes=65536.")
    private Map<String, String> settings = new LinkedHashMap<>();

    @Mixin
    private Connection connection = new Connection();

    ConsumeCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        if (fromBeginning && offset != null) {
            throw wrongUsage("Give --from-beginning or --offset, not both.");
        }
        LineFormat lineFormat = format.lineFormat();
        if (group != null) {
            settings.put(ConsumerSettings.GROUP_ID.name(), group);
        }
        if (settings.containsKey(ConsumerSettings.GROUP_ID.name())) {
            readForGroup(lineFormat);
        } else {
            readAlone(lineFormat);
        }
        return 0;
    }

    private ConsumerBuilder<byte[], byte[]> builder(OffsetReset reset) {
        return connection
                .prepare(
                        Consumer.builder(connection.bootstrap(), Deserializers.bytes(), Deserializers.bytes()),
                        terminal)
                .apiTimeout(LEADER_TIMEOUT)
                .autoOffsetReset(reset)
                .isolationLevel(isolation)
                .sessionTimeout(SESSION_TIMEOUT)
                .autoCommitInterval(COMMIT_INTERVAL)
                .maxPollRecords(POLL_RECORDS)
                .set(ConsumerSettings.MAX_PARTITION_FETCH_BYTES.name(), Integer.toString(READ_AHEAD_BYTES))
                .setAll(settings);
    }

    private void readAlone(LineFormat lineFormat) throws IOException {
        try (Consumer<byte[], byte[]> consumer = builder(OffsetReset.NONE).build()) {
            List<PartitionDescription> partitions = choose(consumer.partitionsFor(topic));
            start(consumer, namesOf(partitions));
            boolean startsAtEnd = !fromBeginning && offset == null;
            Printer printer = new Printer(consumer, lineFormat, terminal, maxRecords, false);
            if (!untilEnd) {
                printer.print(new EndlessRange(consumer, terminal, choice.isWholeTopic(), startsAtEnd));
            } else if (startsAtEnd) {
                terminal.say("Nothing to read: --until-end stops at the end, which is where consume starts. Add"
                        + " --from-beginning.");
            } else {
                BoundedRange range = BoundedRange.toPresentEnd(consumer, partitions, terminal);
                range.requireToReach(offset == null ? 0 : offset);
                printer.print(range);
                range.requireWhole();
            }
        }
    }

    @SuppressWarnings("try")
    private void readForGroup(LineFormat lineFormat) throws IOException {
        if (offset != null || !choice.isWholeTopic()) {
            throw wrongUsage("A group chooses the partitions and their offsets, so leave out --partition and --offset."
                    + " To move a group, use `keelson group seek`.");
        }
        Consumer<byte[], byte[]> consumer = builder(fromBeginning ? OffsetReset.EARLIEST : OffsetReset.LATEST)
                .build();
        try (Farewell farewell = new Farewell(consumer);
                consumer) {
            List<TopicPartition> partitions = namesOf(consumer.partitionsFor(topic));
            GroupRange range = new GroupRange(consumer, terminal, untilEnd ? endsOf(consumer, partitions) : null);
            if (!fromBeginning) {
                noticeSkippedRecords(consumer, partitions);
            }
            consumer.subscribe(List.of(topic), range);
            new Printer(consumer, lineFormat, terminal, maxRecords, true).print(range);
            if (!"false".equalsIgnoreCase(settings.get(ConsumerSettings.ENABLE_AUTO_COMMIT.name()))) {
                consumer.commitSync(); // Closing would commit too, but would only warn of a failure.
            }
        } catch (WakeupException signalled) {
            // Closing has committed what was printed, and handed the partitions over.
        }
    }

    private Map<TopicPartition, EndOffset> endsOf(Consumer<?, ?> consumer, List<TopicPartition> partitions) {
        Map<TopicPartition, EndOffset> ends = consumer.endOffsets(partitions);
        BoundedRange.warnOfInexact(
                ends.entrySet().stream()
                        .filter(end -> !end.getValue().isExact())
                        .map(Map.Entry::getKey)
                        .toList(),
                terminal);
        return ends;
    }

    /** Silence after a produce looks like lost data, and once the group has an offset, no option brings it back. */
    private void noticeSkippedRecords(Consumer<?, ?> consumer, List<TopicPartition> partitions) {
        try {
            if (!settings.containsKey(ConsumerSettings.AUTO_OFFSET_RESET.name())
                    && consumer.committed(partitions).isEmpty()
                    && consumer.endOffsets(partitions).values().stream().anyMatch(end -> end.offset() > 0)) {
                terminal.say(("The group is new to %s, so it starts at the end. For the earlier records, start a new"
                                + " group with --from-beginning, or move this one with `keelson group seek`.")
                        .formatted(topic));
            }
        } catch (WakeupException signalled) {
            throw signalled;
        } catch (KeelsonException unanswered) {
            // If the trouble lasts, reading reports it.
        }
    }

    private static List<TopicPartition> namesOf(List<PartitionDescription> partitions) {
        return partitions.stream().map(PartitionDescription::topicPartition).toList();
    }

    private List<PartitionDescription> choose(List<PartitionDescription> all) {
        List<PartitionDescription> chosen = choice.among(all);
        if (offset != null && chosen.size() > 1) {
            throw wrongUsage("Topic %s has %d partitions, so --offset needs --partition.".formatted(topic, all.size()));
        }
        return chosen;
    }

    private void start(Consumer<?, ?> consumer, List<TopicPartition> partitions) {
        consumer.assign(partitions);
        if (offset != null) {
            consumer.seek(partitions.get(0), offset);
        } else if (fromBeginning) {
            consumer.seekToBeginning(partitions);
        } else {
            consumer.seekToEnd(partitions);
        }
    }

    private ParameterException wrongUsage(String message) {
        return new ParameterException(requireNonNull(command).commandLine(), message);
    }
}
