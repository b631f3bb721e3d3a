package io.keelson.log;

import io.keelson.log.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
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

    void discardCopies(LogFolder folder) throws IOException {
        disk.deleteTree(pathOf(folder, LATEST_COPY));
        disk.deleteTree(pathOf(folder, FIRST_COPY));
        disk.syncFolder(dataFolder);
    }

    /** The step that decides a deletion. */
    void condemn(LogFolder folder) throws IOException {
        moveTo(folder, pathOf(folder, DELETED));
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
