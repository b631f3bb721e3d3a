package io.keelson.client.produce;

import java.util.concurrent.atomic.AtomicLong;

/** How much of {@code buffer.memory} is free. Any thread may call it, and none waits here. */
final class BufferBudget {
    private final long totalBytes;
    private final AtomicLong freeBytes;
    private final Runnable onRelease;

    BufferBudget(long totalBytes, Runnable onRelease) {
        this.totalBytes = totalBytes;
        this.freeBytes = new AtomicLong(totalBytes);
        this.onRelease = onRelease;
    }

    boolean reserve(long sizeBytes) {
        return freeBytes.getAndAccumulate(sizeBytes, (free, size) -> free >= size ? free - size : free) >= sizeBytes;
    }

    void release(long sizeBytes) {
        freeBytes.addAndGet(sizeBytes);
        onRelease.run();
    }

    long usedBytes() {
        return totalBytes - freeBytes.get();
    }
}
