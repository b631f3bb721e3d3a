package io.keelson.server.api.simple;

import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ErrorCode;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Limits how many partitions a node's streams read, since each keeps a call open on the peer port of its leader.
 * Thread-safe.
 */
final class Seats {
    private static final int MAX_TAKEN = 2048;

    private final AtomicInteger taken = new AtomicInteger();

    /** @throws RefusedException if there are too few */
    void take(int count) {
        if (taken.addAndGet(count) > MAX_TAKEN) {
            taken.addAndGet(-count);
            throw new RefusedException(Refusal.of(
                    ErrorCode.UNAVAILABLE,
                    "A node streams at most %d partitions in all through Read. Close some streams, or ask"
                            + " another node.",
                    MAX_TAKEN));
        }
    }

    void free() {
        taken.decrementAndGet();
    }
}
