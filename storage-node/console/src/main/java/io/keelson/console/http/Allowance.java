package io.keelson.console.http;

/**
 * The memory that all connections together may hold in large bodies, arriving or leaving. Owned by the listener's loop.
 */
final class Allowance {
    private static final long LIMIT_BYTES = 24 << 20;

    /** Each connection can have one of these whatever the others hold, so probes and logins always pass. */
    private static final long SMALL_BYTES = 16 << 10;

    private long takenBytes;

    /** Returns false, and takes nothing, if there is no room. One body may be larger than the limit. */
    boolean take(long bytes) {
        if (bytes > SMALL_BYTES && takenBytes > 0 && takenBytes + bytes > LIMIT_BYTES) {
            return false;
        }
        takenBytes += bytes > SMALL_BYTES ? bytes : 0;
        return true;
    }

    void giveBack(long bytes) {
        takenBytes -= bytes > SMALL_BYTES ? bytes : 0;
    }
}
