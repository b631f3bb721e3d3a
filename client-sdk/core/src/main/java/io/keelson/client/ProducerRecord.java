package io.keelson.client;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A record to send. Start with {@link #of}. A null key or value is stored as null, which differs from empty.
 *
 * @param partition when empty, the key chooses it; records with no key fill one partition's batch after another's
 * @param timestampMillis since 1970; when empty, the time of the send
 */
public record ProducerRecord<K, V>(
        String topic,
        OptionalInt partition,
        OptionalLong timestampMillis,
        @Nullable K key,
        @Nullable V value,
        List<Header> headers) {
    public ProducerRecord {
        requireNonNull(topic, "topic");
        if (partition.orElse(0) < 0 || timestampMillis.orElse(0) < 0) {
            throw new IllegalArgumentException("Neither a record's partition nor its timestamp can be negative.");
        }
        headers = List.copyOf(headers);
    }

    /** A record with no key. */
    public static <K, V> ProducerRecord<K, V> of(String topic, @Nullable V value) {
        return of(topic, null, value);
    }

    /** A record with a key. Records with equal keys go to one partition, and so stay in order. */
    public static <K, V> ProducerRecord<K, V> of(String topic, @Nullable K key, @Nullable V value) {
        return new ProducerRecord<>(topic, OptionalInt.empty(), OptionalLong.empty(), key, value, List.of());
    }

    /** A copy that goes to this partition, whatever its key. */
    public ProducerRecord<K, V> withPartition(int partition) {
        return new ProducerRecord<>(topic, OptionalInt.of(partition), timestampMillis, key, value, headers);
    }

    /** A copy with this timestamp. */
    public ProducerRecord<K, V> withTimestampMillis(long timestampMillis) {
        return new ProducerRecord<>(topic, partition, OptionalLong.of(timestampMillis), key, value, headers);
    }

    /** A copy with these headers in place of its own. */
    public ProducerRecord<K, V> withHeaders(List<Header> headers) {
        return new ProducerRecord<>(topic, partition, timestampMillis, key, value, headers);
    }
}
