package io.keelson.cli;

import io.keelson.client.Consumer;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Turns Ctrl-C into a wakeup of a consumer, and keeps the process alive until this is closed, or for a few seconds. */
final class Farewell implements AutoCloseable {
    /** Standard output may be blocked, or the cluster down. */
    private static final long PATIENCE_SECONDS = 8;

    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread onSignal;

    Farewell(Consumer<?, ?> consumer) {
        onSignal = new Thread(() -> stop(consumer), "farewell");
        Runtime.getRuntime().addShutdownHook(onSignal);
    }

    @Override
    public void close() {
        closed.countDown();
        try {
            Runtime.getRuntime().removeShutdownHook(onSignal);
        } catch (IllegalStateException shuttingDown) {
            // The hook is running, and ends now.
        }
    }

    @SuppressWarnings("ReturnValueIgnored")
    private void stop(Consumer<?, ?> consumer) {
        consumer.wakeup();
        try {
            closed.await(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
