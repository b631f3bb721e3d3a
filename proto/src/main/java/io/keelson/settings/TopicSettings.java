package io.keelson.settings;

import static io.keelson.settings.SettingType.ints;
import static io.keelson.settings.SettingType.longs;

import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ErrorCode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What can be set on a topic. Each of those here has a node setting that applies where the topic sets nothing. The
 * catalog also holds the {@link InertTopicSettings}.
 */
public final class TopicSettings {
    public static final Catalog CATALOG = new Catalog("topic");

    private static final long MILLIS_PER_HOUR = 3_600_000;
    private static final Map<Setting<?>, Setting<?>> NODE_DEFAULTS = new LinkedHashMap<>();

    public static final Setting<Integer> MIN_INSYNC_REPLICAS = declare(
            "min.insync.replicas",
            NodeSettings.MIN_INSYNC_REPLICAS,
            "How many replicas must be in sync for a write to commit. It cannot exceed the replication factor.");
    public static final Setting<Integer> MAX_MESSAGE_BYTES = declare(
            "max.message.bytes",
            ints(0, Integer.MAX_VALUE).map(bytes -> Math.min(bytes, Limits.MAX_BATCH_BYTES)),
            NodeSettings.MESSAGE_MAX_BYTES,
            "The largest batch that the topic accepts, after compression. A value above " + Limits.MAX_BATCH_BYTES
                    + " is lowered to that.");
    public static final Setting<Integer> SEGMENT_BYTES = declare(
            "segment.bytes",
            NodeSettings.LOG_SEGMENT_BYTES,
            "A new segment starts when a batch would take the current one past this size.");
    public static final Setting<Long> SEGMENT_MS = declare(
            "segment.ms",
            NodeSettings.LOG_ROLL_MS,
            "A new segment starts when a batch is appended this long after the first of the current one.");
    public static final Setting<TimestampType> MESSAGE_TIMESTAMP_TYPE = declare(
            "message.timestamp.type",
            NodeSettings.LOG_MESSAGE_TIMESTAMP_TYPE,
            "Whether records keep the producer's timestamp, or get the leader's time as it appends them.");
    public static final Setting<Long> MESSAGE_TIMESTAMP_BEFORE_MAX_MS = declare(
            "message.timestamp.before.max.ms",
            NodeSettings.LOG_MESSAGE_TIMESTAMP_BEFORE_MAX_MS,
            "Under `CreateTime`, a batch is refused if a timestamp is further than this behind the leader's clock.");
    public static final Setting<Long> MESSAGE_TIMESTAMP_AFTER_MAX_MS = declare(
            "message.timestamp.after.max.ms",
            NodeSettings.LOG_MESSAGE_TIMESTAMP_AFTER_MAX_MS,
            "Under `CreateTime`, a batch is refused if a timestamp is further than this ahead of the leader's clock.");
    public static final Setting<TopicCompression> COMPRESSION_TYPE = declare(
            "compression.type",
            NodeSettings.COMPRESSION_TYPE,
            "The codec in which batches are stored. The leader recompresses any that arrive in another.");
    public static final Setting<Integer> COMPRESSION_GZIP_LEVEL = declare(
            "compression.gzip.level",
            NodeSettings.COMPRESSION_GZIP_LEVEL,
            "The level at which the leader recompresses with gzip. -1 for the codec's own default.");
    public static final Setting<Integer> COMPRESSION_LZ4_LEVEL = declare(
            "compression.lz4.level",
            NodeSettings.COMPRESSION_LZ4_LEVEL,
            "The level at which the leader recompresses with lz4.");
    public static final Setting<Integer> COMPRESSION_ZSTD_LEVEL = declare(
            "compression.zstd.level",
            NodeSettings.COMPRESSION_ZSTD_LEVEL,
            "The level at which the leader recompresses with zstd.");
    public static final Setting<List<CleanupPolicy>> CLEANUP_POLICY = declare(
            "cleanup.policy",
            NodeSettings.LOG_CLEANUP_POLICY,
            "Whether old segments are deleted, only the last record of each key is kept, both, or neither.");
    public static final Setting<Long> RETENTION_MS = declare(
            "retention.ms",
            NodeSettings.LOG_RETENTION_MS,
            "A segment is deleted this long after the leader appended its last batch. -1 for never.");
    public static final Setting<Long> RETENTION_BYTES = declare(
            "retention.bytes",
            longs(Long.MIN_VALUE, Long.MAX_VALUE),
            NodeSettings.LOG_RETENTION_BYTES,
            "A partition's oldest segment is deleted if the others hold this much. Below 0 for no limit.");
    public static final Setting<Double> MIN_CLEANABLE_DIRTY_RATIO = declare(
            "min.cleanable.dirty.ratio",
            NodeSettings.LOG_CLEANER_MIN_CLEANABLE_RATIO,
            "A log is compacted once this share of its sealed segments has not been.");
    public static final Setting<Long> MIN_COMPACTION_LAG_MS = declare(
            "min.compaction.lag.ms",
            NodeSettings.LOG_CLEANER_MIN_COMPACTION_LAG_MS,
            "A record is not compacted until this long after it was appended.");
    public static final Setting<Long> MAX_COMPACTION_LAG_MS = declare(
            "max.compaction.lag.ms",
            NodeSettings.LOG_CLEANER_MAX_COMPACTION_LAG_MS,
            "A record that was appended this long ago is compacted, whatever the dirty ratio.");
    public static final Setting<Long> DELETE_RETENTION_MS = declare(
            "delete.retention.ms",
            NodeSettings.LOG_CLEANER_DELETE_RETENTION_MS,
            "A tombstone stays this long after it was first compacted, and until every replica has got that far.");
    public static final Setting<Boolean> COMPACTION_REQUIRE_KEY = declare(
            "compaction.require.key",
            NodeSettings.LOG_COMPACTION_REQUIRE_KEY,
            "Makes a compacted topic refuse records with no key, which it otherwise keeps for ever.");
    public static final Setting<Boolean> UNCLEAN_LEADER_ELECTION_ENABLE = declare(
            "unclean.leader.election.enable",
            NodeSettings.UNCLEAN_LEADER_ELECTION_ENABLE,
            "Lets any replica lead when none that is known to be complete can. Acknowledged records"
                    + " may then be lost.");

