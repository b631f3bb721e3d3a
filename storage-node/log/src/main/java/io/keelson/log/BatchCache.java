package io.keelson.log;

import io.keelson.batch.RecordBatch;
import io.keelson.replication.log.LogSlice;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/**
 * The newest batches of one loop's logs. A batch stays until it is synced, and then until newer ones need its room, so
 * that followers and tailing consumers seldom touch the disk. Once it is committed only consumers want it, and it gets
 * far less room: whatever stays for long is copied by the garbage collector, which stops the node. Owned by that loop.
 */
final class BatchCache {
    /** About what the objects around a cached batch take. */
    private static final int OVERHEAD_BYTES = 256;

    private static final int COMMITTED_SHARE = 8;

    private record Evictable(Part from, long baseOffset, int costBytes) {}

    private final LongSupplier budgetBytes;
    private final Queue<Evictable> oldestFirst = new ArrayDeque<>();
    private long usedBytes;

    BatchCache(LongSupplier budgetBytes) {
        this.budgetBytes = budgetBytes;
    }

    /** An empty part for one log. A log that is truncated clears its part, and takes a new one. */
    Part newPart() {
        return new Part();
    }

    private void evict() {
        long budget = budgetBytes.getAsLong();
        while (usedBytes > budget / COMMITTED_SHARE) {
            Evictable oldest = oldestFirst.element();
            if (usedBytes <= budget && oldest.baseOffset() >= oldest.from().highWatermark) {
                return;
            }
            oldestFirst.remove().from().byBaseOffset.remove(oldest.baseOffset());
            usedBytes -= oldest.costBytes();
        }
    }

    /** The cached batches of one log: always consecutive, and up to its end. */
    final class Part {
        private final NavigableMap<Long, Appended> byBaseOffset = new TreeMap<>();
        private long highWatermark;

        void add(Appended appended) {
            byBaseOffset.put(appended.batch().baseOffset(), appended);
        }

        /** These batches are synced, so they may be evicted. */
        void release(List<Appended> synced) {
            for (Appended appended : synced) {
                int costBytes = appended.batch().sizeBytes() + OVERHEAD_BYTES;
                oldestFirst.add(new Evictable(this, appended.batch().baseOffset(), costBytes));
                usedBytes += costBytes;
            }
            evict();
        }

        void onCommitted(long offset) {
            highWatermark = offset;
        }

        /** The batches below may be compacted on disk, and a reader must not get now the one form and now the other. */
        void dropBelow(long offset) {
            byBaseOffset.headMap(offset).clear();
        }

        void clear() {
            byBaseOffset.clear();
            highWatermark = Long.MAX_VALUE;
        }

        /** Requires an offset below the log's end. */
        Optional<LogSlice> read(long offset, long belowOffset, int maxBytes) {
            Long first = byBaseOffset.floorKey(offset);
            if (first == null) {
                return Optional.empty();
            }
            List<RecordBatch> batches = new ArrayList<>();
            long sizeBytes = 0;
            long appendTimeMillis = 0;
            for (Appended appended : byBaseOffset.tailMap(first, true).values()) {
                RecordBatch batch = appended.batch();
                sizeBytes += batch.sizeBytes();
                if (!batches.isEmpty() && (batch.endOffset() > belowOffset || sizeBytes > maxBytes)) {
                    break;
                }
                batches.add(batch);
                appendTimeMillis = Math.max(appendTimeMillis, appended.timeMillis());
            }
            return Optional.of(new LogSlice(batches, appendTimeMillis));
        }

        /** The first batch from the offset on that has a timestamp at least as late as the one given. */
        Optional<RecordBatch> firstReaching(long timestampMillis, long fromOffset) {
            return byBaseOffset.tailMap(fromOffset, true).values().stream()
                    .map(Appended::batch)
                    .filter(batch -> batch.searchTimestampMillis() >= timestampMillis)
                    .findFirst();
        }
    }
}
