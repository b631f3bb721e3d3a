package io.keelson.client;

import java.time.Duration;
import java.util.List;

/**
 * A node's disk, and what it has done since it started. For a rate, take the difference of two.
 *
 * @param reserveBytes it refuses writes while less than this is free
 * @param bytesIn what producers have written to it
 * @param bytesOut what consumers have read from it
 * @param writeLatencies the quickest first
 */
public record NodeActivity(
        int nodeId,
        long freeBytes,
        long reserveBytes,
        long bytesIn,
        long recordsIn,
        long bytesOut,
        List<Bucket> writeLatencies) {
    /** How many batches took at most this long from their arrival to their answer, and longer than those before. */
    public record Bucket(Duration max, long count) {}

    public NodeActivity {
        writeLatencies = List.copyOf(writeLatencies);
    }
}
