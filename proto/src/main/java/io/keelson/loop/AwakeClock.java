package io.keelson.loop;

/**
 * Time during which this loop was running. A process that was stopped, swapped out or collecting garbage could not have
 * heard from its peers, so a failure detector that reads this clock does not blame them for the silence.
 *
 * <p>Read it at least once in each {@link #LONGEST_STEP_MILLIS}: a longer gap counts as a pause.
 */
public final class AwakeClock {
    public static final long LONGEST_STEP_MILLIS = 300;

    private final Loop loop;
    private long lastReadMillis;
    private long awakeMillis;

    public AwakeClock(Loop loop) {
        this.loop = loop;
        this.lastReadMillis = loop.nowMillis();
    }

    public long nowMillis() {
        long now = loop.nowMillis();
        awakeMillis += Math.min(now - lastReadMillis, LONGEST_STEP_MILLIS);
        lastReadMillis = now;
        return awakeMillis;
    }
}
