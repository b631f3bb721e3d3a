package io.keelson.coordinator.journal;

import io.keelson.loop.AwakeClock;
import io.keelson.loop.Loop;
import io.keelson.loop.WaryClock;

/** A coordinator's time. Owned by its loop. */
public final class Clocks {
    private final AwakeClock awake;
    private final WaryClock calendar;

    public Clocks(Loop loop) {
        awake = new AwakeClock(loop);
        calendar = new WaryClock(loop);
    }

    /** For timeouts. It stands still while this node is paused, since no client could be heard then. */
    public long awakeMillis() {
        return awake.nowMillis();
    }

    /** The time of day, for a record. */
    public long stampMillis() {
        return calendar.latestMillis();
    }

    /** At least this long has passed since a stamp, even if the clock has just jumped. */
    public long millisSince(long stampMillis) {
        return Math.max(0, calendar.earliestMillis() - stampMillis);
    }
}
