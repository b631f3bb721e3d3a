package io.keelson.replication.log;

import io.keelson.proto.peer.v1.CleanupOrders;
import io.keelson.proto.v1.PartitionStorage;
import io.keelson.proto.v1.SegmentRun;
import java.util.List;

/**
 * The side of a {@link ReplicaLog} that sheds records. The leader asks its own log what the topic's settings call for,
 * and then every replica is given the same orders. A log removes nothing by itself.
 */
public interface Cleanup {
    /** Whether the topic's policy is to delete old records. */
    boolean deletes();

    /** Whether the topic's policy is to compact. */
    boolean compacts();

    /** Where retention would have the log start now. It is never past the stable offset. */
    long retainedStartOffset();

    /** How much of the retention the record at this offset has used, by time or by size. It goes at 1. */
    double retentionUsedAt(long offset);

    /**
     * How far the log should be compacted now, which may be no further than it is. It may seal the active segment.
     *
     * @param isRequested leaves out the dirty ratio, and takes in the active segment
     */
    long compactionTargetOffset(boolean isRequested);

    /** The end of the tombstones that have been kept long enough, and are below the limit. */
    long expiredTombstoneEndOffset(long limitOffset);

    /** Durably, no key has two records below this offset. */
    long compactedEndOffset();

    /** Tombstones below this offset may have been removed. */
    long tombstoneEndOffset();

    /**
     * Replaces the orders, which are carried out in the background as far as the high watermark has reached. Give them
     * only to a log that is a prefix of their leader's, and withdraw them when that leadership ends.
     */
    void obey(CleanupOrders orders);

    /** The sizes and offsets of this copy, and what holds it back. */
    PartitionStorage.Builder describe();

    /** The segments of this copy, with neighbours merged so that there are at most this many. */
    List<SegmentRun> describeSegments(int maxRuns);
}
