package io.keelson.log;

import io.keelson.log.disk.Disk;
import io.keelson.log.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file that only holds space, and is given up when something else fills the disk. For disk jobs, one at a time. */
final class Ballast {
    private static final Logger LOG = LoggerFactory.getLogger(Ballast.class);
    private static final long MAX_BYTES = 16 << 20;
    private static final int SHARES_IN_RESERVE = 16;
    private static final int PIECE_BYTES = 256 << 10;

    private final Disk disk;
    private final Path dataFolder;
    private final Path path;
    private long sizeBytes;

    Ballast(Disk disk, Path dataFolder) throws IOException {
        this.disk = disk;
        this.dataFolder = dataFolder;
        this.path = dataFolder.resolve("ballast");
        if (disk.exists(path)) {
            try (DiskFile file = disk.open(path)) {
                sizeBytes = file.sizeBytes();
            }
        }
    }

    /** Gives the ballast up if less than its own size is free, and says how much is free then. */
    long dropIfNeeded() throws IOException {
        long freeBytes = disk.freeBytes(dataFolder);
        if (freeBytes >= sizeBytes) {
            return freeBytes;
        }
        LOG.warn(
                "The disk is full. Deleting {}, to make {} bytes of room for the metadata and for recovery.",
                path,
                sizeBytes);
        disk.delete(path);
        sizeBytes = 0;
        // Some file systems hand out freed blocks only once the deletion is durable.
        disk.syncFolder(dataFolder);
        return disk.freeBytes(dataFolder);
    }

    /** Takes the ballast on, as far as it is missing, if that leaves the reserve alone. Says how many bytes it took. */
    long takeOn(long reserveBytes, long freeBytes) throws IOException {
        long wantedBytes = Math.min(MAX_BYTES, reserveBytes / SHARES_IN_RESERVE);
        long missingBytes = wantedBytes - sizeBytes;
        if (missingBytes <= 0 || freeBytes - missingBytes < reserveBytes) {
            return 0;
        }
        // Zeros would take no room on a file system that compresses.
        SplittableRandom noise = new SplittableRandom(sizeBytes);
        try (DiskFile file = disk.openOrCreate(path)) {
            while (sizeBytes < wantedBytes) {
                byte[] piece = new byte[(int) Math.min(PIECE_BYTES, wantedBytes - sizeBytes)];
                noise.nextBytes(piece);
                file.write(sizeBytes, List.of(ByteBuffer.wrap(piece)));
                sizeBytes += piece.length;
            }
            file.force();
        }
        return missingBytes;
    }
}
