package io.keelson.broker.access;

import io.keelson.model.Limits;
import io.keelson.model.UserText;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Slows guessing down. After a failure, the verdicts on one name from one address come one at a time and ever further
 * apart. A right password waits too, or its speed would give it away. Thread-safe.
 */
public final class Penalties {
    /** The SDK gives a node up that is silent for twice this. */
    private static final long LONGEST_MILLIS = 750;

    private static final long FIRST_MILLIS = 100;
    private static final long FORGIVEN_AFTER_MILLIS = 60_000;
    private static final int MAX_SUSPECTS = 10_000;

    private record Suspect(String host, String name) {}

    private record Sentence(long penaltyMillis, long freeAtMillis) {}

    private final Map<Suspect, Sentence> sentences = new LinkedHashMap<>();

    /** How long the verdict must wait, or empty if so many are waiting that it must not be told at all. */
    synchronized OptionalLong delayMillis(String host, String name, boolean isRight, long nowMillis) {
        Suspect suspect = new Suspect(host, UserText.shorten(name, Limits.MAX_ID_CHARS));
        Sentence last = Optional.ofNullable(sentences.get(suspect))
                .filter(sentence -> nowMillis - sentence.freeAtMillis < FORGIVEN_AFTER_MILLIS)
                .orElse(new Sentence(0, nowMillis));
        long queueMillis = Math.max(0, last.freeAtMillis - nowMillis);
        if (queueMillis > LONGEST_MILLIS) {
            return OptionalLong.empty();
        }
        if (isRight) {
            return OptionalLong.of(queueMillis);
        }
        long penaltyMillis = Math.max(FIRST_MILLIS, Math.min(LONGEST_MILLIS, 2 * last.penaltyMillis));
        sentences.remove(suspect);
        sentences.put(suspect, new Sentence(penaltyMillis, nowMillis + queueMillis + penaltyMillis));
        if (sentences.size() > MAX_SUSPECTS) {
            sentences.remove(sentences.keySet().iterator().next());
        }
        return OptionalLong.of(queueMillis + penaltyMillis);
    }
}
