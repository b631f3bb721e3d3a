package io.keelson.log;

import io.keelson.batch.Marker;
import io.keelson.batch.RecordBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** A segment's sparse index of offsets and times. For disk jobs. */
final class SegmentIndex {
    /** Every batch starts less than this far after an entry, or after the start of the file. */
    static final int INTERVAL_BYTES = 32 << 10;

    private static final IndexFile FILE = new IndexFile(LogFolder.Kind.INDEX, 3);

    private SegmentIndex() {}

    /** Where a batch starts, and the latest timestamp in the segment before it. */
    record Entry(long offset, long position, long earlierMaxTimestampMillis) {
        /** Points at the batch that follows. */
        static Entry after(Segment segment) {
            return new Entry(segment.endOffset(), segment.sizeBytes(), segment.maxTimestampMillis());
        }

        private static Entry decode(ByteBuffer bytes) {
            return new Entry(bytes.getLong(), bytes.getLong(), bytes.getLong());
        }
    }

    /**
     * Finds the last entry that passes the test, or else the start of the segment.
     *
     * @param test true of the entries up to some point, and false of the rest
     * @throws DamageException if the index is missing or wrong
     */
    static Entry lastWhere(LogFolder folder, Segment segment, Predicate<Entry> test) throws IOException {
        Entry start = Entry.after(segment.emptied());
        if (segment.indexEntries() == 0) {
            return start;
        }
        try (OpenFiles.Pinned index = folder.pin(FILE.kind(), segment)) {
            int passing =
                    FILE.countWhile(index, segment, segment.indexEntries(), entry -> test.test(Entry.decode(entry)));
            return passing == 0 ? start : Entry.decode(FILE.read(index, segment, passing - 1));
        }
    }

    /** Forces the index of aborts too. */
    static void force(LogFolder folder, Segment segment) throws IOException {
        FILE.force(folder, segment, segment.indexEntries());
        Aborts.FILE.force(folder, segment, segment.aborts());
    }

    /** Follows a segment as batches are added to it, and writes the entries that they need in both its indexes. */
    static final class Extension {
        private final List<ByteBuffer> entries = new ArrayList<>();
        private final List<ByteBuffer> aborts = new ArrayList<>(0);
        private final Segment before;
        private Segment segment;

        Extension(Segment segment) {
            this.before = segment;
            this.segment = segment;
        }

        Segment segment() {
            return segment;
        }

        void add(RecordBatch batch, long appendTimeMillis) {
            if (segment.indexesNextBatch()) {
                Entry entry = Entry.after(segment);
                entries.add(FILE.encode(
                        segment,
                        segment.indexEntries(),
                        entry.offset,
                        entry.position,
                        entry.earlierMaxTimestampMillis));
            }
            if (Marker.aborts(batch)) {
                aborts.add(Aborts.entryFor(batch, segment));
            }
            segment = segment.after(batch, appendTimeMillis);
        }

        void write(LogFolder folder) throws IOException {
            FILE.write(folder, segment, before.indexEntries(), entries);
            Aborts.FILE.write(folder, segment, before.aborts(), aborts);
        }
    }
}
