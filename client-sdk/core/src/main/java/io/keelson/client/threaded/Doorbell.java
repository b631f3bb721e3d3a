package io.keelson.client.threaded;

import java.util.concurrent.TimeUnit;

/** Wakes the threads that wait for something to change. Read the count, look, and only then wait: no ring is missed. */
final class Doorbell {
    private long rings;

    synchronized long rings() {
        return rings;
    }

    synchronized void ring() {
        rings++;
        notifyAll();
    }

    /** Returns false if the deadline passed first. */
    synchronized boolean awaitRingAfter(long seen, Deadline deadline) throws InterruptedException {
        while (rings == seen && !deadline.hasPassed()) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline.leftNanos());
        }
        return !deadline.hasPassed();
    }
}
