package io.keelson.settings;

import static io.keelson.settings.SettingType.booleans;
import static io.keelson.settings.SettingType.ints;
import static io.keelson.settings.SettingType.longs;

import io.keelson.model.Limits;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Kafka's topic settings that have no effect here. They are checked, stored and reported, because MirrorMaker 2 and
 * Kafka Streams pass them on. The help of each says why it has none.
 */
final class InertTopicSettings {
    private static final String UNLIMITED = String.valueOf(Long.MAX_VALUE);
    private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 8;
    private static final int MAX_THROTTLED_REPLICAS = 1000;
    private static final Pattern REPLICA = Pattern.compile("[0-9]{1,10}:[0-9]{1,10}");

    private InertTopicSettings() {}

    static void declareIn(Catalog catalog) {
        declareFiles(catalog);
        declareTiering(catalog);

        SettingType<List<String>> replicas = SettingType.setOf(
                        "up to " + MAX_THROTTLED_REPLICAS + " partition:node, with commas between, or *", text -> text)
                .where(InertTopicSettings::namesReplicas);
        String unthrottled = "`move.max.bytes.per.second` holds for every replica that is being added.";
        catalog.declare("leader.replication.throttled.replicas", replicas, "", unthrottled);
        catalog.declare("follower.replication.throttled.replicas", replicas, "", unthrottled);
        catalog.declare(
                "max.decompressed.message.bytes",
                ints(1, MAX_ARRAY_BYTES),
                String.valueOf(MAX_ARRAY_BYTES),
                "The records of a batch may always take " + Limits.MAX_INFLATED_BYTES + " bytes, and never more.");
        catalog.declare("errors.deadletterqueue.group.enable", booleans(), "false", "There are no share groups.");
    }

    private static void declareFiles(Catalog catalog) {
        String synced = "Every write is synced before it commits.";
        catalog.declare("flush.messages", longs(1, Long.MAX_VALUE), UNLIMITED, synced);
        catalog.declare("flush.ms", longs(0, Long.MAX_VALUE), UNLIMITED, synced);
        catalog.declare(
                "index.interval.bytes", ints(0, Integer.MAX_VALUE), "4096", "Indexes have a spacing of their own.");
        catalog.declare(
                "segment.index.bytes", ints(4, Integer.MAX_VALUE), "10485760", "An index grows with its segment.");
        catalog.declare("segment.jitter.ms", longs(0, Long.MAX_VALUE), "0", "`segment.ms` applies exactly.");
        catalog.declare(
                "internal.segment.bytes",
                ints(Integer.MIN_VALUE, Integer.MAX_VALUE),
                null,
                "`segment.bytes` itself can be small.");
        catalog.declare("preallocate", booleans(), "false", "A segment's file grows as it is written.");
        catalog.declare(
                "file.delete.delay.ms",
                longs(0, Long.MAX_VALUE),
                "60000",
                "A segment's file is deleted with no delay.");
    }

    private static void declareTiering(Catalog catalog) {
        String untiered = "There is no remote storage.";
        catalog.declare("remote.storage.enable", booleans(), "false", untiered);
        catalog.declare("remote.log.copy.disable", booleans(), "false", untiered);
        catalog.declare("remote.log.delete.on.disable", booleans(), "false", untiered);
        catalog.declare("remote.copy.lag.ms", longs(-1, Long.MAX_VALUE), "0", untiered);
        catalog.declare("remote.copy.lag.bytes", longs(-1, Long.MAX_VALUE), "-1", untiered);
        String allLocal = "All that retention keeps is on the nodes' own disks.";
        catalog.declare("local.retention.ms", longs(-2, Long.MAX_VALUE), "-2", allLocal);
        catalog.declare("local.retention.bytes", longs(-2, Long.MAX_VALUE), "-2", allLocal);
    }

    private static boolean namesReplicas(List<String> elements) {
        return elements.equals(List.of("*"))
                || (elements.size() <= MAX_THROTTLED_REPLICAS
                        && elements.stream().allMatch(REPLICA.asMatchPredicate()));
    }
}
