package io.keelson.loop;

/** A task that a {@link Loop} will run later. */
public interface Alarm {
    /** Stands in where nothing is scheduled. */
    Alarm NONE = () -> {};

    /** Keeps the task from running, if it has not run yet. Call this on its loop. */
    void cancel();
}
