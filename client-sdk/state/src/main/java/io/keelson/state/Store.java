package io.keelson.state;

import static java.util.Objects.requireNonNull;

import io.keelson.client.NewTopic;
import io.keelson.settings.TopicSettings;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;

/**
 * Describes a store of a {@link StatefulProcessor}. Keep it in a constant: the processor's function finds the store by
 * it. Each method returns a changed copy.
 */
public final class Store<K, V> {
    private final String name;
    private final Codec<K> keys;
    private final Codec<V> values;
    private final boolean isOnDisk;
    private final boolean isLogged;
    private final Map<String, String> changelogSettings;
    private final OptionalInt changelogReplicas;

    private Store(
            String name,
            Codec<K> keys,
            Codec<V> values,
            boolean isOnDisk,
            boolean isLogged,
            Map<String, String> changelogSettings,
            OptionalInt changelogReplicas) {
        this.name = name;
        this.keys = keys;
        this.values = values;
        this.isOnDisk = isOnDisk;
        this.isLogged = isLogged;
        this.changelogSettings = changelogSettings;
        this.changelogReplicas = changelogReplicas;
    }

    /** A store in RocksDB, with the changelog {@code <application>-<name>-changelog}. */
    public static <K, V> Store<K, V> named(String name, Codec<K> keys, Codec<V> values) {
        return new Store<>(
                StateFolder.requireName("A store's name", name),
                requireNonNull(keys),
                requireNonNull(values),
                true,
                true,
                Map.of(),
                OptionalInt.empty());
    }

    /** Keeps it on the heap, so that every start reads the whole changelog. */
    public Store<K, V> inMemory() {
        return new Store<>(name, keys, values, false, isLogged, changelogSettings, changelogReplicas);
    }

    /**
     * Writes no changelog. A partition's store then holds only what this instance has put in it, and a crash can lose
     * the last updates, so use it for what you can do without.
     */
    public Store<K, V> withoutChangelog() {
        return new Store<>(name, keys, values, isOnDisk, false, changelogSettings, changelogReplicas);
    }

    /** Creates the changelog with this topic setting. One that exists is not changed. */
    public Store<K, V> withChangelogSetting(String setting, String value) {
        Map<String, String> more = new TreeMap<>(changelogSettings);
        more.put(setting, requireNonNull(value, setting));
        return new Store<>(name, keys, values, isOnDisk, isLogged, more, changelogReplicas);
    }

    /** Creates the changelog with this many replicas, and not with the cluster's default. */
    public Store<K, V> withChangelogReplicationFactor(int replicas) {
        return new Store<>(name, keys, values, isOnDisk, isLogged, changelogSettings, OptionalInt.of(replicas));
    }

    public String name() {
        return name;
    }

    Codec<K> keys() {
        return keys;
    }

    Codec<V> values() {
        return values;
    }

    boolean isOnDisk() {
        return isOnDisk;
    }

    boolean isLogged() {
        return isLogged;
    }

    String changelogOf(String application) {
        return application + "-" + name + "-changelog";
    }

    NewTopic changelogToCreate(String application, int partitions) {
        Map<String, String> settings = new TreeMap<>();
        settings.put(TopicSettings.CLEANUP_POLICY.name(), "compact");
        // Only closed segments are compacted, and a restore reads all the rest.
        settings.put(TopicSettings.SEGMENT_BYTES.name(), String.valueOf(64 << 20));
        settings.putAll(changelogSettings);
        return new NewTopic(changelogOf(application), OptionalInt.of(partitions), changelogReplicas, settings);
    }
}
