package io.keelson.cli;

import static java.util.Objects.requireNonNull;

import io.keelson.client.Admin;
import io.keelson.client.PartitionDescription;
import io.keelson.client.StorageDescription;
import io.keelson.client.TopicPartition;
import io.keelson.model.UserText;
import io.keelson.settings.SettingType;
import io.keelson.tools.CommandFailedException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** Moves the start of logs. It checks every partition first, so that a mistaken offset deletes from none. */
@Command(name = "trim", description = "Deletes the records before an offset, for good.")
final class TrimCommand implements Runnable {
    private final Terminal terminal;

    @Spec
    private @Nullable CommandSpec command;

    @Parameters(paramLabel = "NAME", description = "The topic.")
    private String topic = "";

    @Option(
            names = "--before",
            paramLabel = "OFFSET|end",
            required = true,
            converter = OffsetOrEnd.class,
            description = "The first offset to keep. With end, every committed record goes.")
    private OptionalLong before = OptionalLong.empty();

    @Mixin
    private PartitionChoice partitions = new PartitionChoice();

    @Option(names = "--all-partitions", description = "A topic of several partitions needs this or --partition.")
    private boolean allPartitions;

    @Mixin
    private Connection connection = new Connection();

    TrimCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        if (allPartitions && !partitions.isWholeTopic()) {
            throw wrongUsage("Give --partition or --all-partitions, not both.");
        }
        try (Admin admin = connection.admin(terminal)) {
            List<TopicPartition> chosen = partitions
                    .among(admin.describeTopic(topic).partitions())
                    .stream()
                    .map(PartitionDescription::topicPartition)
                    .toList();
            if (chosen.size() > 1 && !allPartitions) {
                throw wrongUsage("Topic %s has %d partitions. Give --partition N or --all-partitions."
                        .formatted(topic, chosen.size()));
            }
            List<StorageDescription> logs = admin.describeStorage(chosen);
            Map<TopicPartition, Long> offsets = new TreeMap<>();
            logs.forEach(log -> offsets.put(log.topicPartition(), offsetIn(log)));
            Map<TopicPartition, Long> starts = admin.trim(offsets);
            logs.forEach(log -> report(log, requireNonNull(starts.get(log.topicPartition()))));
        }
    }

    private long offsetIn(StorageDescription log) {
        long offset = before.orElse(log.endOffset());
        if (offset > log.endOffset()) {
            throw new CommandFailedException(
                    "%s ends at offset %d, so nothing was deleted. Give an offset no higher, or --before end."
                            .formatted(log.topicPartition(), log.endOffset()));
        }
        return offset;
    }

    private void report(StorageDescription was, long startOffset) {
        terminal.say(
                startOffset > was.startOffset()
                        ? "Deleted offsets %d to %d of %s. It now starts at offset %d."
                                .formatted(was.startOffset(), startOffset - 1, was.topicPartition(), startOffset)
                        : "%s already starts at offset %d.".formatted(was.topicPartition(), startOffset));
    }

    private ParameterException wrongUsage(String message) {
        return new ParameterException(requireNonNull(command).commandLine(), message);
    }

    /** The end is empty. */
    static final class OffsetOrEnd implements ITypeConverter<OptionalLong> {
        @Override
        public OptionalLong convert(String text) {
            return text.equals("end")
                    ? OptionalLong.empty()
                    : SettingType.longs(0, Long.MAX_VALUE)
                            .parser()
                            .apply(text)
                            .map(OptionalLong::of)
                            .orElseThrow(() -> new TypeConversionException(
                                    UserText.quote(text) + " is neither an offset, of at least 0, nor the word end."));
        }
    }
}
