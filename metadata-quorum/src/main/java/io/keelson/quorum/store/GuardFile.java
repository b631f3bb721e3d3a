package io.keelson.quorum.store;

import io.keelson.model.CannotRunException;
import io.keelson.model.UserText;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * The mark of the last confirmed write, kept outside RocksDB, which does not notice when it loses the end of its log.
 * Two slots in different pages take turns, so a torn write leaves the mark before it.
 */
final class GuardFile implements Closeable {
    static final int FORMAT_VERSION = 1;
    static final int SLOT_BYTES = 512;
    static final int SLOT_SPACING_BYTES = 4096;

    private static final int MAGIC = 0x4b524654;
    private static final int CHECKSUM_POSITION = SLOT_BYTES - Integer.BYTES;
    private static final int FILE_BYTES = 2 * SLOT_SPACING_BYTES;

    private final FileChannel channel;

    GuardFile(Path file) throws IOException {
        channel = FileChannel.open(file, StandardOpenOption.WRITE);
    }

    /** Writes the guard of a blank store, at its full length, so that later syncs have no size to update. */
    static void create(Path file) throws IOException {
        Files.write(
                file,
                Arrays.copyOf(encode(Mark.BLANK).array(), FILE_BYTES),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE,
                StandardOpenOption.SYNC);
    }

    /** The later of the marks that are intact. */
    static Mark read(Path file) throws DamagedStoreException {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(FILE_BYTES);
        } catch (IOException cause) {
            throw new DamagedStoreException("its guard file cannot be read", cause);
        }
        List<Mark> marks = new ArrayList<>();
        for (int position = 0; position + SLOT_BYTES <= bytes.length; position += SLOT_SPACING_BYTES) {
            decode(ByteBuffer.wrap(bytes, position, SLOT_BYTES).slice(), file).ifPresent(marks::add);
        }
        return marks.stream()
                .max(Comparator.comparingLong(Mark::writeCount))
                .orElseThrow(() -> new DamagedStoreException("its guard file fails its checksum"));
    }

    void write(Mark mark) throws IOException {
        ByteBuffer slot = encode(mark);
        long start = (mark.writeCount() % 2) * SLOT_SPACING_BYTES;
        while (slot.hasRemaining()) {
            channel.write(slot, start + slot.position());
        }
        channel.force(false);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private static ByteBuffer encode(Mark mark) {
        ByteBuffer slot = ByteBuffer.allocate(SLOT_BYTES)
                .putInt(MAGIC)
                .putInt(FORMAT_VERSION)
                .putLong(mark.writeCount())
                .putLong(mark.storeId())
                .putLong(mark.term())
                .putInt(mark.voteNodeId())
                .putLong(mark.voteStoreId())
                .putLong(mark.lastIndex());
        return slot.putInt(CHECKSUM_POSITION, checksum(slot)).clear();
    }

    private static Optional<Mark> decode(ByteBuffer slot, Path file) {
        if (slot.getInt(CHECKSUM_POSITION) != checksum(slot) || slot.getInt() != MAGIC) {
            return Optional.empty();
        }
        int version = slot.getInt();
        if (version > FORMAT_VERSION) {
            throw new CannotRunException("Cannot start: " + UserText.quote(file.toString()) + " has format version "
                    + version + ", and this Keelson reads up to " + FORMAT_VERSION
                    + ". Nothing on disk was changed. Run the newer Keelson that wrote it.");
        }
        return Optional.of(new Mark(
                slot.getLong(), slot.getLong(), slot.getLong(), slot.getInt(), slot.getLong(), slot.getLong()));
    }

    private static int checksum(ByteBuffer slot) {
        CRC32C crc = new CRC32C();
        crc.update(slot.slice(0, CHECKSUM_POSITION));
        return (int) crc.getValue();
    }
}
