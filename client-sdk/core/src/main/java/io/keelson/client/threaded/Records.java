package io.keelson.client.threaded;

import io.keelson.client.ConsumerRecord;
import io.keelson.client.Deserializer;
import io.keelson.client.NotWrittenException;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Reason;
import io.keelson.client.Serializer;
import io.keelson.model.UserText;
import org.jspecify.annotations.Nullable;

/** Turns records into bytes and back, outside a producer or a consumer. */
public final class Records {
    private Records() {}

    /** Throws what a deserializer does. */
    public static <K, V> ConsumerRecord<K, V> deserialize(
            ConsumerRecord<byte[], byte[]> raw, Deserializer<K> keys, Deserializer<V> values) {
        byte[] key = raw.key();
        byte[] value = raw.value();
        // A deserializer may keep its bytes and change them, and these may be read again.
        return new ConsumerRecord<>(
                raw.topicPartition(),
                raw.topicId(),
                raw.offset(),
                raw.leaderEpoch(),
                raw.timestampMillis(),
                raw.timestampType(),
                key == null ? null : keys.deserialize(raw.topic(), key.clone()),
                value == null ? null : values.deserialize(raw.topic(), value.clone()),
                raw.headers());
    }

    /** Throws {@link NotWrittenException} if a serializer throws. */
    public static <K, V> ProducerRecord<byte[], byte[]> serialize(
            ProducerRecord<K, V> record, Serializer<K> keys, Serializer<V> values) {
        return new ProducerRecord<>(
                record.topic(),
                record.partition(),
                record.timestampMillis(),
                serialize(record.topic(), record.key(), keys),
                serialize(record.topic(), record.value(), values),
                record.headers());
    }

    static <T> byte @Nullable [] serialize(String topic, @Nullable T field, Serializer<T> serializer) {
        try {
            return field == null ? null : serializer.serialize(topic, field);
        } catch (RuntimeException thrown) {
            throw new NotWrittenException(
                    Reason.SERIALIZATION,
                    "Cannot serialize a record for %s: %s. Check the record and the serializers."
                            .formatted(UserText.quote(topic), UserText.quote(thrown.toString())),
                    thrown);
        }
    }
}
