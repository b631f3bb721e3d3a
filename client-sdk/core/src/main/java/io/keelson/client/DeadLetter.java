package io.keelson.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A record that a {@link HandlerLoop} gave up on, as it stands in the dead-letter topic: the same key, value and
 * headers, and more headers that say where it came from and why.
 *
 * @param original the record as it was in its own topic
 * @param group the group whose handler failed
 * @param error the class and the message of the last exception and of its causes. It is not your text: escape it
 */
public record DeadLetter(Original original, String group, int attempts, String error) {
    /** Every header of a dead letter's own has a name that begins so. */
    public static final String PREFIX = "keelson.dlq.";

    /** On a record that was sent back: {@code TOPIC/GROUP}. In that topic, other groups' handler loops pass over it. */
    public static final String FOR_GROUP = PREFIX + "for";

    private static final String VERSION = "1";

    /** The arrays are not copied: do not change them. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Original(
            TopicPartition partition,
            long offset,
            long timestampMillis,
            byte @Nullable [] key,
            byte @Nullable [] value,
            List<Header> headers) {
        /** Leaves out the headers that an earlier trip through a dead-letter topic has left. */
        public Original {
            headers = headers.stream()
                    .filter(header -> !header.name().startsWith(PREFIX))
                    .toList();
        }
    }

    /** Reads a record of a dead-letter topic. Empty if it lacks the headers of a version that this SDK knows. */
    public static Optional<DeadLetter> from(ConsumerRecord<byte[], byte[]> record) {
        Map<String, String> fields = new HashMap<>();
        for (Header header : record.headers()) {
            byte[] value = header.value();
            if (header.name().startsWith(PREFIX) && value != null) {
                fields.put(header.name().substring(PREFIX.length()), new String(value, UTF_8));
            }
        }
        UnaryOperator<String> field = name -> fields.getOrDefault(name, "");
        if (!field.apply("version").equals(VERSION) || !fields.containsKey("topic") || !fields.containsKey("group")) {
            return Optional.empty();
        }
        try {
            Original original = new Original(
                    new TopicPartition(field.apply("topic"), Integer.parseInt(field.apply("partition"))),
                    Long.parseLong(field.apply("offset")),
                    Long.parseLong(field.apply("timestamp")),
                    record.key(),
                    record.value(),
                    record.headers());
            return Optional.of(new DeadLetter(
                    original, field.apply("group"), Integer.parseInt(field.apply("attempts")), field.apply("error")));
        } catch (IllegalArgumentException notOurs) {
            return Optional.empty();
        }
    }

    /** The record that stands for it in this dead-letter topic. */
    public ProducerRecord<byte[], byte[]> toRecord(String deadLetterTopic) {
        List<Header> headers = new ArrayList<>(original.headers);
        BiConsumer<String, Object> add = (name, value) -> headers.add(Header.of(PREFIX + name, value.toString()));
        add.accept("version", VERSION);
        add.accept("topic", original.partition.topic());
        add.accept("partition", original.partition.partition());
        add.accept("offset", original.offset);
        add.accept("timestamp", original.timestampMillis);
        add.accept("group", group);
        add.accept("attempts", attempts);
        add.accept("error", error);
        return ProducerRecord.of(deadLetterTopic, original.key, original.value).withHeaders(headers);
    }

    /** The record that sends it back to its partition, for its group alone. */
    public ProducerRecord<byte[], byte[]> redriven() {
        List<Header> headers = new ArrayList<>(original.headers);
        headers.add(Header.of(FOR_GROUP, original.partition.topic() + "/" + group));
        return redrivenTo(original.partition.topic())
                .withPartition(original.partition.partition())
                .withHeaders(headers);
    }

    /** The original as a record of any topic, for all its readers. */
    public ProducerRecord<byte[], byte[]> redrivenTo(String topic) {
        ProducerRecord<byte[], byte[]> record =
                ProducerRecord.of(topic, original.key, original.value).withHeaders(original.headers);
        return original.timestampMillis < 0 ? record : record.withTimestampMillis(original.timestampMillis);
    }
}
