package io.keelson.client.session;

import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Runs a retry after a wait that doubles up to a cap, with jitter so that clients do not retry in step. */
public final class Backoff {
    private static final int FIRST_MILLIS = 8;
    private static final long LAST_ANSWER_MILLIS = 1000;

    private final Loop loop;
    private final RandomGenerator random;
    private final int capMillis;
    private final Runnable retry;
    private int nextMillis = FIRST_MILLIS;
    private @Nullable Alarm alarm;

    Backoff(Loop loop, RandomGenerator random, int capMillis, Runnable retry) {
        this.loop = loop;
        this.random = random;
        this.capMillis = capMillis;
        this.retry = retry;
    }

    /**
     * Whether the deadline is too near to repeat a request that has only been refused. An attempt that is unanswered at
     * the deadline would turn "not written" into "unknown".
     */
    public static boolean isTooLate(long elapsedMillis, long timeoutMillis) {
        return timeoutMillis - elapsedMillis < Math.min(LAST_ANSWER_MILLIS, timeoutMillis / 4);
    }

    /** Schedules the retry, unless it is scheduled already. */
    public void start() {
        if (alarm == null) {
            int longestMillis = Math.min(nextMillis, capMillis);
            nextMillis = 2 * longestMillis;
            alarm = loop.schedule(longestMillis - random.nextInt(longestMillis / 4 + 1), () -> {
                alarm = null;
                retry.run();
            });
        }
    }

    public boolean isWaiting() {
        return alarm != null;
    }

    /** Drops the scheduled retry, and makes the next wait the shortest again. */
    public void reset() {
        nextMillis = FIRST_MILLIS;
        if (alarm != null) {
            alarm.cancel();
            alarm = null;
        }
    }
}