    public static final Setting<Boolean> PROTECTED = declare(
            "protected",
            NodeSettings.LOG_PROTECTED,
            "Refuses deletion, trims, a shorter retention, another `cleanup.policy` and a lower"
                    + " `min.insync.replicas`, until it is lifted.");

    static {
        InertTopicSettings.declareIn(CATALOG);
    }

    private TopicSettings() {}

    /**
     * Checks every name and value, and puts the values in the form in which they are stored.
     *
     * @throws RefusedException for the first that is wrong
     */
    public static Settings normalize(Map<String, String> given) {
        SortedMap<String, String> values = new TreeMap<>(given);
        values.replaceAll((name, text) -> CATALOG.named(name).normalize(text));
        return new Settings(values);
    }

    /** A topic's own settings, with the node's values for those that it leaves out and that have an effect. */
    public static Settings effective(Settings topic, Settings node) {
        SortedMap<String, String> values = new TreeMap<>(topic.given());
        if (!node.isSet(NodeSettings.LOG_RETENTION_MS)) {
            node.find(NodeSettings.LOG_RETENTION_HOURS)
                    .ifPresent(hours -> values.putIfAbsent(
                            RETENTION_MS.name(), String.valueOf(hours < 0 ? -1 : hours * MILLIS_PER_HOUR)));
        }
        NODE_DEFAULTS.forEach((setting, fallback) ->
                values.putIfAbsent(setting.name(), node.text(fallback).orElseThrow()));
        return new Settings(values);
    }

    /**
     * Checks a topic's effective settings against each other.
     *
     * @throws RefusedException if two of them contradict
     */
    public static void requireConsistent(Settings effective) {
        long minMillis = effective.get(MIN_COMPACTION_LAG_MS);
        long maxMillis = effective.get(MAX_COMPACTION_LAG_MS);
        if (maxMillis < minMillis) {
            throw new RefusedException(Refusal.of(
                    ErrorCode.INVALID_SETTING,
                    "%s (%d) cannot be less than %s (%d). Raise the first, or lower the second.",
                    MAX_COMPACTION_LAG_MS,
                    maxMillis,
                    MIN_COMPACTION_LAG_MS,
                    minMillis));
        }
    }

    /** The node settings that apply where a topic does not set this one, the strongest first. None if it is inert. */
    public static List<Setting<?>> nodeSettingsBehind(Setting<?> setting) {
        if (setting.equals(RETENTION_MS)) {
            return List.of(NodeSettings.LOG_RETENTION_MS, NodeSettings.LOG_RETENTION_HOURS);
        }
        Setting<?> nodeDefault = NODE_DEFAULTS.get(setting);
        return nodeDefault == null ? List.of() : List.of(nodeDefault);
    }

    private static <T> Setting<T> declare(String name, Setting<T> nodeDefault, String help) {
        return declare(name, nodeDefault.type(), nodeDefault, help);
    }

    /** For one that takes more values than the node's does, so that a topic can be mirrored from Kafka as it is. */
    private static <T> Setting<T> declare(String name, SettingType<T> type, Setting<T> nodeDefault, String help) {
        Setting<T> setting = CATALOG.declare(name, type, nodeDefault.defaultText(), help);
        NODE_DEFAULTS.put(setting, nodeDefault);
        return setting;
    }
}
