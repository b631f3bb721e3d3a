package io.keelson.log;

import static java.util.Objects.requireNonNull;

import io.keelson.batch.RecordBatch;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.LogSlice;
import io.keelson.replication.log.TimedOffset;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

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

    /** Where the segment starts that is being written, or will be next. All before it are sealed. */
    private long activeBaseOffset;

    private long unsyncedBytes;

    LogContents(LogFolder folder, Restoration.Result restored, LoopShare share, LogMetrics metrics) {
        this.folder = folder;
        this.backlog = share.backlog();
        this.space = share.space();
        this.metrics = metrics;
        this.recent = share.cache().newPart();
        restored.segments().forEach(this::put);
        activeBaseOffset = restored.end().segment().baseOffset();
    }

    void add(Appended appended) {
        recent.add(appended);
        unsyncedBytes += appended.batch().sizeBytes();
        backlog.add(appended.batch().sizeBytes());
        space.onAppended(appended.batch().sizeBytes());
    }

    void onSynced(Group group, List<Segment> changed) {
        changed.forEach(this::put);
        onSealed(changed.get(changed.size() - 1).baseOffset());
        recent.release(group.batches());
        unsyncedBytes -= group.sizeBytes();
        backlog.remove(group.sizeBytes());
        space.onSettled(group.sizeBytes());
    }

    void onCommitted(long offset) {
        recent.onCommitted(offset);
    }

    /** The segments below the offset are sealed on disk. */
    void onSealed(long offset) {
        if (offset > activeBaseOffset) {
            metrics.rolls().inc(between(activeBaseOffset, offset).size());
            activeBaseOffset = offset;
        }
    }

    /** Takes the segments below the floor from the manifest, and gives those that it no longer has. */
    List<Segment> follow(Manifest manifest) {
        Map<Long, Segment> belowFloor = segments.headMap(manifest.floorOffset());
        Set<Segment> listed = new HashSet<>(manifest.segments());
        List<Segment> obsolete = belowFloor.values().stream()
                .filter(segment -> !listed.contains(segment))
                .toList();
        metrics.segments().dec(belowFloor.size());
        belowFloor.clear();
        manifest.segments().forEach(this::put);
        recent.dropBelow(manifest.floorOffset());
        return obsolete;
    }

    Collection<Segment> segments() {
        return segments.values();
    }

    /** The segments that end after the first offset, and no later than the second. */
    List<Segment> between(long offset, long endOffset) {
        Long first = segments.floorKey(offset);
        return segments.tailMap(first == null ? offset : first).values().stream()
                .dropWhile(segment -> segment.endOffset() <= offset)
                .takeWhile(segment -> segment.endOffset() <= endOffset)
                .toList();
    }

    /** The synced part of the segment that is being written, if it has any. */
    Optional<Segment> active() {
        return Optional.ofNullable(segments.get(activeBaseOffset));
    }

    /** The last offset, up to the one given, that has only whole and sealed segments below it. */
    long sealedEndAtOrBelow(long offset) {
        return offset >= activeBaseOffset ? activeBaseOffset : segmentAt(offset).baseOffset();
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
    OptionalLong appendTimeAt(long offset) {
        Map.Entry<Long, Segment> holder = segments.floorEntry(offset);
        return holder == null
                ? OptionalLong.empty()
                : OptionalLong.of(holder.getValue().lastAppendMillis());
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

    boolean hasAbortAfter(long offset) {
        return abortingAfter(offset).findAny().isPresent();
    }

    /**
     * A job that reads from an offset below the stable one, and names what was aborted. Batches and markers come from
     * the same files, so that no compaction can fall between them.
     */
    DiskJobs.Job<LogSlice> readingWithAborts(long offset, long belowOffset, int maxBytes, EpochHistory epochs) {
        List<Segment> aborting = abortingAfter(offset).toList();
        Optional<LogSlice> inMemory = readRecent(offset, belowOffset, maxBytes);
        DiskJobs.Job<LogSlice> reading =
                inMemory.isPresent() ? inMemory::get : reading(offset, belowOffset, maxBytes, epochs);
        return () -> {
            LogSlice slice = reading.run();
            return slice.batches().stream().anyMatch(RecordBatch::isTransactional)
                    ? new LogSlice(
                            slice.batches(),
                            slice.appendTimeMillis(),
                            Aborts.find(folder, aborting, epochs, new Stretch(offset, slice.endOffset()))
                                    .toList())
                    : slice;
        };
    }

    /** A job that finds the first record at or after a time. Even from memory it is a job, since it may decompress. */
    DiskJobs.Job<Optional<TimedOffset>> searching(long timestampMillis, Marks marks, EpochHistory epochs) {
        long startOffset = marks.startOffset();
        // The first of these may have such a record only among those that are deleted.
        List<SegmentReader> readers = segments.values().stream()
                .filter(segment -> segment.endOffset() > startOffset && segment.maxTimestampMillis() >= timestampMillis)
                .filter(segment -> segment.recordCount() > 0)
                .limit(2)
                .map(segment -> new SegmentReader(folder, segment, epochs))
                .toList();
        Optional<RecordBatch> unsynced = recent.firstReaching(timestampMillis, marks.syncedEndOffset());
        return () -> {
            for (SegmentReader reader : readers) {
                Optional<TimedOffset> found = reader.findByTime(timestampMillis, startOffset);
                if (found.isPresent()) {
                    return found;
                }
            }
            return unsynced.flatMap(batch -> SegmentReader.findByTime(batch, timestampMillis, startOffset));
        };
    }

    Segment segmentAt(long offset) {
        return requireNonNull(segments.floorEntry(offset)).getValue();
    }

    private Stream<Segment> abortingAfter(long offset) {
        return segments.tailMap(segmentAt(offset).baseOffset()).values().stream()
                .filter(segment -> segment.hasAbortAfter(offset));
    }

    private void put(Segment segment) {
        if (segments.put(segment.baseOffset(), segment) == null) {
            metrics.segments().inc();
        }
    }
}
