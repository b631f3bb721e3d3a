package io.keelson.client.threaded;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The end of a wait, on the system's monotonic clock. Any length is safe from overflow. */
public record Deadline(long startNanos, long lengthNanos) {
    public static Deadline after(Duration length) {
        if (length.isNegative()) {
            throw new IllegalArgumentException("A timeout cannot be negative, and this one is " + length + ".");
        }
        return new Deadline(System.nanoTime(), TimeUnit.NANOSECONDS.convert(length));
    }

    static Deadline afterMillis(long lengthMillis) {
        return after(Duration.ofMillis(lengthMillis));
    }

    public long leftNanos() {
        return Math.max(0, lengthNanos - (System.nanoTime() - startNanos));
    }

    long leftMillis() {
        return TimeUnit.NANOSECONDS.toMillis(leftNanos());
    }

    public boolean hasPassed() {
        return leftNanos() == 0;
    }
}
