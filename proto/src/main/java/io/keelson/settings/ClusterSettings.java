package io.keelson.settings;

import static io.keelson.settings.SettingType.booleans;
import static io.keelson.settings.SettingType.ints;
import static io.keelson.settings.SettingType.longs;

import java.util.SortedMap;
import java.util.TreeMap;

/** What can be changed for all nodes while they run. A node's file gives the value where the cluster has none. */
public final class ClusterSettings {
    public static final Catalog CATALOG = new Catalog("cluster");

    public static final Setting<Long> MOVE_MAX_BYTES_PER_SECOND = CATALOG.declare(
            "move.max.bytes.per.second",
            longs(1024, 1L << 40),
            "52428800",
            "The fastest that one node sends to replicas that are being added. Replicas in sync are never held back.");
    public static final Setting<Boolean> BALANCE_ENABLE = CATALOG.declare(
            "balance.enable",
            booleans(),
            "true",
            "Evens out replicas, leaders and disk use, and rebuilds the replicas of dead nodes.");
    public static final Setting<Long> BALANCE_INTERVAL_MS = CATALOG.declare(
            "balance.interval.ms",
            longs(100, 86_400_000),
            "30000",
            "How often nodes report their disk use, and the balancer looks for work.");
    public static final Setting<Long> BALANCE_REBUILD_AFTER_MS = CATALOG.declare(
            "balance.rebuild.after.ms",
            longs(1000, Long.MAX_VALUE),
            "1800000",
            "The replicas of a node that has been down this long, under one controller, are rebuilt elsewhere.");
    public static final Setting<Integer> BALANCE_MAX_MOVES = CATALOG.declare(
            "balance.max.moves", ints(1, 1000), "32", "The most partitions that the balancer copies at once.");

    public static final Setting<Long> TOPIC_DELETE_GRACE_MS = CATALOG.declare(
            "topic.delete.grace.ms",
            longs(0, Long.MAX_VALUE),
            "86400000",
            "How long a deleted topic can be brought back, unless a disk needs its space sooner.");

    private ClusterSettings() {}

    /** The cluster's own settings, with the node's values for those that it leaves out. */
    public static Settings effective(Settings cluster, Settings node) {
        SortedMap<String, String> values = new TreeMap<>(cluster.given());
        CATALOG.all()
                .forEach(setting ->
                        values.putIfAbsent(setting.name(), node.text(setting).orElseThrow()));
        return new Settings(values);
    }
}
