package io.keelson.log;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * A log's scratch file, as chains of {@link KeyTable} entries. Each block names the one before it in its chain, so
 * memory holds only a chain's newest block. Blocks have checksums, since a wrong bit here would delete a live record.
 * The file means nothing to a later pass. For disk jobs.
 */
final class Spill {
    static final int ENTRY_BYTES = KeyTable.ENTRY_LONGS * Long.BYTES;

    private static final int TRAILER_BYTES = Long.BYTES + Integer.BYTES;
    private static final long NO_BLOCK = -1;

    private final LogFolder folder;
    private final FreeSpace space;
    private long sizeBytes;
    private long forcedBytes;
    private long movedBytes;

    Spill(LogFolder folder, FreeSpace space) {
        this.folder = folder;
        this.space = space;
    }

    long movedBytes() {
        return movedBytes;
    }

    Chain newChain(int blockBytes) {
        return new Chain(Math.max(1, blockBytes / ENTRY_BYTES) * ENTRY_BYTES);
    }

    /** It covers the position too, so that a block which lands in the wrong place shows. */
    private static int checksumOf(ByteBuffer block, long position) {
        CRC32C checksum = new CRC32C();
        checksum.update(block.slice(0, block.capacity() - Integer.BYTES));
        return (int) checksum.getValue() ^ Long.hashCode(position);
    }

    /** Entries in no order. All are added before any is taken. */
    final class Chain {
        private final int entriesBytes;
        private final ByteBuffer block;
        private long lastPosition = NO_BLOCK;

        private Chain(int entriesBytes) {
            this.entriesBytes = entriesBytes;
            block = ByteBuffer.allocate(entriesBytes + TRAILER_BYTES);
        }

        void add(long[] entry) throws IOException {
            if (block.position() == entriesBytes) {
                write();
            }
            for (long word : entry) {
                block.putLong(word);
            }
        }

        /** Hands over some of the entries, or returns false if there are none left. */
        boolean takeBlock(KeyTable.Sink sink) throws IOException {
            if (block.position() == 0 && lastPosition == NO_BLOCK) {
                return false;
            }
            if (block.position() == 0) {
                read();
            }
            long[] entry = new long[KeyTable.ENTRY_LONGS];
            for (block.flip(); block.hasRemaining(); sink.accept(entry)) {
                Arrays.setAll(entry, i -> block.getLong());
            }
            block.clear();
            return true;
        }

        private void write() throws IOException {
            block.putLong(lastPosition).putInt(checksumOf(block, sizeBytes));
            space.takeToClean(block.capacity());
            try (OpenFiles.Pinned scratch = folder.pinScratch()) {
                scratch.file().write(sizeBytes, List.of(block.flip()));
                if (sizeBytes - forcedBytes >= Draft.FORCE_BYTES) {
                    scratch.file().force();
                    forcedBytes = sizeBytes;
                }
            }
            block.clear();
            lastPosition = sizeBytes;
            sizeBytes += block.capacity();
            movedBytes += block.capacity();
        }

        private void read() throws IOException {
            try (OpenFiles.Pinned scratch = folder.pinScratch()) {
                scratch.file().read(lastPosition, block);
                if (block.hasRemaining()
                        || block.getInt(block.capacity() - Integer.BYTES) != checksumOf(block, lastPosition)) {
                    throw new IOException(scratch.path() + " does not hold what was written at byte " + lastPosition);
                }
            }
            lastPosition = block.getLong(entriesBytes);
            block.position(entriesBytes);
            movedBytes += block.capacity();
        }
    }
}
