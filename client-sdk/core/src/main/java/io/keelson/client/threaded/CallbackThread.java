package io.keelson.client.threaded;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Runs users' code in order, away from the loop, so that however slow or broken it is, the links are still served. */
final class CallbackThread implements Executor {
    private final ExecutorService executor;
    private volatile @Nullable Thread thread;

    CallbackThread(String name) {
        executor = Executors.newSingleThreadExecutor(task -> {
            Thread made = new Thread(task, name);
            made.setDaemon(true);
            thread = made;
            return made;
        });
    }

    @Override
    public void execute(Runnable task) {
        executor.execute(task);
    }

    boolean isCurrent() {
        return Thread.currentThread().equals(thread);
    }

    /** Refuses a wait that only this thread could end. */
    void forbid(String action) {
        if (isCurrent()) {
            throw new IllegalStateException("A callback cannot " + action
                    + ": it would wait for itself, since callbacks run one at a time. Do that on another thread.");
        }
    }

    /** The thread ends once it has run what is queued, which completes the result. */
    CompletableFuture<?> close() {
        CompletableFuture<?> drained = CompletableFuture.runAsync(() -> {}, executor);
        executor.shutdown();
        return drained;
    }
}
