package io.keelson.log.redo;

import io.keelson.log.disk.Disk;
import io.keelson.log.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a start finds in the redo log, once it has written that to the segments again. It forces none of them. */
public final class Playback {
    private static final Logger LOG = LoggerFactory.getLogger(Playback.class);

    final Disk disk;
    final Path dataFolder;
    final RedoFiles files;
    final Debts debts = new Debts();
    final long freeSequence;

    /** For each log, the segments that were written. */
    final Map<String, Set<Path>> written = new HashMap<>();

    /** The logs whose segments did not take their patches. */
    final Set<String> failed = new HashSet<>();

    /** Blocks. A segment that cannot be written is a fault of its log alone, and shows when that is opened. */
    public Playback(Disk disk, Path dataFolder) throws IOException {
        this.disk = disk;
        this.dataFolder = dataFolder;
        if (disk.exists(dataFolder.resolve(RedoFiles.FOLDER_NAME))) {
            // A killed process may have replaced the ledger and not synced that.
            disk.syncFolder(dataFolder.resolve(RedoFiles.FOLDER_NAME));
        }
        try {
            files = new RedoFiles(disk, dataFolder);
            freeSequence = files.forEachPatch(this::play);
        } catch (IOException cause) {
            throw new IOException(
                    ("the redo log in %s cannot be read: %s. If the node stopped cleanly,"
                                    + " delete that folder. Otherwise deleting it"
                                    + " may leave logs damaged, to be copied afresh from other nodes")
                            .formatted(dataFolder.resolve(RedoFiles.FOLDER_NAME), cause.getMessage()),
                    cause);
        }
        if (files.isDamaged()) {
            LOG.warn("The redo log's ledger is missing or wrong, so the redo log is not used. A log that lacks records"
                    + " because of that is found to be damaged.");
        }
    }

    /** False if the patch has no place: its segment is gone, or has lost what came before. */
    static boolean apply(Patch patch, Disk disk, Path dataFolder) throws IOException {
        try (DiskFile segment = disk.open(patch.pathIn(dataFolder))) {
            if (segment.sizeBytes() < patch.start().position()) {
                return false;
            }
            segment.write(
                    patch.start().position(),
                    patch.buffers().stream().map(ByteBuffer::duplicate).toList());
            return true;
        } catch (NoSuchFileException gone) {
            return false;
        }
    }

    private void play(Patch patch, long sequence) {
        boolean isOwed = true;
        try {
            isOwed = failed.contains(patch.folder()) || apply(patch, disk, dataFolder);
        } catch (IOException cause) {
            LOG.warn("Cannot redo a write to {}: {}", patch.pathIn(dataFolder), cause.toString());
            failed.add(patch.folder());
        }
        debts.add(patch, sequence, isOwed);
        written.computeIfAbsent(patch.folder(), any -> new TreeSet<>()).add(patch.pathIn(dataFolder));
    }
}
