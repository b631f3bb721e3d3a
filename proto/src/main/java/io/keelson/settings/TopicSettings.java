package io.keelson.settings;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** What can be set on a topic. Each has a node setting that applies where the topic sets nothing. */
public final class TopicSettings {
    public static final Catalog CATALOG = new Catalog("topic");

    private static final Map<Setting<?>, Setting<?>> NODE_DEFAULTS = new LinkedHashMap<>();

    public static final Setting<Integer> MIN_INSYNC_REPLICAS = declare(
            "min.insync.replicas",
            NodeSettings.MIN_INSYNC_REPLICAS,
            "How many replicas must be in sync for a write to commit. It cannot exceed the replication factor.");
    public static final Setting<Integer> MAX_MESSAGE_BYTES = declare(
            "max.message.bytes",
            NodeSettings.MESSAGE_MAX_BYTES,
            "The largest batch that the topic accepts, after compression.");
    public static final Setting<Integer> SEGMENT_BYTES = declare(
            "segment.bytes",
            NodeSettings.LOG_SEGMENT_BYTES,
            "A new segment starts when a batch would take the current one past this size.");
    public static final Setting<Long> SEGMENT_MS = declare(
            "segment.ms",
            NodeSettings.LOG_ROLL_MS,
            "A new segment starts when a batch is appended this long after the first of the current one.");
    public static final Setting<Boolean> UNCLEAN_LEADER_ELECTION_ENABLE = declare(
            "unclean.leader.election.enable",
            NodeSettings.UNCLEAN_LEADER_ELECTION_ENABLE,
            "Lets any replica lead when none that is known to be complete can. Acknowledged records"
                    + " may then be lost.");

    private TopicSettings() {}

    /** A topic's own settings, with the node's values for all that it leaves out. */
    public static Settings effective(Settings topic, Settings node) {
        SortedMap<String, String> values = new TreeMap<>(topic.given());
        NODE_DEFAULTS.forEach((setting, fallback) ->
                values.putIfAbsent(setting.name(), node.text(fallback).orElseThrow()));
        return new Settings(values);
    }

    /** The node setting that applies where a topic does not set this one. */
    public static Setting<?> nodeDefaultOf(Setting<?> setting) {
        return requireNonNull(NODE_DEFAULTS.get(setting));
    }

    private static <T> Setting<T> declare(String name, Setting<T> nodeDefault, String help) {
        Setting<T> setting = CATALOG.declare(name, nodeDefault.type(), nodeDefault.defaultText(), help);
        NODE_DEFAULTS.put(setting, nodeDefault);
        return setting;
    }
}
