package io.keelson.client.fetch;

import io.keelson.client.Position;
import java.util.OptionalInt;

/** Makes positions from what a node sends. */
final class Positions {
    private Positions() {}

    /** The place after a record of that epoch, which is negative in a batch that no leader has stamped. */
    static Position of(long offset, int leaderEpoch) {
        return new Position(offset, leaderEpoch < 0 ? OptionalInt.empty() : OptionalInt.of(leaderEpoch));
    }
}
