package io.keelson.loop;

/** Runs a task once after the loop's current work, however often it is asked for meanwhile. This is what batches. */
public final class Deferred {
    private final Loop loop;
    private final Runnable task;
    private boolean queued;

    public Deferred(Loop loop, Runnable task) {
        this.loop = loop;
        this.task = task;
    }

    /** Call this on the loop. */
    public void request() {
        if (!queued) {
            queued = true;
            loop.execute(this::run);
        }
    }

    private void run() {
        queued = false;
        task.run();
    }
}
