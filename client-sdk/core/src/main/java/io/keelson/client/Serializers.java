package io.keelson.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.UUID;

/** Serializers for common types. They write the same bytes as Kafka's. */
public final class Serializers {
    private Serializers() {}

    /** The bytes themselves. They are copied before the send returns. */
    public static Serializer<byte[]> bytes() {
        return (topic, value) -> value;
    }

    /** UTF-8. */
    public static Serializer<String> strings() {
        return (topic, value) -> value.getBytes(UTF_8);
    }

    /** Four bytes, the most significant first. */
    public static Serializer<Integer> integers() {
        return (topic, value) ->
                ByteBuffer.allocate(Integer.BYTES).putInt(value).array();
    }

    /** Eight bytes, the most significant first. */
    public static Serializer<Long> longs() {
        return (topic, value) -> ByteBuffer.allocate(Long.BYTES).putLong(value).array();
    }

    /** The 36 characters of the usual text form. */
    public static Serializer<UUID> uuids() {
        return (topic, value) -> value.toString().getBytes(UTF_8);
    }
}
