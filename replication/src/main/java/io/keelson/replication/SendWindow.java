package io.keelson.replication;

import java.util.ArrayDeque;
import java.util.Deque;

/** The bytes of one partition that are on their way to one follower's disk. */
final class SendWindow {
    private record Sent(long endOffset, int sizeBytes) {}

    private final int limitBytes;
    private final Deque<Sent> unacknowledged = new ArrayDeque<>(1);
    private long usedBytes;

    SendWindow(int limitBytes) {
        this.limitBytes = limitBytes;
    }

    boolean hasRoom() {
        return usedBytes < limitBytes;
    }

    void add(long endOffset, int sizeBytes) {
        unacknowledged.addLast(new Sent(endOffset, sizeBytes));
        usedBytes += sizeBytes;
    }

    void releaseThrough(long endOffset) {
        while (!unacknowledged.isEmpty() && unacknowledged.getFirst().endOffset <= endOffset) {
            usedBytes -= unacknowledged.removeFirst().sizeBytes;
        }
    }
}
