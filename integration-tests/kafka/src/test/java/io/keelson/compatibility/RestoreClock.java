package io.keelson.compatibility;

import java.util.concurrent.CompletableFuture;

/** Times a restore, from the start of its first partition to the end of its last. */
final class RestoreClock {
    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private long startNanos;
    private long records;
    private int ended;

    synchronized void onStart() {
        startNanos = startNanos == 0 ? System.nanoTime() : startNanos;
    }

    synchronized void onEnd(long restored) {
        records += restored;
        if (++ended == RestoreMeasurement.PARTITIONS) {
            double seconds = (System.nanoTime() - startNanos) / 1e9;
            System.gc();
            long heapBytes =
                    Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
            System.out.printf(
                    "%d records in %.1f s, and then %.1f MB of live heap%n", records, seconds, heapBytes / 1e6);
            done.complete(null);
        }
    }

    void await() {
        done.join();
    }
}
