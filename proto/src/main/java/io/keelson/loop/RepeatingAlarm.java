package io.keelson.loop;

/** Schedules itself anew before each run, so that the task may cancel it. */
final class RepeatingAlarm implements Alarm {
    private final Loop loop;
    private final long periodMillis;
    private final Runnable task;
    private Alarm next;

    RepeatingAlarm(Loop loop, long periodMillis, Runnable task) {
        this.loop = loop;
        this.periodMillis = periodMillis;
        this.task = task;
        this.next = loop.schedule(periodMillis, this::ring);
    }

    private void ring() {
        next = loop.schedule(periodMillis, this::ring);
        task.run();
    }

    @Override
    public void cancel() {
        next.cancel();
    }
}
