package io.keelson.compatibility.differential;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/**
 * Flattens one side's replies into paths and values, and hides only what must differ between two clusters.
 *
 * <ul>
 *   <li>An id that a cluster chose is named for its topic, or for the step in which it first came. So it still shows
 *       whether two replies hold the same id.
 *   <li>A node's number, a host, a port, a folder, a disk's size and a time near the present become one word each.
 *   <li>Values that mean "none", such as -1, stay as they are. Error messages are left out.
 *   <li>The elements of a list are known by their name or index, so their order does not count. That of batches and
 *       records does.
 * </ul>
 */
final class Normalizer {
    private static final Pattern CHOSEN_ID = Pattern.compile(
            "topicId|memberId|leader|producerId|ongoingTxnProducerId|sessionId|clusterId|replicaDirectoryId");
    private static final Pattern NODE =
            Pattern.compile("(node|broker|controller|leader|replica)Id|(replica|isr)Nodes|offlineReplicas");
    private static final Pattern LOCAL = Pattern.compile("host|port|logDir|(total|usable)Bytes|finalizedFeaturesEpoch");
    private static final Pattern TIME = Pattern.compile("(?i).*(timestamp|timeMs)");
    private static final Set<String> NONE = Set.of("", "-1", "null", Uuid.ZERO_UUID.toString());
    private static final Duration NEAR = Duration.ofMinutes(10);

    /** An element is known by the first of these that it has. */
    private static final List<String> IDENTITIES = List.of(
            "name",
            "topic",
            "topicName",
            "resourceName",
            "key",
            "groupId",
            "transactionalId",
            "partitionIndex",
            "index",
            "partition",
            "partitionId",
            "apiKey",
            "memberId",
            "topicId",
            "producerId");

    private final Map<String, String> aliases = new HashMap<>();
    private final Map<String, Integer> topicLives = new HashMap<>();
    private String step;

    Map<String, String> flatten(String stepName, JsonNode reply) {
        step = stepName;
        return fieldsOf("", reply);
    }

    /** Each key is the rest of a path, from the value of this field on. */
    private Map<String, String> fieldsOf(String field, JsonNode value) {
        if (value.isObject()) {
            return fieldsOfObject(value, field.isEmpty() ? "" : ".");
        }
        if (!value.isArray()) {
            return Map.of("", normalize(field, value));
        }
        if (value.isEmpty() || !value.get(0).isObject()) {
            List<String> values = new ArrayList<>();
            value.forEach(element -> values.add(normalize(field, element)));
            return Map.of("", values.stream().sorted().toList().toString());
        }
        return fieldsOfList(field, value);
    }

    private Map<String, String> fieldsOfObject(JsonNode object, String separator) {
        for (String name : List.of("name", "topicName")) {
            if (object.hasNonNull(name) && object.has("topicId")) {
                learnTopic(object.get(name).asText(), object.get("topicId").asText());
            }
        }
        Map<String, String> fields = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> child : object.properties()) {
            if (!child.getKey().matches(".*[eE]rrorMessage")) {
                fieldsOf(child.getKey(), child.getValue())
                        .forEach((rest, value) -> fields.put(separator + child.getKey() + rest, value));
            }
        }
        return fields;
    }

    private Map<String, String> fieldsOfList(String field, JsonNode list) {
        List<Map<String, String>> elements = new ArrayList<>();
        list.forEach(element -> elements.add(fieldsOf(field, element)));
        boolean isOrdered = field.matches("records|synonyms");
        if (!isOrdered) {
            elements.sort(Comparator.comparing(Object::toString));
        }
        Map<String, String> fields = new LinkedHashMap<>();
        Map<String, Integer> counts = new HashMap<>();
        for (Map<String, String> element : elements) {
            String identity = isOrdered ? "" : identityOf(element);
            int earlier = counts.merge(identity, 1, Integer::sum) - 1;
            String label =
                    identity.isEmpty() ? "" + earlier : earlier == 0 ? identity : identity + " #" + (earlier + 1);
            element.forEach((rest, value) -> fields.put("[" + label + "]" + rest, value));
        }
        return fields;
    }

    private static String identityOf(Map<String, String> element) {
        return IDENTITIES.stream()
                .map(name -> element.getOrDefault("." + name, "null"))
                .filter(value -> !value.equals("null"))
                .map(value -> value.replace("\"", ""))
                .findFirst()
                .orElse("");
    }

    void learnTopic(String name, String id) {
        if (!NONE.contains(id)) {
            aliases.computeIfAbsent(
                    "topicId" + id, first -> "<id %d of %s>".formatted(topicLives.merge(name, 1, Integer::sum), name));
        }
    }

    private String normalize(String field, JsonNode value) {
        if (value instanceof BinaryNode bytes) {
            return new TextNode(Decoding.text(bytes.binaryValue())).toString();
        }
        if (field.matches(".*[eE]rrorCode")) {
            Errors error = Errors.forCode(value.shortValue());
            return error.code() == value.shortValue() ? error.name() : value.toString();
        }
        if (NONE.contains(value.asText()) || (field.equals("sessionId") && value.asInt() == 0)) {
            return value.toString();
        }
        if (CHOSEN_ID.matcher(field).matches()) {
            String kind = field.replace("leader", "memberId").replace("ongoingTxnP", "p");
            return aliases.computeIfAbsent(kind + value.asText(), first -> "<id from " + step + ">");
        }
        if (NODE.matcher(field).matches()) {
            return "<node>";
        }
        if (LOCAL.matcher(field).matches()) {
            return "<" + field + ">";
        }
        boolean isNow = TIME.matcher(field).matches()
                && Math.abs((double) value.asLong() - System.currentTimeMillis()) < NEAR.toMillis();
        return isNow ? "<now>" : value.toString();
    }
}
