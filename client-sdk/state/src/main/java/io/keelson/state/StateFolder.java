package io.keelson.state;

import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import io.keelson.model.UserText;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The locked folder of one processor or table, with a folder for each of its databases. One comes and goes by a rename,
 * so that a crash leaves it whole or absent.
 */
final class StateFolder implements AutoCloseable {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,199}");

    /** Closing a second channel of a file would release this process's lock on it. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path root;
    private final Path scratch;
    private final FileChannel lock;
    private final RocksSettings settings;

    private StateFolder(Path root, FileChannel lock) throws IOException {
        this.root = root;
        this.scratch = root.resolve(".scratch");
        this.lock = lock;
        this.settings = RocksSettings.load(root.resolve(".native"));
    }

    /** @throws KeelsonException unless it is fit both for a folder and for part of a topic's name */
    static String requireName(String what, String name) {
        if (!NAME.matcher(name).matches()) {
            throw new KeelsonException(
                    Reason.INVALID_SETTING,
                    ("%s cannot be %s. Use up to 200 ASCII letters, digits, '.', '_' and '-', and begin"
                                    + " with a letter or a digit.")
                            .formatted(what, UserText.quote(name)));
        }
        return name;
    }

    static StateFolder lock(Path folder) {
        try {
            Path root = Files.createDirectories(folder).toRealPath();
            if (!HELD.add(root)) {
                throw inUse(root);
            }
            try {
                return lockHeld(root);
            } catch (IOException | RuntimeException failure) {
                HELD.remove(root);
                throw failure;
            }
        } catch (IOException cause) {
            throw unusable(folder, cause);
        }
    }

    static KeelsonException unusable(Path folder, Exception cause) {
        return new KeelsonException(
                Reason.LOCAL_FILES,
                "Cannot keep state in %s: %s. Check that folder's permissions and free space, or choose another."
                        .formatted(UserText.quote(folder.toString()), UserText.escape(cause.toString())),
                cause);
    }

    /** The names of the databases. */
    List<String> names() {
        try (Stream<Path> all = Files.list(root)) {
            return all.map(path -> path.getFileName().toString())
                    .filter(name -> !name.startsWith("."))
                    .sorted()
                    .toList();
        } catch (IOException cause) {
            throw unusable(root, cause);
        }
    }

    /** Creates the database if there is none. */
    Storage open(String name) {
        Path folder = root.resolve(name);
        try {
            if (!Files.exists(folder)) {
                deleteScratch();
                RocksStorage.create(scratch, settings);
                Files.move(scratch, folder, StandardCopyOption.ATOMIC_MOVE);
            }
        } catch (IOException cause) {
            throw unusable(root, cause);
        }
        return RocksStorage.open(folder, settings);
    }

    /** Deletes a database that is closed. */
    void delete(String name) {
        try {
            deleteScratch();
            if (Files.exists(root.resolve(name))) {
                Files.move(root.resolve(name), scratch, StandardCopyOption.ATOMIC_MOVE);
                deleteScratch();
            }
        } catch (IOException cause) {
            throw unusable(root, cause);
        }
    }

    /** Close its databases first. */
    @Override
    public void close() {
        settings.close();
        try {
            lock.close();
        } catch (IOException cause) {
            throw unusable(root, cause);
        } finally {
            HELD.remove(root);
        }
    }

    private static StateFolder lockHeld(Path root) throws IOException {
        FileChannel lock = FileChannel.open(root.resolve(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            if (lock.tryLock() == null) {
                throw inUse(root);
            }
            return new StateFolder(root, lock);
        } catch (IOException | RuntimeException failure) {
            lock.close();
            throw failure;
        }
    }

    private static KeelsonException inUse(Path root) {
        return new KeelsonException(
                Reason.LOCAL_FILES,
                "Another instance keeps its state in %s. Give each its own folder."
                        .formatted(UserText.quote(root.toString())));
    }

    private void deleteScratch() throws IOException {
        if (Files.exists(scratch)) {
            try (Stream<Path> all = Files.walk(scratch)) {
                for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        }
    }
}
