package io.keelson.replication;

/**
 * Measures how long something has failed to reach the place where the log ended when it was last looked at. It is
 * driven by ticks alone, so it costs the write path nothing, and one that is level with an idle log is never behind.
 */
final class Stall {
    private long targetOffset = Long.MIN_VALUE;
    private long sinceMillis;

    long millisBehind(long reachedOffset, long logEndOffset, long nowMillis) {
        if (reachedOffset >= targetOffset) {
            // Ticks stop once it is level, so a target kept from now could be any age at the next look.
            targetOffset = reachedOffset >= logEndOffset ? Long.MIN_VALUE : logEndOffset;
            sinceMillis = nowMillis;
        }
        return nowMillis - sinceMillis;
    }

    /** How long the condition has held at every look. */
    long millisWhile(boolean condition, long nowMillis) {
        return millisBehind(condition ? 0 : 1, condition ? 1 : 0, nowMillis);
    }

    void reset() {
        targetOffset = Long.MIN_VALUE;
    }
}
