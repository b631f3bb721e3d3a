package io.keelson.kafka.fuzz;

import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.protocol.types.BoundField;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.protocol.types.Struct;
import org.apache.kafka.common.protocol.types.TaggedFields;
import org.apache.kafka.common.protocol.types.Type;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** Fills any request, by its schema, with values from the edges of their ranges and enough sense to get some way. */
final class Nonsense {
    private static final List<Long> ODD_NUMBERS = List.of(
            -1L,
            -2L,
            -3L,
            2L,
            3L,
            4L,
            127L,
            32_767L,
            70_000L,
            (long) Integer.MAX_VALUE,
            (long) Integer.MIN_VALUE,
            Long.MAX_VALUE,
            Long.MIN_VALUE);
    private static final List<String> ODD_TEXTS = List.of(
            "",
            " ",
            "..",
            "__groups",
            "__transactions",
            "%s%n",
            "\0",
            "((.?){200}){100}",
            "1",
            "-1",
            "compact",
            "retention.ms",
            "cleanup.policy",
            "x".repeat(256),
            "\u20AC".repeat(10_000));

    private final Random random;
    private final Uuid topicId;

    Nonsense(Random random, Uuid topicId) {
        this.random = random;
        this.topicId = topicId;
    }

    /** The body of a request. */
    byte[] bodyOf(int key, int version) {
        Struct body =
                (Struct) valueOf("", ApiMessageType.fromApiKey((short) key).requestSchemas()[version]);
        ByteBuffer bytes = ByteBuffer.allocate(body.sizeOf());
        body.writeTo(bytes);
        return bytes.array();
    }

    private Object valueOf(String name, Type type) {
        if (type.isNullable() && random.nextInt(4) == 0) {
            return null;
        }
        if (type instanceof Schema schema) {
            Struct struct = new Struct(schema);
            for (BoundField field : schema.fields()) {
                struct.set(field, valueOf(field.def.name, field.def.type));
            }
            return struct;
        }
        if (type instanceof TaggedFields) {
            return new TreeMap<>();
        }
        if (type.isArray()) {
            return Stream.generate(() -> valueOf(name, type.arrayElementType().orElseThrow()))
                    .limit(pick(List.of(0, 1, 1, 1, 1, 2, 3)))
                    .toArray();
        }
        return switch (type.toString().replaceAll("COMPACT_|NULLABLE_", "")) {
            case "BOOLEAN" -> random.nextBoolean();
            case "INT8" -> (byte) numberFor(name);
            case "INT16" -> (short) numberFor(name);
            case "INT32" -> (int) numberFor(name);
            case "INT64" -> numberFor(name);
            case "FLOAT64" -> pick(List.of(0.0, 0.5, -1.0, 1e6, 1e300, Double.NaN));
            case "UUID" -> random.nextInt(4) > 0 ? topicId : pick(List.of(Uuid.ZERO_UUID, Uuid.ONE_UUID));
            case "STRING" ->
                random.nextInt(6) == 0 ? pick(ODD_TEXTS) : pick(List.of(Subject.NAME, Subject.NAME, Subject.NAME, "b"));
            case "BYTES" -> ByteBuffer.wrap(new byte[random.nextInt(20)]);
            case "RECORDS" -> MemoryRecords.readableRecords(batch().bytes());
            default -> throw new AssertionError("No value is known for " + type);
        };
    }

    private long numberFor(String name) {
        if (random.nextInt(5) == 0) {
            return pick(ODD_NUMBERS);
        }
        if (name.endsWith("_ms") || name.endsWith("_bytes")) {
            return 1500;
        }
        return name.equals("resource_type") ? 2 : pick(List.of(0, 0, 0, 1, -1));
    }

    private RecordBatch batch() {
        RecordBatch batch = Batches.builderOf("v")
                .build(pick(List.of(Compression.values())), numberFor(""), (short) numberFor(""), (int) numberFor(""));
        if (random.nextBoolean()) {
            batch.stampTransactional();
        }
        return batch;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
