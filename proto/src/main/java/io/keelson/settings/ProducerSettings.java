package io.keelson.settings;

import static io.keelson.settings.SettingType.booleans;
import static io.keelson.settings.SettingType.ints;
import static io.keelson.settings.SettingType.longs;
import static io.keelson.settings.SettingType.oneOf;

import io.keelson.batch.Compression;
import io.keelson.model.Limits;
import java.util.List;
import java.util.Optional;

/** What a producer can set, after all of {@link ClientSettings}. */
public final class ProducerSettings {
    public static final Catalog CATALOG = ClientSettings.extendedFor("producer");

    public static final Setting<String> KEY_SERIALIZER = CATALOG.declare(
            "key.serializer",
            ClientSettings.codecNames(),
            null,
            "Turns keys into bytes. Required unless the code gives a serializer.");
    public static final Setting<String> VALUE_SERIALIZER = CATALOG.declare(
            "value.serializer",
            ClientSettings.codecNames(),
            null,
            "Turns values into bytes. Required unless the code gives a serializer.");
    public static final Setting<String> ACKS = CATALOG.declare(
            "acks",
            oneOf(List.of("all", "-1", "1", "0")),
            "all",
            "What a send waits for: the disk of every in-sync replica (all or -1), the leader's disk"
                    + " (1) or nothing (0).");
    public static final Setting<Boolean> ENABLE_IDEMPOTENCE = CATALOG.declare(
            "enable.idempotence",
            booleans(),
            null,
            "Keeps retries from repeating or reordering records. On by default, unless `acks` is 0 or"
                    + " 1 or `retries` is 0.");
    public static final Setting<Integer> RETRIES = CATALOG.declare(
            "retries",
            ints(0, Integer.MAX_VALUE),
            "2147483647",
            "How often a batch is sent again. Prefer `delivery.timeout.ms` as the limit.");
    public static final Setting<Integer> LINGER_MS = CATALOG.declare(
            "linger.ms", ints(0, Integer.MAX_VALUE), "5", "How long a batch waits for more records after its first.");
    public static final Setting<Integer> BATCH_SIZE = CATALOG.declare(
            "batch.size",
            ints(0, Limits.MAX_INFLATED_BYTES),
            "16384",
            "A batch closes with the record that takes its uncompressed size to this many bytes.");
    public static final Setting<Compression> COMPRESSION_TYPE = CATALOG.declare(
            "compression.type", oneOf(List.of(Compression.values())), "none", "The codec for each batch.");
    public static final Setting<Long> BUFFER_MEMORY = CATALOG.declare(
            "buffer.memory",
            longs(1024, Long.MAX_VALUE),
            "33554432",
            "The most memory that unfinished sends may hold. When it is used up, a send waits.");
    public static final Setting<Long> MAX_BLOCK_MS = CATALOG.declare(
            "max.block.ms",
            longs(0, Long.MAX_VALUE),
            "60000",
            "How long a send may wait for memory or to learn of a topic's partitions, and a "
                    + "transaction's call for its answer.");
    public static final Setting<Integer> DELIVERY_TIMEOUT_MS = CATALOG.declare(
            "delivery.timeout.ms",
            ints(1, Integer.MAX_VALUE),
            "120000",
            "How long after its first record a batch is given up. It must be more than `linger.ms`.");
    public static final Setting<Integer> MAX_IN_FLIGHT = CATALOG.declare(
            "max.in.flight.requests.per.connection",
            ints(1, Limits.MAX_BATCHES_IN_FLIGHT),
            null,
            "How many batches of each partition may await an answer. The default is 32 with"
                    + " idempotence, and 1 without, so that order holds.");

    public static final Setting<String> TRANSACTIONAL_ID = CATALOG.declare(
            "transactional.id",
            new SettingType<>(
                    SettingType.Kind.TEXT,
                    "1 to " + Limits.MAX_ID_CHARS + " characters",
                    id -> Optional.of(id).filter(text -> !text.isEmpty() && text.length() <= Limits.MAX_ID_CHARS)),
            null,
            "Makes every send part of a transaction. A producer that starts with this id "
                    + "fences the last one that had it.");
    public static final Setting<Integer> TRANSACTION_TIMEOUT_MS = CATALOG.declare(
            "transaction.timeout.ms",
            ints(1, Integer.MAX_VALUE),
            "60000",
            "How long after its first write a transaction is aborted. The limit is the nodes'"
                    + " `transaction.max.timeout.ms`.");

    private ProducerSettings() {}
}
