package io.keelson.loop;

/**
 * The time of day, for deciding what to delete. When the wall clock jumps, either its old course or its new one is
 * wrong, so for an hour this offers both, and the caller takes the one that keeps records longer.
 */
public final class WaryClock {
    private static final long PROBATION_MILLIS = 3_600_000;

    /** Less than this between two readings is drift, or the time between the calls to the two clocks. */
    private static final long JUMP_MILLIS = 2000;

    private final Loop loop;

    /** The wall clock less the monotonic one: the value that is trusted, and the one last seen. */
    private long trustedSkewMillis;

    private long seenSkewMillis;
    private long jumpedAtMillis;

    public WaryClock(Loop loop) {
        this.loop = loop;
        trustedSkewMillis = loop.wallClockMillis() - loop.nowMillis();
        seenSkewMillis = trustedSkewMillis;
    }

    /** For judging whether something is old enough. */
    public long earliestMillis() {
        long nowMillis = observe();
        return nowMillis + Math.min(trustedSkewMillis, seenSkewMillis);
    }

    /** For recording when something happened. */
    public long latestMillis() {
        long nowMillis = observe();
        return nowMillis + Math.max(trustedSkewMillis, seenSkewMillis);
    }

    private long observe() {
        long nowMillis = loop.nowMillis();
        long skewMillis = loop.wallClockMillis() - nowMillis;
        if (Math.abs(skewMillis - seenSkewMillis) >= JUMP_MILLIS) {
            jumpedAtMillis = nowMillis;
        }
        seenSkewMillis = skewMillis;
        if (Math.abs(skewMillis - trustedSkewMillis) < JUMP_MILLIS || nowMillis - jumpedAtMillis >= PROBATION_MILLIS) {
            trustedSkewMillis = skewMillis;
        }
        return nowMillis;
    }
}
