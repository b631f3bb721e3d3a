package io.keelson.quorum.raft;

import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** One process's view of a loop that several share. It can be stopped for a while, as by SIGSTOP. */
final class PausableLoop implements Loop {
    private final Loop shared;
    private final List<Runnable> held = new ArrayList<>();
    private boolean isPaused;

    PausableLoop(Loop shared) {
        this.shared = shared;
    }

    void pause() {
        isPaused = true;
    }

    void resume() {
        isPaused = false;
        List<Runnable> due = List.copyOf(held);
        held.clear();
        due.forEach(Runnable::run);
    }

    @Override
    public void execute(Runnable task) {
        schedule(0, task);
    }

    @Override
    public Alarm schedule(long delayMillis, Runnable task) {
        AtomicBoolean isCancelled = new AtomicBoolean();
        Runnable unlessCancelled = () -> {
            if (!isCancelled.get()) {
                task.run();
            }
        };
        shared.schedule(delayMillis, () -> {
            if (isPaused) {
                held.add(unlessCancelled);
            } else {
                unlessCancelled.run();
            }
        });
        return () -> isCancelled.set(true);
    }

    @Override
    public long nowNanos() {
        return shared.nowNanos();
    }

    @Override
    public long wallClockMillis() {
        return shared.wallClockMillis();
    }
}
