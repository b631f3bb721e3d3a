package io.keelson.client;

/** Turns bytes into keys or values, on the thread that polls. {@link Deserializers} has the usual ones. */
@FunctionalInterface
public interface Deserializer<T> {
    /** The value of the bytes, which are yours to keep. It is not called for null, which stays null. */
    T deserialize(String topic, byte[] bytes);
}
