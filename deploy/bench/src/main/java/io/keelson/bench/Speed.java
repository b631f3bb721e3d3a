package io.keelson.bench;

import java.time.Duration;

/** How much went by in some time. It counts the bytes of values, before any compression. */
public record Speed(long records, long bytes, Duration time) {
    /** In units of a million bytes. */
    public double megabytesPerSecond() {
        return bytes * 1e3 / time.toNanos();
    }

    public double recordsPerSecond() {
        return records * 1e9 / time.toNanos();
    }
}
