package io.keelson.log;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How far a log is compacted, and which tombstones it still holds there.
 *
 * @param compactedEndOffset no key has two records below it
 * @param tombstoneEndOffset the highest that any leader has released tombstones below
 * @param tombstones ascending, and all below the compacted end
 */
record CompactionMarks(long compactedEndOffset, long tombstoneEndOffset, List<Tombstones> tombstones) {
    static final CompactionMarks NONE = new CompactionMarks(0, 0, List.of());

    private static final int MAX_RANGES = 16;

    /** Offsets that may hold tombstones, and a time no earlier than their first compaction. */
    record Tombstones(long offset, long endOffset, long compactedMillis) {}

    CompactionMarks {
        tombstones = List.copyOf(tombstones);
    }

    /** A tombstone may go only once this log, too, has lost the values that it deleted. */
    long removableEndOffset() {
        return Math.min(tombstoneEndOffset, compactedEndOffset);
    }

    boolean hasRemovableTombstones() {
        return !tombstones.isEmpty() && tombstones.get(0).offset < removableEndOffset();
    }

    /** The end of the ranges that were compacted no later than the time, and end no later than the limit; or 0. */
    long endOfThoseCompactedBy(long millis, long limitOffset) {
        return tombstones.stream()
                .takeWhile(range -> range.compactedMillis <= millis && range.endOffset <= limitOffset)
                .mapToLong(Tombstones::endOffset)
                .max()
                .orElse(0);
    }

    CompactionMarks compactedTo(long offset) {
        return new CompactionMarks(Math.max(compactedEndOffset, offset), tombstoneEndOffset, tombstones);
    }

    CompactionMarks releasedTo(long offset) {
        return new CompactionMarks(compactedEndOffset, offset, tombstones);
    }

    /**
     * After a pass that removed the tombstones below the offset.
     *
     * @param found holds those that it met for the first time, and may be empty
     */
    CompactionMarks swept(long removedEndOffset, Stretch found, long nowMillis) {
        List<Tombstones> left = new ArrayList<>();
        for (Tombstones range : tombstones) {
            if (range.endOffset > removedEndOffset) {
                // A time in the future came from a wrong clock, and would hold back every later range too.
                left.add(new Tombstones(
                        Math.max(range.offset, removedEndOffset),
                        range.endOffset,
                        Math.min(range.compactedMillis, nowMillis)));
            }
        }
        if (!found.isEmpty()) {
            left.add(new Tombstones(found.offset(), found.endOffset(), nowMillis));
        }
        if (left.size() > MAX_RANGES) {
            mergeClosest(left);
        }
        return new CompactionMarks(compactedEndOffset, tombstoneEndOffset, left);
    }

    /** The earlier range's tombstones then wait for the later's, so this picks the pair that spans the least time. */
    private static void mergeClosest(List<Tombstones> ranges) {
        int closest = IntStream.range(1, ranges.size() - 1)
                .boxed()
                .min(Comparator.comparingLong(
                        i -> ranges.get(i + 1).compactedMillis - ranges.get(i - 1).compactedMillis))
                .orElseThrow();
        Tombstones earlier = ranges.remove(closest);
        Tombstones later = ranges.get(closest);
        ranges.set(
                closest,
                new Tombstones(
                        earlier.offset, later.endOffset, Math.max(earlier.compactedMillis, later.compactedMillis)));
    }

    static CompactionMarks decode(ByteBuffer bytes) {
        long compactedEndOffset = bytes.getLong();
        long tombstoneEndOffset = bytes.getLong();
        List<Tombstones> tombstones = new ArrayList<>();
        for (int left = bytes.getInt(); left > 0; left--) {
            tombstones.add(new Tombstones(bytes.getLong(), bytes.getLong(), bytes.getLong()));
        }
        return new CompactionMarks(compactedEndOffset, tombstoneEndOffset, tombstones);
    }

    int encodedBytes() {
        return 2 * Long.BYTES + Integer.BYTES + tombstones.size() * 3 * Long.BYTES;
    }

    void encode(ByteBuffer bytes) {
        bytes.putLong(compactedEndOffset).putLong(tombstoneEndOffset).putInt(tombstones.size());
        tombstones.forEach(
                range -> bytes.putLong(range.offset).putLong(range.endOffset).putLong(range.compactedMillis));
    }
}
