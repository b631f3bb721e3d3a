package io.keelson.simulation.world;

import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;

/**
 * One run of a process on a host: its loops and disk threads. Nothing of it runs while it is paused, or once it has
 * ended.
 */
public final class Program {
    private final Timeline timeline;
    private final RandomGenerator random;
    private final Host host;
    private final Consumer<Throwable> onFault;
    private final long startNanos;
    private boolean alive = true;
    private long pausedUntilNanos;

    /** Whatever a task throws goes to {@code onFault}. */
    public Program(Timeline timeline, RandomGenerator random, Host host, Consumer<Throwable> onFault) {
        this.timeline = timeline;
        this.random = random;
        this.host = host;
        this.onFault = onFault;
        this.startNanos = timeline.nowNanos();
    }

    public Host host() {
        return host;
    }

    public boolean isAlive() {
        return alive;
    }

    public Loop newLoop() {
        return new SimulatedLoop();
    }

    /** Runs each task after a delay of its own, and so in any order. */
    public Executor newThreadPool(LongSupplier delayNanos) {
        return task -> after(delayNanos.getAsLong(), task);
    }

    /** Runs tasks one at a time, in order. */
    public Executor newThread(LongSupplier delayNanos) {
        return new Line(delayNanos);
    }

    public void pause(long millis) {
        pausedUntilNanos = timeline.nowNanos() + millis * Timeline.MILLIS;
    }

    void end() {
        alive = false;
    }

    private void after(long delayNanos, Runnable task) {
        timeline.after(delayNanos, () -> {
            if (!alive) {
                return;
            }
            if (pausedUntilNanos > timeline.nowNanos()) {
                // On waking, timers and sockets race.
                after(pausedUntilNanos - timeline.nowNanos() + random.nextLong(Timeline.MILLIS), task);
                return;
            }
            timeline.setRunning(host.name());
            try {
                task.run();
            } catch (RuntimeException | Error fault) {
                onFault.accept(fault);
            }
        });
    }

    private class Line implements Executor {
        private final LongSupplier delayNanos;
        private final Deque<Runnable> tasks = new ArrayDeque<>();

        Line(LongSupplier delayNanos) {
            this.delayNanos = delayNanos;
        }

        @Override
        public void execute(Runnable task) {
            tasks.add(task);
            if (tasks.size() == 1) {
                after(delayNanos.getAsLong(), this::runFirst);
            }
        }

        private void runFirst() {
            tasks.getFirst().run();
            tasks.removeFirst();
            if (!tasks.isEmpty()) {
                after(delayNanos.getAsLong(), this::runFirst);
            }
        }
    }

    private final class SimulatedLoop extends Line implements Loop {
        SimulatedLoop() {
            // Now and then a loop loses the processor for a while, which lets the others overtake it.
            super(() -> 1 + random.nextLong(random.nextInt(300) == 0 ? 5 * Timeline.MILLIS : 20 * Timeline.MICROS));
        }

        @Override
        public Alarm schedule(long delayMillis, Runnable task) {
            AtomicBoolean cancelled = new AtomicBoolean();
            Runnable unlessCancelled = () -> {
                if (!cancelled.get()) {
                    task.run();
                }
            };
            timeline.after(Math.min(delayMillis, Integer.MAX_VALUE) * Timeline.MILLIS, () -> {
                if (alive && !cancelled.get()) {
                    execute(unlessCancelled);
                }
            });
            return () -> cancelled.set(true);
        }

        @Override
        public long nowNanos() {
            return timeline.nowNanos() - startNanos;
        }

        @Override
        public long wallClockMillis() {
            return host.wallClockMillis(timeline);
        }
    }
}
