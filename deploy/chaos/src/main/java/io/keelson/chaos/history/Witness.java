package io.keelson.chaos.history;

import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordCursor;
import io.keelson.chaos.history.Anomaly.Kind;
import io.keelson.client.TopicPartition;
import io.keelson.model.RefusedException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What one reader saw in one partition, or what one replica holds. It keeps four bytes an offset however often that is
 * read, so it judges the steps between records as they come. It starts at offset 0.
 */
public final class Witness {
    private final String name;
    private final TopicPartition partition;
    private final Writes writes;
    private final Findings findings;
    private final IntTable writeAtOffset = new IntTable();
    private long nextOffset;
    private long records;

    Witness(String name, TopicPartition partition, Writes writes, Findings findings) {
        this.name = name;
        this.partition = partition;
        this.writes = writes;
        this.findings = findings;
    }

    /** The offset that should come next. */
    public long nextOffset() {
        return nextOffset;
    }

    public void seek(long offset) {
        nextOffset = offset;
    }

    public void saw(long offset, byte @Nullable [] value) {
        if (offset != nextOffset) {
            findings.add(
                    offset > nextOffset ? Kind.SKIP : Kind.REWIND,
                    () -> "%s: %s went to offset %s when %s was next".formatted(partition, name, offset, nextOffset));
        }
        nextOffset = offset + 1;
        records++;
        if (offset < 0 || offset >= Integer.MAX_VALUE) {
            return; // No run is that long, so the jump has been reported.
        }
        int write = Values.writeOf(value);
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

    /** Sees every record in the bytes of a segment file. Give a replica's segments in order. */
    public void sawSegment(ByteBuffer segment) {
        for (int at = segment.position(); at < segment.limit(); ) {
            try {
                RecordBatch batch = RecordBatch.at(segment, at);
                at += batch.sizeBytes();
                if (!batch.checksumMatches()) {
                    reportDamage();
                    continue;
                }
                for (RecordCursor cursor = batch.records(); cursor.advance(); ) {
                    saw(cursor.offset(), cursor.value());
                }
            } catch (RefusedException malformed) {
                reportDamage();
                return;
            }
        }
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

    private void reportDamage() {
        findings.add(Kind.LOST, () -> "%s: %s has a damaged batch at offset %s".formatted(partition, name, nextOffset));
    }
}
