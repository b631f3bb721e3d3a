package io.keelson.cluster;

import java.util.concurrent.CompletableFuture;

/** A loop on a thread of its own. Closing stops it, and throws what it ended with. */
record Running(Runnable stop, CompletableFuture<Void> ended) implements AutoCloseable {
    static Running of(Runnable run, Runnable stop) {
        return new Running(stop, CompletableFuture.runAsync(run, task -> new Thread(task).start()));
    }

    @Override
    public void close() {
        stop.run();
        ended.join();
    }
}
