package io.keelson.chaos.cluster;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Waits for what no event announces. */
public final class Patience {
    private Patience() {}

    /** Returns whether the condition came to hold in time. */
    public static boolean await(long timeoutMillis, long pollMillis, BooleanSupplier condition)
            throws InterruptedException {
        long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadlineNanos >= 0) {
                return false;
            }
            Thread.sleep(pollMillis);
        }
        return true;
    }
}
