package io.keelson.log;

import static java.util.Objects.requireNonNull;

import io.keelson.batch.RecordBatch;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.LogSlice;
import io.keelson.replication.log.TimedOffset;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Where a log's batches can be found: the synced ones in segments, and the newest in memory. It counts them in the
 * loop's backlog, against the free space and in the metrics for as long as the log is online. Owned by the log's loop.
 */
final class LogContents {
    private final LogFolder folder;
    private final SyncBacklog backlog;
    private final FreeSpace space;
    private final LogMetrics metrics;
    private final BatchCache.Part recent;

    /** By base offset. They hold only what is synced. */
    private final NavigableMap<Long, Segment> segments = new TreeMap<>();

    private long unsyncedBytes;

    LogContents(LogFolder folder, List<Segment> restored, LoopShare share, LogMetrics metrics) {
        this.folder = folder;
        this.backlog = share.backlog();
        this.space = share.space();
        this.metrics = metrics;
        this.recent = share.cache().newPart();
        restored.forEach(this::put);
    }

    void add(Appended appended) {
        recent.add(appended);
        unsyncedBytes += appended.batch().sizeBytes();
        backlog.add(appended.batch().sizeBytes());
        space.onAppended(appended.batch().sizeBytes());
    }

    void onSynced(Group group, List<Segment> changed) {
        changed.forEach(this::put);
        recent.release(group.batches());
        unsyncedBytes -= group.sizeBytes();
        backlog.remove(group.sizeBytes());
        space.onSettled(group.sizeBytes());
    }

    /** Lets go of everything. It is not used again. */
    void discard() {
        metrics.segments().dec(segments.size());
        segments.clear();
        recent.clear();
        backlog.remove(unsyncedBytes);
        space.onSettled(unsyncedBytes);
    }

    /** No earlier than the append time of any synced batch that starts at or below the offset in its segment. */
    long appendTimeAt(long offset) {
        return segmentAt(offset).lastAppendMillis();
    }

    Optional<LogSlice> readRecent(long offset, long belowOffset, int maxBytes) {
        return recent.read(offset, belowOffset, maxBytes);
    }

    /** A job that reads from a synced offset. */
    DiskJobs.Job<LogSlice> reading(long offset, long belowOffset, int maxBytes, EpochHistory epochs) {
        SegmentReader reader = new SegmentReader(folder, segmentAt(offset), epochs);
        return () -> {
            LogSlice slice = reader.read(offset, belowOffset, maxBytes);
            metrics.diskReadBytes().inc(slice.sizeBytes());
            return slice;
        };
    }

    /** A job that finds the first record at or after a time. Even from memory it is a job, since it may decompress. */
    DiskJobs.Job<Optional<TimedOffset>> searching(long timestampMillis, long syncedEndOffset, EpochHistory epochs) {
        for (Segment segment : segments.values()) {
            if (segment.maxTimestampMillis() >= timestampMillis) {
                SegmentReader reader = new SegmentReader(folder, segment, epochs);
                return () -> reader.findByTime(timestampMillis);
            }
        }
        Optional<RecordBatch> unsynced = recent.firstReaching(timestampMillis, syncedEndOffset);
        return () -> unsynced.flatMap(batch -> SegmentReader.findByTime(batch, timestampMillis));
    }

    Segment segmentAt(long offset) {
        return requireNonNull(segments.floorEntry(offset)).getValue();
    }

    private void put(Segment segment) {
        if (segments.put(segment.baseOffset(), segment) == null) {
            metrics.segments().inc();
        }
    }
}
