package io.keelson.client;

import java.time.Instant;

/**
 * A segment of a leader's log, or several neighbours where the log has more than 1,000.
 *
 * @param segmentCount how many it stands for
 * @param isCompacted whether compaction has covered all of it
 */
public record SegmentDescription(
        long baseOffset,
        long endOffset,
        int segmentCount,
        long sizeBytes,
        long recordCount,
        Instant lastAppend,
        boolean isCompacted) {}
