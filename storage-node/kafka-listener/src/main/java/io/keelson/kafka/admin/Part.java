package io.keelson.kafka.admin;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** One thing that a request names. Kafka changes none that is named twice, and gives it a single result. */
record Part<T>(T value, boolean isRepeated) {
    /** The first of the values with each key, in their order. */
    static <T> Collection<Part<T>> byKey(Iterable<T> values, Function<T, String> key) {
        Map<String, Part<T>> parts = new LinkedHashMap<>();
        for (T value : values) {
            parts.merge(key.apply(value), new Part<>(value, false), (first, later) -> new Part<>(first.value, true));
        }
        return parts.values();
    }
}
