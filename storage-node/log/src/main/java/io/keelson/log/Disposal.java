package io.keelson.log;

import io.keelson.log.disk.Disk;
import io.keelson.log.disk.SmallFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes logs' folders out of use. A folder is first renamed, so that a crash leaves it either whole or gone. It has no
 * state, and is for disk jobs.
 */
final class Disposal {
    /** Ends the name of a folder whose deletion is decided. While it exists, the log's checkpoint entry is void. */
    static final String DELETED = ".deleted";

    /**
     * The copy that was set aside first is kept, as it is likely the most complete. Each later one replaces the last.
     */
    static final String FIRST_COPY = ".aside-1";

    static final String LATEST_COPY = ".aside-2";

    /** Ends the name of a salvaged log that has yet to take the place of its original. */
    static final String SALVAGED = ".salvaged";

    static final String UNFINISHED_SALVAGE = SALVAGED + SmallFile.TEMPORARY_SUFFIX;

    /** With a number, ends the name of a log that a salvaged one replaced. Only an operator deletes it. */
    private static final String ORIGINAL = ".original-";

    private static final Logger LOG = LoggerFactory.getLogger(Disposal.class);

    private final Disk disk;
    private final Path dataFolder;

    Disposal(Disk disk, Path dataFolder) {
        this.disk = disk;
        this.dataFolder = dataFolder;
    }

    void setAside(LogFolder folder) throws IOException {
        Path first = pathOf(folder, FIRST_COPY);
        Path copy = disk.exists(first) ? pathOf(folder, LATEST_COPY) : first;
        if (moveTo(folder, copy)) {
            LOG.warn("{}: set the log aside in {}.", folder.name(), copy);
        }
    }

    void keepOriginal(LogFolder folder) throws IOException {
        // An attempt that failed only in its last sync has already put the salvaged log in this place.
        if (!disk.exists(pathOf(folder, SALVAGED))) {
            return;
        }
        folder.closeFiles();
        // The salvage may have read any of these.
        for (Path source : List.of(folder.path(), pathOf(folder, FIRST_COPY), pathOf(folder, LATEST_COPY))) {
            if (disk.exists(source)) {
                int number = 1;
                while (disk.exists(pathOf(folder, ORIGINAL + number))) {
                    number++;
                }
                Path original = pathOf(folder, ORIGINAL + number);
                disk.rename(source, original);
                disk.syncFolder(dataFolder);
                LOG.warn("{}: the salvaged log takes over, and {} is now {}.", folder.name(), source, original);
            }
        }
    }

    void adoptSalvage(LogFolder folder) throws IOException {
        if (disk.exists(pathOf(folder, SALVAGED))) {
            disk.rename(pathOf(folder, SALVAGED), folder.path());
        }
        disk.syncFolder(dataFolder);
    }

    void discardCopies(LogFolder folder) throws IOException {
        disk.deleteTree(pathOf(folder, LATEST_COPY));
        disk.deleteTree(pathOf(folder, FIRST_COPY));
        disk.syncFolder(dataFolder);
    }

    /** The step that decides a deletion. */
    void condemn(LogFolder folder) throws IOException {
        disk.deleteTree(pathOf(folder, UNFINISHED_SALVAGE));
        disk.deleteTree(pathOf(folder, SALVAGED));
        moveTo(folder, pathOf(folder, DELETED));
    }

    /** For a log that goes on under the same name, and whose checkpoint entry claims nothing. */
    void wipe(LogFolder folder) throws IOException {
        moveTo(folder, pathOf(folder, DELETED));
        erase(folder);
    }

    /** Frees the space of a condemned folder, which stays as the record of its deletion. */
    void empty(LogFolder folder) throws IOException {
        Path condemned = pathOf(folder, DELETED);
        if (disk.isFolder(condemned)) {
            for (String name : disk.list(condemned)) {
                disk.deleteTree(condemned.resolve(name));
            }
            disk.syncFolder(condemned);
        }
    }

    /** The step that comes after the checkpoint entry is removed. */
    void erase(LogFolder folder) throws IOException {
        Path condemned = pathOf(folder, DELETED);
        if (disk.exists(condemned)) {
            disk.deleteTree(condemned);
            disk.syncFolder(dataFolder);
        }
    }

    /** False if the log has no folder. */
    private boolean moveTo(LogFolder folder, Path target) throws IOException {
        folder.closeFiles();
        if (!disk.exists(folder.path())) {
            return false;
        }
        disk.deleteTree(target);
        disk.rename(folder.path(), target);
        disk.syncFolder(dataFolder);
        return true;
    }

    private Path pathOf(LogFolder folder, String suffix) {
        return dataFolder.resolve(folder.name().folderName() + suffix);
    }
}
