package io.keelson.coordinator.journal;

import com.codahale.metrics.Counter;

/** One coordinator's share of a count that its whole node publishes. Owned by the coordinator's loop. */
public final class Tally {
    private final Counter total;
    private long share;

    public Tally(Counter total) {
        this.total = total;
    }

    public void set(long count) {
        total.inc(count - share);
        share = count;
    }
}
