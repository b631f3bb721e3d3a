package io.keelson.loop;

import java.util.concurrent.Executor;

/**
 * One thread of control, with its clocks. Every piece of state belongs to one loop and is touched only by its tasks, so
 * it needs no lock. A task never waits for a disk or a socket, and one that throws is fatal to the loop's owner.
 */
public interface Loop extends Executor {
    /** Runs the task after those already queued, and never before this call returns. Any thread may call this. */
    @Override
    void execute(Runnable task);

    /** Runs the task once, no sooner than the delay. Call this on the loop. */
    Alarm schedule(long delayMillis, Runnable task);

    /** A monotonic clock that is never negative. All the loops of a process share it. */
    long nowNanos();

    /** The monotonic clock, in milliseconds. */
    default long nowMillis() {
        return nowNanos() / 1_000_000;
    }

    /** The time of day, which can jump either way. Never measure a timeout with it. */
    long wallClockMillis();

    /** Runs the task again and again, a period after each run, until the alarm is cancelled. */
    default Alarm repeat(long periodMillis, Runnable task) {
        return new RepeatingAlarm(this, periodMillis, task);
    }
}
