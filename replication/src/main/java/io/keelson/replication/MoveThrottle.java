package io.keelson.replication;

/**
 * Limits what a node sends to replicas that a move is adding, over all its loops. Any thread may call it.
 *
 * <p>A send may overdraw the allowance, since a batch cannot be split, and the next then waits until that is made up.
 */
public final class MoveThrottle {
    private static final int SENDS_PER_SECOND = 10;

    private long bytesPerSecond = 1;
    private double allowanceBytes;
    private long refilledMillis;

    public synchronized void setRate(long nextBytesPerSecond) {
        bytesPerSecond = nextBytesPerSecond;
    }

    synchronized boolean hasRoom(long nowMillis) {
        if (nowMillis > refilledMillis) {
            allowanceBytes = Math.min(
                    allowanceBytes + (nowMillis - refilledMillis) / 1000.0 * bytesPerSecond, (double) sendBytes());
            refilledMillis = nowMillis;
        }
        return allowanceBytes >= 0;
    }

    /** The most that one send should carry. */
    synchronized long sendBytes() {
        return Math.max(1, bytesPerSecond / SENDS_PER_SECOND);
    }

    synchronized void charge(long sizeBytes) {
        allowanceBytes -= sizeBytes;
    }
}
