package io.keelson.state;

import static java.util.Objects.requireNonNull;

import io.keelson.client.Deserializer;
import io.keelson.client.Deserializers;
import io.keelson.client.Serializer;
import io.keelson.client.Serializers;
import java.util.UUID;

/** Turns the keys or the values of a store into bytes and back. Equal keys must give equal bytes. */
public record Codec<T>(Serializer<T> serializer, Deserializer<T> deserializer) {
    public Codec {
        requireNonNull(serializer, "serializer");
        requireNonNull(deserializer, "deserializer");
    }

    public static <T> Codec<T> of(Serializer<T> serializer, Deserializer<T> deserializer) {
        return new Codec<>(serializer, deserializer);
    }

    public static Codec<byte[]> bytes() {
        return of(Serializers.bytes(), Deserializers.bytes());
    }

    public static Codec<String> strings() {
        return of(Serializers.strings(), Deserializers.strings());
    }

    /** As keys, the negative ones come after the others. */
    public static Codec<Integer> integers() {
        return of(Serializers.integers(), Deserializers.integers());
    }

    /** As keys, the negative ones come after the others. */
    public static Codec<Long> longs() {
        return of(Serializers.longs(), Deserializers.longs());
    }

    public static Codec<UUID> uuids() {
        return of(Serializers.uuids(), Deserializers.uuids());
    }

    /** Both directions copy, since a store keeps the bytes and the application may too. */
    byte[] encode(String topic, T value) {
        return serializer.serialize(topic, value).clone();
    }

    T decode(String topic, byte[] bytes) {
        return deserializer.deserialize(topic, bytes.clone());
    }
}
