package io.keelson.console.http;

/** The memory that all connections together may hold in large bodies that go one way. Owned by the listener's loop. */
final class Allowance {
    private static final long LIMIT_BYTES = 16 << 20;

    /** Each connection can have one of these whatever the others hold, so probes and logins always pass. */
    private static final long SMALL_BYTES = 16 << 10;

    private long takenBytes;

    /** What one connection holds. */
    final class Share {
        private long bytes;

        /** Replaces what it holds. Returns false, and holds nothing, if there is no room. */
        boolean hold(long wanted) {
            takenBytes -= bytes;
            long counted = wanted > SMALL_BYTES ? wanted : 0;
            bytes = takenBytes == 0 || takenBytes + counted <= LIMIT_BYTES ? counted : 0;
            takenBytes += bytes;
            return bytes == counted;
        }
    }

    Share newShare() {
        return new Share();
    }
}
