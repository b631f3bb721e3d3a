package io.keelson.security;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** What a quota can limit, on each node. */
public enum Measure {
    PRODUCER_BYTE_RATE,
    CONSUMER_BYTE_RATE,
    REQUEST_RATE,
    MAX_CONNECTIONS;

    private final String key = name().toLowerCase(Locale.ROOT);

    public static Optional<Measure> withKey(String key) {
        return Stream.of(values()).filter(measure -> measure.key.equals(key)).findFirst();
    }

    /** Its name among a quota's limits. */
    public String key() {
        return key;
    }
}
