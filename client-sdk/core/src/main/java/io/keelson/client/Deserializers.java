package io.keelson.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.UUID;

/** Deserializers for what {@link Serializers} write. */
public final class Deserializers {
    private Deserializers() {}

    /** The bytes themselves. */
    public static Deserializer<byte[]> bytes() {
        return (topic, bytes) -> bytes;
    }

    /** UTF-8. Bytes that are not valid become the replacement character. */
    public static Deserializer<String> strings() {
        return (topic, bytes) -> new String(bytes, UTF_8);
    }

    /** Four bytes, the most significant first. */
    public static Deserializer<Integer> integers() {
        return (topic, bytes) -> exactly(Integer.BYTES, bytes).getInt();
    }

    /** Eight bytes, the most significant first. */
    public static Deserializer<Long> longs() {
        return (topic, bytes) -> exactly(Long.BYTES, bytes).getLong();
    }

    /** The usual text form. */
    public static Deserializer<UUID> uuids() {
        return (topic, bytes) -> UUID.fromString(new String(bytes, UTF_8));
    }

    private static ByteBuffer exactly(int sizeBytes, byte[] bytes) {
        if (bytes.length != sizeBytes) {
            throw new IllegalArgumentException(
                    "the number should have " + sizeBytes + " bytes, and has " + bytes.length);
        }
        return ByteBuffer.wrap(bytes);
    }
}
