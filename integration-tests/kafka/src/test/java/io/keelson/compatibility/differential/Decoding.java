package io.keelson.compatibility.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.Utils;

/** Turns messages, and the batches inside them, into trees. Kafka's own classes do the reading. */
final class Decoding {
    private static final int MAX_SHOWN_BYTES = 60;

    private Decoding() {}

    static JsonNode tree(ApiMessage message, int version) {
        try {
            JsonNode tree = (JsonNode) Class.forName(message.getClass().getName() + "JsonConverter")
                    .getMethod("write", message.getClass(), short.class)
                    .invoke(null, message, (short) version);
            if (message instanceof FetchResponseData fetched) {
                addBatches(fetched, tree);
            }
            return tree;
        } catch (ReflectiveOperationException cause) {
            throw new IllegalStateException("Cannot decode " + message, cause);
        }
    }

    /** Kafka's converter leaves them out. */
    private static void addBatches(FetchResponseData fetched, JsonNode tree) {
        Iterator<JsonNode> partitions = tree.findParents("partitionIndex").iterator();
        fetched.responses().stream()
                .flatMap(topic -> topic.partitions().stream())
                .forEach(partition -> ((ObjectNode) partitions.next())
                        .set("records", partition.records() instanceof MemoryRecords all ? batches(all) : null));
    }

    private static ArrayNode batches(MemoryRecords all) {
        ArrayNode batches = JsonNodeFactory.instance.arrayNode();
        for (RecordBatch batch : all.batches()) {
            ArrayNode records = batches.addObject()
                    .put("baseOffset", batch.baseOffset())
                    .put("lastOffset", batch.lastOffset())
                    .put("leaderEpoch", batch.partitionLeaderEpoch())
                    .put("isValid", batch.isValid())
                    .put("codec", batch.compressionType().name)
                    .put("timestampType", batch.timestampType().name)
                    .put("maxTimestamp", batch.maxTimestamp())
                    .put("producerId", batch.producerId())
                    .put("producerEpoch", batch.producerEpoch())
                    .put("baseSequence", batch.baseSequence())
                    .put("isTransactional", batch.isTransactional())
                    .putArray("records");
            batch.forEach(record -> describe(record, batch.isControlBatch(), records.addObject()));
        }
        return batches;
    }

    /** Short bytes as they are, and long ones by their size and hash. */
    static String text(byte[] bytes) {
        if (bytes == null) {
            return null;
        }
        return bytes.length > MAX_SHOWN_BYTES
                ? "%d bytes with the hash %08x".formatted(bytes.length, Arrays.hashCode(bytes))
                : new String(bytes, ISO_8859_1);
    }

    private static void describe(Record record, boolean isMarker, ObjectNode tree) {
        tree.put("offset", record.offset()).put("timestamp", record.timestamp());
        if (isMarker) {
            tree.put("marker", ControlRecordType.parse(record.key()).name());
            return;
        }
        tree.put("key", text(Utils.toNullableArray(record.key())));
        tree.put("value", text(Utils.toNullableArray(record.value())));
        StringBuilder headers = new StringBuilder();
        for (Header header : record.headers()) {
            headers.append(header.key() + "=" + text(header.value()) + ";");
        }
        tree.put("headers", headers.toString());
    }
}
