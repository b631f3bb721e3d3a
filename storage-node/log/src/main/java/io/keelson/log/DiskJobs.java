package io.keelson.log;

import io.keelson.loop.Loop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Runs blocking jobs on the disk threads, in no particular order, and brings each outcome back to one loop. */
final class DiskJobs {
    /** Work that waits for the disk. */
    interface Job<T> {
        T run() throws IOException;
    }

    /** A job with no result. */
    interface Action {
        void run() throws IOException;
    }

    private final Executor diskThreads;
    private final Loop loop;
    private final int maxRunning;
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private int running;

    /** Call its methods on the loop. Jobs beyond {@code maxRunning} wait here, where they are in nobody's way. */
    DiskJobs(Executor diskThreads, Loop loop, int maxRunning) {
        this.diskThreads = diskThreads;
        this.loop = loop;
        this.maxRunning = maxRunning;
    }

    <T> void run(Job<T> job, Consumer<T> done, Consumer<IOException> failed) {
        waiting.add(() -> {
            try {
                T result = job.run();
                loop.execute(() -> finish(done, result));
            } catch (IOException e) {
                loop.execute(() -> finish(failed, e));
            }
        });
        startNext();
    }

    /** For a job that deals with its own failures. */
    <T> void runSafe(Supplier<T> job, Consumer<T> done) {
        run(job::get, done, cause -> {
            throw new UncheckedIOException(cause);
        });
    }

    void perform(Action action, Runnable done, Consumer<IOException> failed) {
        run(
                () -> {
                    action.run();
                    return true;
                },
                succeeded -> done.run(),
                failed);
    }

    private <T> void finish(Consumer<T> callback, T outcome) {
        running--;
        startNext();
        callback.accept(outcome);
    }

    private void startNext() {
        if (running < maxRunning && !waiting.isEmpty()) {
            running++;
            diskThreads.execute(waiting.remove());
        }
    }
}
