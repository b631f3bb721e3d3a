package io.keelson.settings;

import static io.keelson.settings.SettingType.booleans;
import static io.keelson.settings.SettingType.ints;
import static io.keelson.settings.SettingType.oneOf;

import java.util.List;

/** What a consumer can set, after all of {@link ClientSettings}. */
public final class ConsumerSettings {
    public static final Catalog CATALOG = ClientSettings.extendedFor("consumer");

    public static final Setting<String> KEY_DESERIALIZER = CATALOG.declare(
            "key.deserializer",
            ClientSettings.codecNames(),
            null,
            "Turns bytes into keys. Required unless the code gives a deserializer.");
    public static final Setting<String> VALUE_DESERIALIZER = CATALOG.declare(
            "value.deserializer",
            ClientSettings.codecNames(),
            null,
            "Turns bytes into values. Required unless the code gives a deserializer.");
    public static final Setting<String> AUTO_OFFSET_RESET = CATALOG.declare(
            "auto.offset.reset",
            oneOf(List.of("latest", "earliest", "none")),
            "latest",
            "Where to read when a partition has no position, or one outside its log. With none, that"
                    + " is an error.");
    public static final Setting<Integer> MAX_POLL_RECORDS = CATALOG.declare(
            "max.poll.records", ints(1, Integer.MAX_VALUE), "500", "The most records that one poll returns.");
    public static final Setting<Integer> FETCH_MIN_BYTES = CATALOG.declare(
            "fetch.min.bytes",
            ints(0, Integer.MAX_VALUE),
            "1",
            "A node holds records back until it has this many bytes to send, or `fetch.max.wait.ms`" + " has passed.");
    public static final Setting<Integer> FETCH_MAX_WAIT_MS = CATALOG.declare(
            "fetch.max.wait.ms",
            ints(0, Integer.MAX_VALUE),
            "500",
            "The longest that a node holds a record back for `fetch.min.bytes`.");
    public static final Setting<Integer> MAX_PARTITION_FETCH_BYTES = CATALOG.declare(
            "max.partition.fetch.bytes",
            ints(1, 1 << 30),
            "1048576",
            "How far the consumer reads ahead in one partition. A larger batch is still delivered.");
    public static final Setting<Integer> FETCH_MAX_BYTES = CATALOG.declare(
            "fetch.max.bytes",
            ints(1, Integer.MAX_VALUE),
            "52428800",
            "The consumer stops reading ahead once it holds this much, though messages already on their way still"
                    + " arrive. A poll ends at the record that takes its decompressed size to this.");
    public static final Setting<Boolean> FAIL_ON_MISSED_TOMBSTONES = CATALOG.declare(
            "fail.on.missed.tombstones",
            booleans(),
            "false",
            "Makes a poll throw, where it otherwise warns, if compaction has removed tombstones that the consumer"
                    + " had yet to read.");

    private ConsumerSettings() {}
}
