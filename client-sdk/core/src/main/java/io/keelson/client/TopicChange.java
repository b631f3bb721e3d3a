package io.keelson.client;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Changes to one topic, which take effect together or not at all. Start with {@link #of}.
 *
 * @param partitions the new total
 * @param resets the settings that return to their defaults
 */
public record TopicChange(String name, OptionalInt partitions, Map<String, String> settings, Set<String> resets) {
    public TopicChange {
        requireNonNull(name, "name");
        settings = Collections.unmodifiableMap(new TreeMap<>(settings));
        resets = Collections.unmodifiableSet(new TreeSet<>(resets));
    }

    /** No change yet to the topic of this name. */
    public static TopicChange of(String name) {
        return new TopicChange(name, OptionalInt.empty(), Map.of(), Set.of());
    }

    /** A copy that adds partitions up to this total. Most keys then go to another partition than before. */
    public TopicChange withPartitions(int total) {
        return new TopicChange(name, OptionalInt.of(total), settings, resets);
    }

    /** A copy that also sets this setting. */
    public TopicChange withSetting(String setting, String value) {
        Map<String, String> more = new TreeMap<>(settings);
        more.put(setting, value);
        return new TopicChange(name, partitions, more, resets);
    }

    /** A copy that also returns this setting to its default. */
    public TopicChange withReset(String setting) {
        Set<String> more = new TreeSet<>(resets);
        more.add(setting);
        return new TopicChange(name, partitions, settings, more);
    }
}
