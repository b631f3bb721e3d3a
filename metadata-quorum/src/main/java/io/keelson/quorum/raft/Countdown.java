package io.keelson.quorum.raft;

import io.keelson.loop.Alarm;
import io.keelson.loop.AwakeClock;

/** A deadline in awake time that is cheap to push back, as each message from a leader does. Runs on Raft's loop. */
final class Countdown {
    private static final long UNSET = Long.MAX_VALUE;

    private final AwakeClock clock;
    private final Steps steps;
    private final Runnable onExpiry;
    private Alarm alarm = Alarm.NONE;
    private long alarmMillis = UNSET;
    private long deadlineMillis = UNSET;

    Countdown(AwakeClock clock, Steps steps, Runnable onExpiry) {
        this.clock = clock;
        this.steps = steps;
        this.onExpiry = onExpiry;
    }

    void set(long delayMillis) {
        deadlineMillis = clock.nowMillis() + delayMillis;
        if (deadlineMillis < alarmMillis) {
            alarm.cancel();
            alarmMillis = deadlineMillis;
            alarm = steps.schedule(Math.max(0, delayMillis), this::ring);
        }
    }

    long remainingMillis() {
        return deadlineMillis - clock.nowMillis();
    }

    void cancel() {
        alarm.cancel();
        alarmMillis = UNSET;
    }

    private void ring() {
        alarmMillis = UNSET;
        long remaining = remainingMillis();
        if (remaining > 0) {
            set(remaining);
        } else {
            onExpiry.run();
        }
    }
}
