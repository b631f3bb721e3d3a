package io.keelson.kafka;

import io.keelson.batch.Batches;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.types.BoundField;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.protocol.types.Struct;
import org.apache.kafka.common.protocol.types.Type;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * Makes a request of any API from its schema. Each list has one element, and it is about partition 0 of the topic
 * orders, the group billing and the transactional id tx.
 *
 * @param changes values for fields, by their names in the message classes
 */
record Specimens(Uuid topicId, Map<String, Object> changes) {
    private static final Map<String, Object> USUAL = new HashMap<>();

    static {
        Stream.of("groupId", "key", "groups", "groupIds", "groupsNames").forEach(name -> USUAL.put(name, "billing"));
        Stream.of("transactionalId", "transactionalIds", "v3AndBelowTransactionalId")
                .forEach(name -> USUAL.put(name, "tx"));
        Stream.of("producerId", "v3AndBelowProducerId").forEach(name -> USUAL.put(name, 0L));
        Stream.of("currentLeaderEpoch", "lastFetchedEpoch", "generationIdOrMemberEpoch", "sessionEpoch", "replicaId")
                .forEach(name -> USUAL.put(name, -1));
        Stream.of("maxBytes", "partitionMaxBytes", "timeoutMs", "transactionTimeoutMs", "sessionTimeoutMs", "count")
                .forEach(name -> USUAL.put(name, 9000));
        Stream.of("resourcePatternType", "permissionType", "operation").forEach(name -> USUAL.put(name, (byte) 3));
        Stream.of("groupInstanceId", "instanceId", "serverAssignor").forEach(name -> USUAL.put(name, null));
        USUAL.putAll(Map.of(
                "acks",
                (short) 1,
                "resourceType",
                (byte) 2,
                "endpointType",
                (byte) 1,
                "entityType",
                "user",
                "memberId",
                "",
                "durationFilter",
                -1L));
    }

    ApiMessage of(ApiMessage blank, int version) {
        Schema schema = ApiMessageType.fromApiKey(blank.apiKey()).requestSchemas()[version];
        Struct struct = structOf(schema);
        if (struct.hasField("producer_id") && struct.hasField("transaction_timeout_ms")) {
            struct.set("producer_id", -1L).set("producer_epoch", (short) -1);
        }
        ByteBuffer bytes = ByteBuffer.allocate(struct.sizeOf());
        struct.writeTo(bytes);
        blank.read(new ByteBufferAccessor(bytes.flip()), (short) version);
        return blank;
    }

    private Struct structOf(Schema schema) {
        Struct struct = new Struct(schema);
        for (BoundField field : schema.fields()) {
            String name = Pattern.compile("_(.)")
                    .matcher(field.def.name)
                    .replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
            struct.set(field, changes.containsKey(name) ? changeOf(name) : valueOf(name, field.def.type));
        }
        return struct;
    }

    private Object changeOf(String name) {
        return changes.get(name) instanceof List<?> list ? list.toArray() : changes.get(name);
    }

    private Object valueOf(String name, Type type) {
        if (type.arrayElementType().isPresent()) {
            return name.startsWith("forgotten")
                    ? new Object[0]
                    : new Object[] {valueOf(name, type.arrayElementType().get())};
        }
        if (type instanceof Schema schema) {
            return structOf(schema);
        }
        if (USUAL.containsKey(name)) {
            return USUAL.get(name);
        }
        return switch (type.toString().replaceAll("COMPACT_|NULLABLE_", "")) {
            case "STRING" -> "orders";
            case "BOOLEAN" -> false;
            case "INT8" -> (byte) 0;
            case "INT16" -> (short) 0;
            case "INT32" -> 0;
            case "INT64" -> 0L;
            case "FLOAT64" -> 1.0;
            case "UUID" -> topicId;
            case "BYTES" -> ByteBuffer.allocate(0);
            case "RECORDS" -> MemoryRecords.readableRecords(Batches.of("x").bytes());
            default -> new TreeMap<Integer, Object>();
        };
    }
}
