package io.keelson.client.group;

import io.keelson.proto.v1.KeptState;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The topics that a member wants: those named, or else those that the pattern matches. It may keep state for them. */
public record Subscription(List<String> topics, String pattern, Optional<KeptState> state) {
    public Subscription {
        topics = topics.stream().distinct().sorted().toList();
        if (topics.isEmpty() && pattern.isEmpty()) {
            throw new IllegalArgumentException(
                    "A subscription needs a topic or a pattern. To read nothing, call unsubscribe.");
        }
    }

    public static Subscription to(Collection<String> topics) {
        return new Subscription(List.copyOf(topics), "", Optional.empty());
    }

    public static Subscription matching(Pattern pattern) {
        if ((pattern.flags() & ~Pattern.CASE_INSENSITIVE) != 0) {
            throw new IllegalArgumentException(
                    "The cluster matches the pattern, and takes no flag but CASE_INSENSITIVE. Leave the others out.");
        }
        return new Subscription(List.of(), (pattern.flags() == 0 ? "" : "(?i)") + pattern.pattern(), Optional.empty());
    }

    Subscription with(Optional<KeptState> kept) {
        return new Subscription(topics, pattern, kept);
    }

    /** Only the coordinator can tell what a pattern matches. */
    boolean mayInclude(String topic) {
        return !pattern.isEmpty() || Collections.binarySearch(topics, topic) >= 0;
    }
}
