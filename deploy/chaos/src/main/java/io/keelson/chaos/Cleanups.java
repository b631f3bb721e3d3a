package io.keelson.chaos;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How much clean-up the nodes did in a run, and how often they took a coordinator's state over, by their own logs. */
public record Cleanups(long compactions, long expiredSegments, long freshStarts, long takeovers) {
    static final Cleanups NONE = new Cleanups(0, 0, 0, 0);

    private static final Pattern DELETION = Pattern.compile("Deleted (\\d+) segments of ");

    /** Adds those of one node. */
    Cleanups plus(Path nodeLog) throws IOException {
        // A line that a kill has cut short need not be valid UTF-8.
        try (Stream<String> lines = Files.lines(nodeLog, StandardCharsets.ISO_8859_1)) {
            return lines.map(Cleanups::toldBy).reduce(this, Cleanups::plus);
        }
    }

    private Cleanups plus(Cleanups more) {
        return new Cleanups(
                compactions + more.compactions,
                expiredSegments + more.expiredSegments,
                freshStarts + more.freshStarts,
                takeovers + more.takeovers);
    }

    private static Cleanups toldBy(String line) {
        Matcher deletion = DELETION.matcher(line);
        return new Cleanups(
                line.contains(": compacted up to offset ") ? 1 : 0,
                deletion.find() ? Long.parseLong(deletion.group(1)) : 0,
                line.contains(" starts afresh at offset ") ? 1 : 0,
                line.contains("Coordinating __") ? 1 : 0);
    }
}
