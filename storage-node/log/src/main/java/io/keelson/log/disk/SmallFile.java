package io.keelson.log.disk;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.zip.CRC32C;

/**
 * A kind of file that is read whole and replaced whole: a magic number, a version, a body and a checksum. After a crash
 * it has either its old content or its new.
 */
public record SmallFile(int magic, int version) {
    /** Ends the name of a replacement that is still being written. */
    public static final String TEMPORARY_SUFFIX = ".tmp";

    private static final int HEADER_BYTES = 2 * Integer.BYTES;
    private static final int CHECKSUM_BYTES = Integer.BYTES;
    private static final int MAX_BYTES = 1 << 30;

    /** Durably creates or replaces the file. Only one thread at a time may do so for one path. */
    public void replace(Disk disk, Path path, ByteBuffer body) throws IOException {
        prepare(disk, path, body);
        install(disk, path);
    }

    /** The first half of a replacement. If it fails, the file is certainly as it was. */
    public void prepare(Disk disk, Path path, ByteBuffer body) throws IOException {
        ByteBuffer header =
                ByteBuffer.allocate(HEADER_BYTES).putInt(magic).putInt(version).flip();
        CRC32C checksum = new CRC32C();
        checksum.update(header.duplicate());
        checksum.update(body.duplicate());
        ByteBuffer trailer = ByteBuffer.allocate(CHECKSUM_BYTES).putInt(0, (int) checksum.getValue());

        try (DiskFile file = disk.openOrCreate(temporaryOf(path))) {
            file.truncate(0);
            file.write(0, List.of(header, body.duplicate(), trailer));
            file.force();
        }
    }

    /** The second half. */
    public static void install(Disk disk, Path path) throws IOException {
        disk.rename(temporaryOf(path), path);
        disk.syncFolder(requireNonNull(path.getParent()));
    }

    /**
     * Reads and verifies the file, and decodes its body.
     *
     * @param decoder reads all that will ever be read of the body, so that one which is too short shows here
     * @throws DamageException if it is missing or wrong
     * @throws NewerFormatException if a later release wrote it
     */
    public <T> T read(Disk disk, Path path, Function<ByteBuffer, T> decoder) throws IOException {
        ByteBuffer bytes = readWhole(disk, path);
        int checksumAt = bytes.limit() - CHECKSUM_BYTES;
        CRC32C checksum = new CRC32C();
        checksum.update(bytes.slice(0, checksumAt));
        if (bytes.getInt(checksumAt) != (int) checksum.getValue()) {
            throw new DamageException(path, "fails its checksum");
        }
        if (bytes.getInt() != magic) {
            throw new DamageException(path, "is another kind of file");
        }
        int found = bytes.getInt();
        if (found > version) {
            throw new NewerFormatException(path, found, version);
        }
        try {
            return decoder.apply(bytes.slice(HEADER_BYTES, checksumAt - HEADER_BYTES));
        } catch (BufferUnderflowException e) {
            throw new DamageException(path, "is shorter than its format needs");
        }
    }

    private static Path temporaryOf(Path path) {
        return path.resolveSibling(path.getFileName() + TEMPORARY_SUFFIX);
    }

    private static ByteBuffer readWhole(Disk disk, Path path) throws IOException {
        try (DiskFile file = disk.open(path)) {
            long sizeBytes = file.sizeBytes();
            if (sizeBytes < HEADER_BYTES + CHECKSUM_BYTES || sizeBytes > MAX_BYTES) {
                throw new DamageException(path, "has an impossible size of " + sizeBytes + " bytes");
            }
            ByteBuffer bytes = ByteBuffer.allocate((int) sizeBytes);
            file.read(0, bytes);
            return bytes.clear();
        } catch (NoSuchFileException e) {
            throw new DamageException(path, "is missing");
        }
    }
}
