package io.keelson.cli;

import static java.util.Objects.requireNonNull;

import io.keelson.cli.lines.JsonFormat;
import io.keelson.cli.lines.LineFormat;
import io.keelson.cli.lines.TextFormat;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that choose how produce and consume see a record as a line. */
final class FormatOptions {
    private enum Format {
        TEXT,
        JSON
    }

    @Spec(Spec.Target.MIXEE)
    private @Nullable CommandSpec command;

    @Option(
            names = "--format",
            paramLabel = "text|json",
            description = "With text, the default, a line is a value. With json it is an object with the key,"
                    + " value, headers and timestamp.")
    private Format format = Format.TEXT;

    @Option(
            names = "--key-separator",
            paramLabel = "S",
            description = "A text line is a key, S and a value. A line without S has no key. \\t is a tab.")
    private @Nullable String keySeparator;

    LineFormat lineFormat() {
        if (keySeparator == null) {
            return format == Format.JSON ? new JsonFormat() : new TextFormat(null);
        }
        if (format == Format.JSON) {
            throw wrongUsage("--key-separator is for --format text. In JSON the key has a field of its own.");
        }
        if (keySeparator.isEmpty() || keySeparator.contains("\n")) {
            throw wrongUsage("--key-separator needs at least one character, and no newline.");
        }
        return new TextFormat(keySeparator.replace("\\t", "\t"));
    }

    private ParameterException wrongUsage(String message) {
        return new ParameterException(requireNonNull(command).commandLine(), message);
    }
}
