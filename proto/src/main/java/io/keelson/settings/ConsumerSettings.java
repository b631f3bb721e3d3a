package io.keelson.settings;

import static io.keelson.settings.SettingType.booleans;
import static io.keelson.settings.SettingType.ints;
import static io.keelson.settings.SettingType.oneOf;

import io.keelson.model.Limits;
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
            "4194304",
            "How far the consumer reads ahead in one partition. A larger batch is still delivered.");
    public static final Setting<Integer> FETCH_MAX_BYTES = CATALOG.declare(
            "fetch.max.bytes",
            ints(1, Integer.MAX_VALUE),
            "52428800",
            "The consumer stops reading ahead once it holds this much, though messages already on their way still"
                    + " arrive. A poll ends at the record that takes its decompressed size to this."
                    + " A header counts 80 bytes more, and a record whose headers alone pass both this"
                    + " and 1 MiB is refused.");
    public static final Setting<Boolean> FAIL_ON_MISSED_TOMBSTONES = CATALOG.declare(
            "fail.on.missed.tombstones",
            booleans(),
            "false",
            "Makes a poll throw, where it otherwise warns, if compaction has removed tombstones that the consumer"
                    + " had yet to read.");

    public static final Setting<String> ISOLATION_LEVEL = CATALOG.declare(
            "isolation.level",
            oneOf(List.of("read_uncommitted", "read_committed")),
            "read_uncommitted",
            "With read_committed, the consumer gets no record of an aborted transaction, and waits at an open one.");
    public static final Setting<String> GROUP_ID = CATALOG.declare(
            "group.id", ids(), null, "The consumer's group. Needed to subscribe, and to commit offsets.");
    public static final Setting<String> GROUP_INSTANCE_ID = CATALOG.declare(
            "group.instance.id",
            ids(),
            null,
            "Makes the member static: when it closes, its partitions wait"
                    + " `session.timeout.ms` for a consumer with the same id.");
    public static final Setting<String> GROUP_REMOTE_ASSIGNOR = CATALOG.declare(
            "group.remote.assignor",
            oneOf(List.of("uniform", "range")),
            "uniform",
            "How the group shares partitions out. With range, one member gets the same"
                    + " partition numbers of each topic.");
    public static final Setting<Integer> SESSION_TIMEOUT_MS = CATALOG.declare(
            "session.timeout.ms",
            ints(1, Integer.MAX_VALUE),
            "45000",
            "The group removes a member that it has not heard from for this long. The nodes set its range.");
    public static final Setting<Integer> HEARTBEAT_INTERVAL_MS = CATALOG.declare(
            "heartbeat.interval.ms",
            ints(1, Integer.MAX_VALUE),
            "3000",
            "The time between a member's heartbeats, capped at a quarter of"
                    + " `session.timeout.ms`. Rebalances do not wait for it.");
    public static final Setting<Integer> MAX_POLL_INTERVAL_MS = CATALOG.declare(
            "max.poll.interval.ms",
            ints(100, Integer.MAX_VALUE),
            "300000",
            "A member that does not poll for this long leaves its group. Its next poll joins again.");
    public static final Setting<Boolean> ENABLE_AUTO_COMMIT = CATALOG.declare(
            "enable.auto.commit",
            booleans(),
            "true",
            "With a `group.id`, commits what earlier polls have returned: at intervals,"
                    + " before a partition is given up, and on close.");
    public static final Setting<Integer> AUTO_COMMIT_INTERVAL_MS = CATALOG.declare(
            "auto.commit.interval.ms", ints(0, Integer.MAX_VALUE), "5000", "The time between automatic commits.");

    private ConsumerSettings() {}

    private static SettingType<String> ids() {
        return SettingType.text("one line of up to " + Limits.MAX_ID_CHARS + " characters")
                .where(name -> name.length() <= Limits.MAX_ID_CHARS);
    }
}
