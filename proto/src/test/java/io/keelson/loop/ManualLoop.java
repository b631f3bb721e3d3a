package io.keelson.loop;

import java.util.Comparator;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;

/** A loop whose tasks run, and whose time passes, only when a test says so. Several cores can share one. */
public final class ManualLoop implements Loop {
    private static final long WALL_CLOCK_START_MILLIS = 1_800_000_000_000L;

    private record Task(long dueMillis, long order, Runnable work) {}

    private final TreeSet<Task> tasks =
            new TreeSet<>(Comparator.comparingLong(Task::dueMillis).thenComparingLong(Task::order));
    private long nowMillis;
    private long nextOrder;
    private long wallClockShiftMillis;

    @Override
    public void execute(Runnable task) {
        schedule(0, task);
    }

    @Override
    public Alarm schedule(long delayMillis, Runnable work) {
        Task task = new Task(nowMillis + Math.max(0, delayMillis), nextOrder++, work);
        tasks.add(task);
        return () -> tasks.remove(task);
    }

    @Override
    public long nowNanos() {
        return nowMillis * 1_000_000;
    }

    @Override
    public long wallClockMillis() {
        return WALL_CLOCK_START_MILLIS + nowMillis + wallClockShiftMillis;
    }

    /** Makes the time of day jump, while no time passes. */
    public void shiftWallClock(long millis) {
        wallClockShiftMillis += millis;
    }

    /** Runs everything that is due now, and whatever that makes due. */
    public void settle() {
        advance(0);
    }

    /** Lets time pass, running each task at its moment. */
    public void advance(long millis) {
        long until = nowMillis + millis;
        while (!tasks.isEmpty() && tasks.first().dueMillis() <= until) {
            Task task = tasks.pollFirst();
            nowMillis = Math.max(nowMillis, task.dueMillis());
            task.work().run();
        }
        nowMillis = until;
    }

    /** Lets time pass with nothing running, as in a stopped process. */
    public void freeze(long millis) {
        nowMillis += millis;
    }

    /** Lets time pass until the condition holds, and fails if that takes longer than the limit. */
    public void runUntil(String description, long limitMillis, BooleanSupplier condition) {
        long deadline = nowMillis + limitMillis;
        settle();
        while (!condition.getAsBoolean()) {
            if (nowMillis >= deadline) {
                throw new AssertionError("Not within " + limitMillis + " ms: " + description);
            }
            advance(1);
        }
    }
}
