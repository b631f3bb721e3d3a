package io.keelson.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.cli.lines.JsonFormat;
import io.keelson.client.Admin;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.DeadLetter;
import io.keelson.model.UserText;
import io.keelson.tools.Redrive;
import io.keelson.tools.WaitingLetters;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The dlq subcommands. */
@Command(name = "dlq", description = "Shows the records in a dead-letter topic, and sends them back.")
final class DlqCommand {
    private static final long TABLE_ROWS = 100;
    private static final int SHOWN_KEY_CHARS = 40;
    private static final int SHOWN_ERROR_CHARS = 120;

    private final Terminal terminal;

    DlqCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Command(description = "Lists the dead letters that have not been sent back, oldest first.")
    void list(
            @Parameters(paramLabel = "TOPIC", description = "The dead-letter topic.") String topic,
            @Option(
                            names = "--max",
                            paramLabel = "N",
                            converter = Within.Count.class,
                            description = "Stops after N. Default: 100, or all with --json.")
                    @Nullable
                    Long max,
            @Option(names = "--json", description = "Prints a JSON object on each line, with the whole record.")
                    boolean asJson,
            @Mixin Connection connection) {
        long limit = Objects.requireNonNullElse(max, asJson ? Long.MAX_VALUE : TABLE_ROWS);
        Table table = new Table("PARTITION", "OFFSET", "TIME", "FROM", "GROUP", "ATTEMPTS", "KEY", "ERROR");
        JsonFormat format = new JsonFormat();
        try (WaitingLetters waiting = new WaitingLetters(topic, limit, connection.clients(terminal), terminal)) {
            while (waiting.hasMore()) {
                waiting.take().forEach(record -> {
                    if (asJson) {
                        printJson(record, format);
                    } else {
                        addRow(record, table);
                    }
                });
            }
            if (waiting.taken() == 0 && limit > 0) {
                terminal.say("No dead letter is waiting in " + topic + ".");
            } else if (!asJson) {
                terminal.print(table.toString());
            }
            if (max == null && waiting.taken() == limit) {
                terminal.say("There may be more. Give a higher --max, or --json.");
            }
        }
    }

    @Command(description = "Sends the dead letters back to their partitions, each once, and then deletes them here.")
    void redrive(
            @Parameters(paramLabel = "TOPIC", description = "The dead-letter topic.") String topic,
            @Option(
                            names = "--max",
                            paramLabel = "N",
                            converter = Within.Count.class,
                            description = "Only the oldest N.")
                    @Nullable
                    Long max,
            @Option(
                            names = "--to",
                            paramLabel = "TOPIC",
                            description = "Sends them to this topic instead, by their keys.")
                    @Nullable
                    String target,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            new Redrive(topic, Optional.ofNullable(target), admin, terminal)
                    .run(Objects.requireNonNullElse(max, Long.MAX_VALUE), connection.clients(terminal));
        }
    }

    private static void addRow(ConsumerRecord<byte[], byte[]> record, Table table) {
        Optional<DeadLetter> letter = DeadLetter.from(record);
        table.add(
                record.partition(),
                record.offset(),
                Instant.ofEpochMilli(record.timestampMillis()).truncatedTo(ChronoUnit.SECONDS),
                letter.map(DeadLetter::original).map(original -> original.partition() + "@" + original.offset()),
                letter.map(DeadLetter::group),
                letter.map(DeadLetter::attempts),
                Optional.ofNullable(record.key()).map(key -> UserText.shorten(new String(key, UTF_8), SHOWN_KEY_CHARS)),
                letter.map(known -> UserText.shorten(known.error(), SHOWN_ERROR_CHARS))
                        .orElse("(not a dead letter)"));
    }

    private void printJson(ConsumerRecord<byte[], byte[]> record, JsonFormat format) {
        Optional<DeadLetter> letter = DeadLetter.from(record);
        try {
            format.write(record, terminal.out(), line -> {
                if (letter.isPresent()) {
                    DeadLetter.Original original = letter.get().original();
                    line.writeObjectFieldStart("origin");
                    line.writeStringField("topic", original.partition().topic());
                    line.writeNumberField("partition", original.partition().partition());
                    line.writeNumberField("offset", original.offset());
                    line.writeEndObject();
                    line.writeStringField("group", letter.get().group());
                    line.writeNumberField("attempts", letter.get().attempts());
                    line.writeStringField("error", letter.get().error());
                }
            });
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }
}
