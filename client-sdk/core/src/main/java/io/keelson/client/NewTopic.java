package io.keelson.client;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;

/** A topic to create. Start with {@link #named}; the cluster's defaults apply to whatever you leave out. */
public record NewTopic(
        String name, OptionalInt partitions, OptionalInt replicationFactor, Map<String, String> settings) {
    public NewTopic {
        requireNonNull(name, "name");
        settings = Collections.unmodifiableMap(new TreeMap<>(settings));
    }

    public static NewTopic named(String name) {
        return new NewTopic(name, OptionalInt.empty(), OptionalInt.empty(), Map.of());
    }

    public NewTopic withPartitions(int count) {
        return new NewTopic(name, OptionalInt.of(count), replicationFactor, settings);
    }

    public NewTopic withReplicationFactor(int replicas) {
        return new NewTopic(name, partitions, OptionalInt.of(replicas), settings);
    }

    /** A copy that also has this topic setting, such as {@code min.insync.replicas}. */
    public NewTopic withSetting(String setting, String value) {
        Map<String, String> more = new TreeMap<>(settings);
        more.put(setting, value);
        return new NewTopic(name, partitions, replicationFactor, more);
    }
}
