package io.keelson.client;

/** Turns keys or values into bytes. Every thread that sends calls it. {@link Serializers} has the usual ones. */
@FunctionalInterface
public interface Serializer<T> {
    /** The bytes of the value. It is not called for null, which stays null. Throw to refuse the record. */
    byte[] serialize(String topic, T value);
}
