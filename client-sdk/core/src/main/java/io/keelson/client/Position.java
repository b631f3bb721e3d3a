package io.keelson.client;

import java.util.OptionalInt;

/**
 * A place in a partition. Store one to resume from later.
 *
 * @param offset the offset of the next record to read
 * @param leaderEpoch that of the record before it, if known; it lets a consumer notice that an unclean election has
 *     replaced what it read
 */
public record Position(long offset, OptionalInt leaderEpoch) {
    public Position {
        if (offset < 0 || leaderEpoch.orElse(0) < 0) {
            throw new IllegalArgumentException("Neither an offset nor a leader epoch can be negative.");
        }
    }

    /** The offset, with no check of what came before it. */
    public static Position at(long offset) {
        return new Position(offset, OptionalInt.empty());
    }
}
