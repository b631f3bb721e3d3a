package io.keelson.quorum.store;

import io.keelson.model.CannotRunException;
import io.keelson.model.UserText;
import java.io.IOException;
import java.nio.file.Path;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.RocksDB;

/**
 * Loads RocksDB's native code. Left to itself, RocksDB unpacks it under a new name in the temporary folder at every
 * start, and a killed process leaves that copy behind.
 */
final class NativeLibrary {
    private static boolean isLoaded;

    private NativeLibrary() {}

    static synchronized void load(Path folder) {
        if (isLoaded) {
            return;
        }
        try {
            Folders.create(folder);
            // This tries java.library.path first. Given a folder, it unpacks under a fixed name, replacing any old
            // copy.
            NativeLibraryLoader.getInstance()
                    .loadLibrary(folder.toAbsolutePath().toString());
            RocksDB.loadLibrary();
            isLoaded = true;
        } catch (IOException | RuntimeException | UnsatisfiedLinkError cause) {
            throw new CannotRunException(
                    "Cannot load RocksDB's native library from " + UserText.quote(folder.toString()) + ": "
                            + cause.getMessage()
                            + ". Make that folder writable, on a file system that allows execution, or put the library"
                            + " on java.library.path.",
                    cause);
        }
    }
}
