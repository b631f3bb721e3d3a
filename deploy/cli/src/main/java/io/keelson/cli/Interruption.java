package io.keelson.cli;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Turns Ctrl-C into an interrupt of the thread that made this, and keeps the process alive while that cleans up. */
final class Interruption implements AutoCloseable {
    private static final long CLEANUP_SECONDS = 30;

    private final Thread running = Thread.currentThread();
    private final CountDownLatch finished = new CountDownLatch(1);

    Interruption() {
        Runtime.getRuntime().addShutdownHook(new Thread(this::onSignal, "stop"));
    }

    @Override
    public void close() {
        finished.countDown();
    }

    @SuppressWarnings("ReturnValueIgnored")
    private void onSignal() {
        try {
            running.interrupt();
            finished.await(CLEANUP_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
