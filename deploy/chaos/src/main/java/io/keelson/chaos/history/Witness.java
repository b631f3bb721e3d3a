package io.keelson.chaos.history;

import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordCursor;
import io.keelson.batch.RecordHeader;
import io.keelson.chaos.history.Anomaly.Kind;
import io.keelson.client.TopicPartition;
import io.keelson.log.StoredLog;
import io.keelson.log.disk.DamageException;
import io.keelson.log.disk.Disk;
import io.keelson.model.RefusedException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one reader saw in one partition, or what one replica holds. It keeps four bytes an offset however often that is
 * read, so it judges the steps between records as they come. It starts at offset 0. In a compacted topic a step over
 * some offsets can be judged only at the end.
 */
public final class Witness {
    private final String name;
    private final TopicPartition partition;
    private final History history;
    private final Writes writes;
    private final Findings findings;
    private final IntTable writeAtOffset = new IntTable();
    private final BitSet skipped = new BitSet();
    private long nextOffset;
    private long records;
    private long startOffset;
    private long compactedEndOffset;
    private int expiredTombstoneWrites;

    Witness(String name, TopicPartition partition, History history) {
        this.name = name;
        this.partition = partition;
        this.history = history;
        this.writes = history.writes();
        this.findings = history.noticed();
    }

    /** The offset that should come next. */
    public long nextOffset() {
        return nextOffset;
    }

    public void seek(long offset) {
        nextOffset = offset;
    }

    /** Has moved on to the offset with no record on the way. */
    public void reached(long offset) {
        if (offset > nextOffset
                && offset < Integer.MAX_VALUE
                && history.allowances().compacts(partition)) {
            skipped.set((int) nextOffset, (int) offset);
        } else if (offset != nextOffset) {
            findings.add(
                    offset > nextOffset ? Kind.SKIP : Kind.REWIND,
                    () -> "%s: %s went to offset %s when %s was next".formatted(partition, name, offset, nextOffset));
        }
        nextOffset = offset;
    }

    public void saw(long offset, byte @Nullable [] key, byte @Nullable [] value, byte @Nullable [] firstHeader) {
        reached(offset);
        nextOffset = offset + 1;
        records++;
        if (offset < 0 || offset >= Integer.MAX_VALUE) {
            return; // No run is that long, so the jump has been reported.
        }
        int write = writes.identify(key, value, firstHeader);
        int earlier = writeAt((int) offset);
        if (earlier == IntTable.ABSENT) {
            writeAtOffset.set((int) offset, write);
        } else if (earlier != write) {
            findings.add(
                    Kind.INCONSISTENT_OFFSET,
                    () -> "%s offset %s: %s saw %s, and later %s"
                            .formatted(partition, offset, name, writes.describe(earlier), writes.describe(write)));
        }
    }

    /** Call this for a replica before it is shown its records, with the time of day. */
    public void sawMarks(long start, long compactedEnd, long nowMillis) {
        startOffset = start;
        nextOffset = start;
        compactedEndOffset = compactedEnd;
        expiredTombstoneWrites = writes.sentBy(history.allowances().tombstoneExpiryMillis(partition, nowMillis));
        history.deletions().saw(name, partition, start, nowMillis);
    }

    /** Sees all that a replica would serve from the files in its folder. */
    public void sawFolder(Disk disk, Path folder, long nowMillis) throws IOException {
        try (StoredLog log = StoredLog.open(disk, folder)) {
            sawMarks(log.startOffset(), log.compactedEndOffset(), nowMillis);
            for (int segment = 0; segment < log.segments().size(); segment++) {
                log.forEachBatch(segment, this::sawBatch);
            }
        } catch (DamageException | RefusedException damage) {
            findings.add(Kind.LOST, () -> "%s: %s is damaged: %s".formatted(partition, name, damage.getMessage()));
        }
    }

    long startOffset() {
        return startOffset;
    }

    long compactedEndOffset() {
        return compactedEndOffset;
    }

    /** Only the tombstones among the writes below this number were old enough to be removed. */
    int expiredTombstoneWrites() {
        return expiredTombstoneWrites;
    }

    IntStream skippedOffsets() {
        return skipped.stream();
    }

    String name() {
        return name;
    }

    TopicPartition partition() {
        return partition;
    }

    long records() {
        return records;
    }

    int endOffset() {
        return writeAtOffset.end();
    }

    /** The write that was first seen there, {@link Values#GARBLED} or {@link IntTable#ABSENT}. */
    int writeAt(int offset) {
        return writeAtOffset.get(offset);
    }

    private void sawBatch(RecordBatch batch) {
        for (RecordCursor record = batch.records(); record.advance(); ) {
            if (record.offset() >= startOffset) {
                List<RecordHeader> headers = record.headers();
                saw(
                        record.offset(),
                        record.key(),
                        record.value(),
                        headers.isEmpty() ? null : headers.get(0).value());
            }
        }
    }
}
