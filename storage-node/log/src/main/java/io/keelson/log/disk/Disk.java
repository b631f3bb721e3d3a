package io.keelson.log.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A file system. Every method blocks, so no loop calls one. Any thread may, as long as nothing interrupts it.
 *
 * <p>A file's bytes survive a power cut once the file is forced. Its name, or the lack of one, survives once the folder
 * that holds the name is synced.
 */
public interface Disk {
    /**
     * Opens a file to read and write.
     *
     * @throws NoSuchFileException if there is none
     */
    DiskFile open(Path file) throws IOException;

    /** Opens a file to read and write, and creates it empty if there is none. */
    DiskFile openOrCreate(Path file) throws IOException;

    boolean exists(Path path) throws IOException;

    boolean isFolder(Path path) throws IOException;

    /** Atomically gives a file or folder another name in the same folder. It replaces any file of that name. */
    void rename(Path from, Path to) throws IOException;

    /** Deletes a file or an empty folder, if it exists. */
    void delete(Path path) throws IOException;

    /** The names in a folder, sorted. */
    List<String> list(Path folder) throws IOException;

    /** Creates a folder, unless it exists. Its parent must exist. */
    void createFolder(Path folder) throws IOException;

    /** Makes every creation, renaming and deletion in the folder durable. */
    void syncFolder(Path folder) throws IOException;

    /**
     * Locks a file, which it creates if need be, until the result is closed or the process ends.
     *
     * @return empty if another holds the lock
     */
    Optional<Closeable> tryLock(Path file) throws IOException;

    /** How much more can be written on the volume that holds the folder. */
    long freeBytes(Path folder) throws IOException;

    /** Deletes a folder with all that it holds, if it exists. A crash may leave any part of it. */
    default void deleteTree(Path path) throws IOException {
        if (isFolder(path)) {
            for (String name : list(path)) {
                deleteTree(path.resolve(name));
            }
        }
        delete(path);
    }
}
