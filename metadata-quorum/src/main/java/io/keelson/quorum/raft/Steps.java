package io.keelson.quorum.raft;

import io.keelson.loop.Alarm;
import io.keelson.loop.Deferred;
import io.keelson.loop.Loop;

/**
 * Runs each of Raft's inputs, whether a message, an alarm or a finished write, as one step on the loop. A step first
 * changes state and then settles: it starts writes and tells the outside. Before the start and after the close, steps
 * do nothing.
 */
final class Steps {
    private final Loop loop;
    private final Runnable settle;
    private boolean isOpen;

    Steps(Loop loop, Runnable settle) {
        this.loop = loop;
        this.settle = settle;
    }

    void open() {
        isOpen = true;
    }

    void close() {
        isOpen = false;
    }

    boolean isOpen() {
        return isOpen;
    }

    void run(Runnable step) {
        if (isOpen) {
            step.run();
            settle.run();
        }
    }

    /** Any thread may call this. */
    void post(Runnable step) {
        loop.execute(() -> run(step));
    }

    Deferred deferred(Runnable step) {
        return new Deferred(loop, () -> run(step));
    }

    Alarm schedule(long delayMillis, Runnable step) {
        return loop.schedule(delayMillis, () -> run(step));
    }

    Alarm repeat(long periodMillis, Runnable step) {
        return loop.repeat(periodMillis, () -> run(step));
    }
}
