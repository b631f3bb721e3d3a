package io.keelson.kafka.socket;

import io.keelson.loop.Loop;

/** Tells a slow transfer from one that has stopped. A trickle counts as stopped, since it holds memory as long. */
final class Movement {
    private static final long LONGEST_STALL_MILLIS = 2000;
    private static final long LEAST_BYTES = 128 << 10;

    private final Loop loop;
    private long movedMillis;
    private long bytes;

    Movement(Loop loop) {
        this.loop = loop;
        restart();
    }

    /** Nothing was expected of it until now. */
    void restart() {
        movedMillis = loop.nowMillis();
        bytes = 0;
    }

    void add(long moreBytes) {
        bytes += moreBytes;
        if (bytes >= LEAST_BYTES) {
            restart();
        }
    }

    boolean hasStalled() {
        return loop.nowMillis() - movedMillis > LONGEST_STALL_MILLIS;
    }
}
