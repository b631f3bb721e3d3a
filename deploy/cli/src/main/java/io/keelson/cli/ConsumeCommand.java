package io.keelson.cli;

import static java.util.Objects.requireNonNull;

import io.keelson.cli.lines.LineFormat;
import io.keelson.client.Consumer;
import io.keelson.client.Deserializers;
import io.keelson.client.OffsetReset;
import io.keelson.client.PartitionDescription;
import io.keelson.client.TopicPartition;
import io.keelson.settings.ConsumerSettings;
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

    private final Terminal terminal;

    @Spec
    private @Nullable CommandSpec command;

    @Parameters(paramLabel = "TOPIC", description = "The topic to read.")
    private String topic = "";

    @Option(names = "--from-beginning", description = "Starts at the first record, and not at the end.")
    private boolean fromBeginning;

    @Option(names = "--until-end", description = "Stops at what was the end when the command started.")
    private boolean untilEnd;

    @Option(names = "--max", paramLabel = "N", converter = Within.Count.class, description = "Stops after N records.")
    private long maxRecords = Long.MAX_VALUE;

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
        try (Consumer<byte[], byte[]> consumer = Connection.prepare(
                        Consumer.builder(connection.bootstrap(), Deserializers.bytes(), Deserializers.bytes()),
                        terminal)
                .apiTimeout(LEADER_TIMEOUT)
                .autoOffsetReset(OffsetReset.NONE)
                .maxPollRecords(POLL_RECORDS)
                .set(ConsumerSettings.MAX_PARTITION_FETCH_BYTES.name(), Integer.toString(READ_AHEAD_BYTES))
                .setAll(settings)
                .build()) {
            List<PartitionDescription> partitions = choose(consumer.partitionsFor(topic));
            start(
                    consumer,
                    partitions.stream()
                            .map(PartitionDescription::topicPartition)
                            .toList());
            boolean startsAtEnd = !fromBeginning && offset == null;
            Printer printer = new Printer(consumer, lineFormat, terminal, maxRecords);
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
        return 0;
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
