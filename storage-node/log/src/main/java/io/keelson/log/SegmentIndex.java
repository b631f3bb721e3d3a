package io.keelson.log;

import io.keelson.batch.RecordBatch;
import io.keelson.log.disk.DamageException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.zip.CRC32C;

/**
 * A segment's sparse index of offsets and times. It is searched in its file, so it takes no heap. It is only a cache:
 * each entry has its own checksum, and the batches alone decide what the entries are. For disk jobs.
 */
final class SegmentIndex {
    /** Every batch starts less than this far after an entry, or after the start of the file. */
    static final int INTERVAL_BYTES = 32 << 10;

    private static final int FIELD_BYTES = 3 * Long.BYTES;
    private static final int ENTRY_BYTES = FIELD_BYTES + Integer.BYTES;

    /** Goes into every checksum, so that entries of another version are rebuilt. */
    private static final int VERSION = 1;

    private SegmentIndex() {}

    /** Where a batch starts, and the latest timestamp in the segment before it. */
    record Entry(long offset, long position, long earlierMaxTimestampMillis) {
        /** Points at the batch that follows. */
        static Entry after(Segment segment) {
            return new Entry(segment.endOffset(), segment.sizeBytes(), segment.maxTimestampMillis());
        }
    }

    /**
     * Finds the last entry that passes the test, or else the start of the segment.
     *
     * @param test true of the entries up to some point, and false of the rest
     * @throws DamageException if the index is missing or wrong
     */
    static Entry lastWhere(LogFolder folder, Segment segment, Predicate<Entry> test) throws IOException {
        Entry found = Entry.after(Segment.empty(segment.baseOffset()));
        if (segment.indexEntries() == 0) {
            return found;
        }
        try (OpenFiles.Pinned index = folder.pin(LogFolder.Kind.INDEX, segment)) {
            int low = 0;
            int high = segment.indexEntries();
            while (low < high) {
                int slot = (low + high) >>> 1;
                Entry entry = read(index, segment.baseOffset(), slot);
                if (test.test(entry)) {
                    found = entry;
                    low = slot + 1;
                } else {
                    high = slot;
                }
            }
        }
        return found;
    }

    static void force(LogFolder folder, Segment segment) throws IOException {
        if (segment.indexEntries() > 0) {
            try (OpenFiles.Pinned index = folder.pinOrCreate(LogFolder.Kind.INDEX, segment)) {
                index.file().force();
            }
        }
    }

    private static Entry read(OpenFiles.Pinned index, long baseOffset, int slot) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(ENTRY_BYTES);
        index.file().read((long) slot * ENTRY_BYTES, bytes);
        if (bytes.hasRemaining() || bytes.getInt(FIELD_BYTES) != checksumOf(bytes, baseOffset, slot)) {
            throw new DamageException(index.path(), "has no valid entry number " + slot);
        }
        bytes.flip();
        return new Entry(bytes.getLong(), bytes.getLong(), bytes.getLong());
    }

    private static int checksumOf(ByteBuffer entry, long baseOffset, int slot) {
        CRC32C checksum = new CRC32C();
        checksum.update(ByteBuffer.allocate(2 * Integer.BYTES + Long.BYTES)
                .putInt(VERSION)
                .putLong(baseOffset)
                .putInt(slot)
                .flip());
        checksum.update(entry.slice(0, FIELD_BYTES));
        return (int) checksum.getValue();
    }

    /** Follows a segment as batches are added to it, and writes the entries that they need. */
    static final class Extension {
        private final List<ByteBuffer> entries = new ArrayList<>();
        private final int firstSlot;
        private Segment segment;

        Extension(Segment segment) {
            this.segment = segment;
            this.firstSlot = segment.indexEntries();
        }

        Segment segment() {
            return segment;
        }

        void add(RecordBatch batch, long appendTimeMillis) {
            if (segment.indexesNextBatch()) {
                Entry entry = Entry.after(segment);
                ByteBuffer bytes = ByteBuffer.allocate(ENTRY_BYTES)
                        .putLong(entry.offset())
                        .putLong(entry.position())
                        .putLong(entry.earlierMaxTimestampMillis());
                entries.add(bytes.putInt(checksumOf(bytes, segment.baseOffset(), segment.indexEntries()))
                        .flip());
            }
            segment = segment.after(batch, appendTimeMillis);
        }

        /** Touches only its own slots, so a reader can rebuild the earlier ones while the writer adds more. */
        void write(LogFolder folder) throws IOException {
            if (!entries.isEmpty()) {
                try (OpenFiles.Pinned index = folder.pinOrCreate(LogFolder.Kind.INDEX, segment)) {
                    index.file().write((long) firstSlot * ENTRY_BYTES, entries);
                }
            }
        }
    }
}
