package io.keelson.coordinator.group;

import io.keelson.coordinator.journal.Clocks;
import java.util.UUID;

/** Names the members that do not name themselves. No other coordinator has this leader epoch, so no id recurs. */
final class MemberIds {
    private static final int MAX_PREFIX_CODE_POINTS = 100;

    private final Clocks clocks;
    private long serial;

    MemberIds(int leaderEpoch, Clocks clocks) {
        this.clocks = clocks;
        this.serial = (long) leaderEpoch << Integer.SIZE;
    }

    /** In Kafka's form, with a prefix that tells people whose it is. The time keeps two clusters' ids apart. */
    String next(String prefix) {
        int[] kept = prefix.codePoints().limit(MAX_PREFIX_CODE_POINTS).toArray();
        return new String(kept, 0, kept.length) + "-" + new UUID(clocks.stampMillis(), ++serial);
    }
}
