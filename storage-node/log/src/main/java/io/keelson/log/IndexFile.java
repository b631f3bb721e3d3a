package io.keelson.log;

import io.keelson.log.disk.DamageException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;

/**
 * A file beside a segment, of numbered entries that are each a few longs. It is searched where it lies, so it takes no
 * heap. It is only a cache: each entry has its own checksum, and the batches alone decide what the entries are. For
 * disk jobs.
 */
record IndexFile(LogFolder.Kind kind, int fields) {
    /** Goes into every checksum, so that entries of another version are rebuilt. */
    private static final int VERSION = 1;

    ByteBuffer encode(Segment segment, int slot, long... values) {
        ByteBuffer entry = ByteBuffer.allocate(entryBytes());
        LongStream.of(values).forEach(entry::putLong);
        return entry.putInt(checksumOf(entry, segment, slot)).flip();
    }

    /** @throws DamageException if the entry is missing or wrong */
    ByteBuffer read(OpenFiles.Pinned file, Segment segment, int slot) throws IOException {
        ByteBuffer entry = ByteBuffer.allocate(entryBytes());
        file.file().read((long) slot * entryBytes(), entry);
        if (entry.hasRemaining() || entry.getInt(fields * Long.BYTES) != checksumOf(entry, segment, slot)) {
            throw new DamageException(file.path(), "has no valid entry number " + slot);
        }
        return entry.flip();
    }

    /** How many of the first entries pass the test, which is true of them up to some point and false of the rest. */
    int countWhile(OpenFiles.Pinned file, Segment segment, int entries, Predicate<ByteBuffer> test) throws IOException {
        int low = 0;
        int high = entries;
        while (low < high) {
            int slot = (low + high) >>> 1;
            if (test.test(read(file, segment, slot))) {
                low = slot + 1;
            } else {
                high = slot;
            }
        }
        return low;
    }

    /** Touches only these slots, so a reader can rebuild the earlier ones while the writer adds more. */
    void write(LogFolder folder, Segment segment, int firstSlot, List<ByteBuffer> entries) throws IOException {
        if (!entries.isEmpty()) {
            try (OpenFiles.Pinned file = folder.pinOrCreate(kind, segment)) {
                file.file().write((long) firstSlot * entryBytes(), entries);
            }
        }
    }

    void force(LogFolder folder, Segment segment, int entries) throws IOException {
        if (entries > 0) {
            try (OpenFiles.Pinned file = folder.pinOrCreate(kind, segment)) {
                file.file().force();
            }
        }
    }

    private int entryBytes() {
        return fields * Long.BYTES + Integer.BYTES;
    }

    private int checksumOf(ByteBuffer entry, Segment segment, int slot) {
        CRC32C checksum = new CRC32C();
        checksum.update(ByteBuffer.allocate(2 * Integer.BYTES + Long.BYTES)
                .putInt(VERSION)
                .putLong(segment.baseOffset())
                .putInt(slot)
                .flip());
        checksum.update(entry.slice(0, fields * Long.BYTES));
        return (int) checksum.getValue();
    }
}
