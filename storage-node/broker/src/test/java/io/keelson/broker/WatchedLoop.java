package io.keelson.broker;

import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.loop.ManualLoop;

/** Fails a test whose node keeps itself busy while no time passes, which would otherwise hang it. */
final class WatchedLoop implements Loop {
    private static final int MAX_TASKS_AT_ONE_MOMENT = 500_000;

    private final ManualLoop loop;
    private long momentMillis;
    private int tasks;

    WatchedLoop(ManualLoop loop) {
        this.loop = loop;
    }

    @Override
    public void execute(Runnable task) {
        tasks = momentMillis == nowMillis() ? tasks + 1 : 0;
        momentMillis = nowMillis();
        if (tasks > MAX_TASKS_AT_ONE_MOMENT) {
            throw new AssertionError("The node is spinning");
        }
        loop.execute(task);
    }

    @Override
    public Alarm schedule(long delayMillis, Runnable task) {
        return loop.schedule(delayMillis, task);
    }

    @Override
    public long nowNanos() {
        return loop.nowNanos();
    }

    @Override
    public long wallClockMillis() {
        return loop.wallClockMillis();
    }
}
