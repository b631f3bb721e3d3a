package io.keelson.client;

import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * The end of a send that did not fail.
 *
 * @param topicId the {@link TopicDescription#id} of its topic
 * @param offset empty with {@link Acks#NONE}, and in the rare case that a retry finds the record written but the
 *     partition has forgotten where
 * @param leaderEpoch the epoch of the leader that wrote it, if known
 * @param acks how safe the record is: only {@link Acks#ALL} means committed
 */
public record Receipt(
        TopicPartition partition, String topicId, OptionalLong offset, OptionalInt leaderEpoch, Acks acks) {
    /** Where a consumer that has this record goes on, if the offset is known. */
    public Optional<Position> nextPosition() {
        return offset.isEmpty()
                ? Optional.empty()
                : Optional.of(new Position(offset.getAsLong() + 1, leaderEpoch, Optional.of(topicId)));
    }
}
