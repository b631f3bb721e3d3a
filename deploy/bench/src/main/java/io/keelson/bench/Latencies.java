package io.keelson.bench;

import org.HdrHistogram.Histogram;

/** Times of single records, to three digits. One thread adds to it, and another may read it once that is done. */
public final class Latencies {
    private final Histogram micros = new Histogram(3);

    void addSince(long startNanos) {
        micros.recordValue(Math.max(0, System.nanoTime() - startNanos) / 1000);
    }

    public long count() {
        return micros.getTotalCount();
    }

    /** The time that this percentage of the records kept within. 100 gives the longest. */
    public double millisAt(double percentile) {
        return micros.getValueAtPercentile(percentile) / 1000.0;
    }
}
