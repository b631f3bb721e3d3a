package io.keelson.model;

import io.keelson.proto.v1.ErrorCode;
import java.util.Optional;
import java.util.regex.Pattern;

/** The rule for topic names, which is Kafka's. A valid name is safe as part of a file name. */
public final class TopicName {
    private static final Pattern LEGAL = Pattern.compile("[a-zA-Z0-9._-]+");

    private TopicName() {}

    /** Why the name cannot be a topic's, or empty if it can. */
    public static Optional<Refusal> problemWith(String name) {
        if (name.length() > Limits.MAX_TOPIC_NAME_CHARS) {
            return refuse(name, "it has " + name.length() + " characters");
        }
        if (name.equals(".") || name.equals("..")) {
            return refuse(name, "it would name a folder");
        }
        if (!LEGAL.matcher(name).matches()) {
            return refuse(name, name.isEmpty() ? "it is empty" : "it has a character that is not allowed");
        }
        return Optional.empty();
    }

    private static Optional<Refusal> refuse(String name, String cause) {
        return Optional.of(Refusal.of(
                ErrorCode.INVALID_TOPIC_NAME,
                "%s is not a valid topic name: %s. Use 1 to %d of the letters a-z and A-Z, digits, '.',"
                        + " '_' and '-'.",
                UserText.quote(name),
                cause,
                Limits.MAX_TOPIC_NAME_CHARS));
    }
}
