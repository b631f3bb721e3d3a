package io.keelson.client.fetch;

import io.keelson.client.Position;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Makes positions from what a node sends. */
final class Positions {
    private Positions() {}

    /** The place after a record of that epoch, which is negative in a batch that no leader has stamped. */
    static Position of(long offset, int leaderEpoch, @Nullable String topicId) {
        return new Position(
                offset,
                leaderEpoch < 0 ? OptionalInt.empty() : OptionalInt.of(leaderEpoch),
                Optional.ofNullable(topicId));
    }
}
