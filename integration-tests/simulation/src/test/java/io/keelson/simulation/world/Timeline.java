package io.keelson.simulation.world;

import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;

/**
 * The one thread and the one clock of a simulation. Events run in the order of their times, and then of their
 * scheduling, so a seed decides everything.
 */
public final class Timeline {
    private static final ThreadLocal<Timeline> CURRENT = new ThreadLocal<>();

    private static final long WALL_CLOCK_START_MILLIS = 1_800_000_000_000L;
    public static final long MICROS = 1000;
    public static final long MILLIS = 1_000_000;

    private record Event(long atNanos, long order, Runnable work) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return atNanos != other.atNanos ? Long.compare(atNanos, other.atNanos) : Long.compare(order, other.order);
        }
    }

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private final List<Runnable> afterEachStep = new ArrayList<>();
    private long nowNanos;
    private long scheduled;
    private long trace;
    private String running = "";

    public long nowNanos() {
        return nowNanos;
    }

    public long nowMillis() {
        return nowNanos / MILLIS;
    }

    /** The true time of day. */
    public long wallClockMillis() {
        return WALL_CLOCK_START_MILLIS + nowMillis();
    }

    public void after(long delayNanos, Runnable work) {
        events.add(new Event(nowNanos + delayNanos, scheduled++, work));
    }

    public void afterEachStep(Runnable check) {
        afterEachStep.add(check);
    }

    /** A hash of when each step ran and of every message sent. */
    public long trace() {
        return trace;
    }

    /** The time and the process of this thread's simulation, for log lines. */
    public static String whereabouts() {
        Timeline timeline = CURRENT.get();
        return timeline == null ? "" : "%10.3f %-8s".formatted(timeline.nowNanos / (double) MILLIS, timeline.running);
    }

    public void runFor(long millis) {
        runUntil(millis, () -> false);
    }

    /** Runs until the condition holds or the time is up, and says which. The condition is tried every millisecond. */
    public boolean runUntil(long limitMillis, BooleanSupplier condition) {
        CURRENT.set(this);
        long deadline = nowNanos + limitMillis * MILLIS;
        long nextLook = nowNanos;
        while (!events.isEmpty() && events.peek().atNanos <= deadline) {
            if (nowNanos >= nextLook) {
                if (condition.getAsBoolean()) {
                    return true;
                }
                nextLook = nowNanos + MILLIS;
            }
            step();
        }
        nowNanos = deadline;
        return condition.getAsBoolean();
    }

    void record(long fact) {
        trace = (trace ^ fact) * 0x100000001B3L + 1;
    }

    void setRunning(String name) {
        running = name;
    }

    private void step() {
        Event event = events.remove();
        nowNanos = event.atNanos;
        record(nowNanos);
        event.work.run();
        running = "";
        for (Runnable check : afterEachStep) {
            check.run();
        }
    }
}
