package io.keelson.tools.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.model.UserText;
import java.util.HexFormat;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One thing that is wrong, in sentences for a person.
 *
 * @param command one that mends it or shows more, fit to paste into a shell
 */
public record Finding(Kind kind, String what, String why, String remedy, Optional<String> command) {
    /** Errors come first. Later versions may add kinds. */
    public enum Kind {
        NO_QUORUM(true),
        NODE_DOWN(true),
        DISK_FULL(true),
        NO_LEADER(true),
        TOO_FEW_IN_SYNC(true),
        HANGING_TRANSACTION(true),
        GROUP_LOST_RECORDS(true),
        GROUP_LOSING_RECORDS(true),
        GROUP_STUCK(true),
        UNDER_REPLICATED(false),
        NODE_DRAINED(false),
        GROUP_IDLE(false),
        LONG_TRANSACTION(false),
        CLEANUP_HELD(false),
        UNSAFE_TOPIC(false),
        UNCHECKED(false);

        private final boolean isError;

        Kind(boolean isError) {
            this.isError = isError;
        }

        /** Whether writes or reads are suffering now. The others are warnings. */
        public boolean isError() {
            return isError;
        }
    }

    static Finding of(Kind kind, String what, String why, String remedy) {
        return new Finding(kind, what, why, remedy, Optional.empty());
    }

    /** Adds the command, in which each {@code %s} is one word of the shell, whatever its text. */
    Finding run(String arguments, Object... words) {
        Object[] quoted = Stream.of(words).map(word -> quote(word.toString())).toArray();
        return new Finding(kind, what, why, remedy, Optional.of("keelson " + arguments.formatted(quoted)));
    }

    private static String quote(String word) {
        if (word.matches("[\\w./=-]+")) {
            return word;
        }
        if (UserText.escape(word).equals(word)) {
            return "'" + word.replace("'", "'\\''") + "'";
        }
        // Bash's form for bytes, so that nothing can steer the terminal.
        return "$'" + HexFormat.of().withPrefix("\\x").formatHex(word.getBytes(UTF_8)) + "'";
    }
}
