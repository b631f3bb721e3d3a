package io.keelson.client;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.OptionalInt;

/**
 * A place in a partition. Store one, with all three parts, to resume from later.
 *
 * @param offset the offset of the next record to read
 * @param leaderEpoch that of the record before it, if known; it lets a consumer notice that an unclean election has
 *     replaced what it read
 * @param topicId the {@link TopicDescription#id}, if known; it lets a consumer notice that the topic has been deleted
 *     and created again
 */
public record Position(long offset, OptionalInt leaderEpoch, Optional<String> topicId) {
    public Position {
        requireNonNull(topicId, "topicId");
        if (offset < 0 || leaderEpoch.orElse(0) < 0) {
            throw new IllegalArgumentException("Neither an offset nor a leader epoch can be negative.");
        }
    }

    /** The offset, with no check of what came before it. */
    public static Position at(long offset) {
        return new Position(offset, OptionalInt.empty(), Optional.empty());
    }
}
