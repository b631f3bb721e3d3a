package io.keelson.client;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * A committed record. A key or value that was sent as null is null here.
 *
 * @param topicId the {@link TopicDescription#id} of its topic
 * @param leaderEpoch the epoch of the leader that wrote it
 * @param timestampMillis since 1970, by the clock that {@code timestampType} names
 */
public record ConsumerRecord<K, V>(
        TopicPartition topicPartition,
        String topicId,
        long offset,
        int leaderEpoch,
        long timestampMillis,
        TimestampType timestampType,
        @Nullable K key,
        @Nullable V value,
        List<Header> headers) {
    public ConsumerRecord {
        headers = List.copyOf(headers);
    }

    public String topic() {
        return topicPartition.topic();
    }

    public int partition() {
        return topicPartition.partition();
    }

    /** Where to resume once this record has been dealt with. */
    public Position nextPosition() {
        return new Position(offset + 1, OptionalInt.of(leaderEpoch), Optional.of(topicId));
    }
}
