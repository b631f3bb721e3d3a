package io.keelson.quorum.store;

import static java.util.Objects.requireNonNull;

import io.keelson.model.CannotRunException;
import io.keelson.model.UserText;
import io.keelson.quorum.raft.RaftConfig;
import io.keelson.quorum.raft.RaftStore;
import io.keelson.quorum.raft.StoreWrite;
import io.keelson.quorum.raft.StoredState;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Raft's store on disk. Each write is synced to the database and then to the guard file, and only then confirmed. So a
 * crash can leave the database ahead of the guard, and only damage can leave it behind.
 *
 * <p>Any thread may call it; {@link #close} waits for a write that is under way.
 */
public final class RocksRaftStore implements RaftStore, Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(RocksRaftStore.class);
    private static final String STORE = "store";
    private static final String DATABASE = "rocksdb";
    private static final String GUARD = "guard";

    private final Database database;
    private final GuardFile guard;
    private @Nullable StoredState unloaded;
    private long writeCount;
    private boolean isClosed;

    private RocksRaftStore(Database database, GuardFile guard, Database.Contents contents) {
        this.database = database;
        this.guard = guard;
        this.unloaded = contents.state();
        this.writeCount = contents.writeCount();
    }

    /**
     * Loads RocksDB's native library: from {@code java.library.path} if it is there, or else by unpacking it inside the
     * folder. {@link #open} does this too; call it earlier, on another thread, to shorten a start. The folder must be
     * this process's alone.
     */
    public static void loadNativeLibrary(Path folder) {
        NativeLibrary.load(folder.resolve("native"));
    }

    /**
     * Opens the store in the folder, or creates it. A damaged store is set aside, and a blank one takes its place.
     *
     * @throws CannotRunException if the store has a newer format, cannot be written, or is the only voter's and is
     *     damaged or lost
     */
    public static RocksRaftStore open(Path folder, RaftConfig config) {
        Path store = folder.resolve(STORE);
        try {
            Optional<Database.Contents> found = inspect(folder, config);
            if (found.isEmpty()) {
                config.requireMayStartBlank();
                create(folder);
            }
            loadNativeLibrary(folder);
            return openForWriting(store, found.orElse(Database.Contents.BLANK));
        } catch (IOException cause) {
            throw new CannotRunException(
                    "Cannot open the metadata store " + UserText.quote(store.toString()) + ": "
                            + UserText.escape(cause.toString())
                            + ". Check that the folder is writable, that its disk has space,"
                            + " and that no other process uses it.",
                    cause);
        }
    }

    /**
     * Opens the store only if it is there and sound, and never replaces it.
     *
     * @throws CannotRunException if it is not
     */
    public static RocksRaftStore openIntact(Path folder) throws IOException {
        try {
            return openForWriting(folder.resolve(STORE), read(folder));
        } catch (DamagedStoreException damage) {
            throw new CannotRunException(
                    "The metadata store is missing or damaged: " + damage.getMessage()
                            + ". Nothing was changed. Choose another node.",
                    damage);
        }
    }

    @Override
    public synchronized StoredState load() {
        StoredState state = requireNonNull(unloaded, "a store is loaded once");
        unloaded = null;
        return state;
    }

    @Override
    public synchronized void write(StoreWrite write) throws IOException {
        if (isClosed) {
            throw new IOException("the store is closed");
        }
        writeCount++;
        database.write(write, writeCount);
        guard.write(Mark.of(writeCount, write.hardState(), write.lastIndex()));
    }

    @Override
    public synchronized void close() throws IOException {
        if (!isClosed) {
            isClosed = true;
            database.close();
            guard.close();
        }
    }

    /** The contents of a sound store; or nothing, if there is no store or it has now been set aside. */
    private static Optional<Database.Contents> inspect(Path folder, RaftConfig config) throws IOException {
        Path store = folder.resolve(STORE);
        if (Files.notExists(store)) {
            return Optional.empty();
        }
        try {
            Database.Contents contents = read(folder);
            if (contents.state().isBlank()) {
                config.requireMayStartBlank();
            }
            return Optional.of(contents);
        } catch (DamagedStoreException damage) {
            setAside(folder, config, damage);
            return Optional.empty();
        }
    }

    private static Database.Contents read(Path folder) throws IOException, DamagedStoreException {
        Mark confirmed = GuardFile.read(folder.resolve(STORE).resolve(GUARD));
        loadNativeLibrary(folder);
        Database.Contents contents = Database.read(folder.resolve(STORE).resolve(DATABASE));
        contents.mark().requireCovers(confirmed);
        return contents;
    }

    private static void setAside(Path folder, RaftConfig config, DamagedStoreException damage) throws IOException {
        Path store = folder.resolve(STORE);
        if (config.isOnlyVoter()) {
            throw new CannotRunException(
                    "Cannot start: the metadata store " + UserText.quote(store.toString()) + " is damaged: "
                            + damage.getMessage()
                            + ". Node " + config.nodeId()
                            + " is the only voter. Nothing in it was changed. " + RaftConfig.ONLY_VOTER_REMEDY,
                    damage);
        }
        int number = 1;
        while (Files.exists(folder.resolve("damaged-" + number))) {
            number++;
        }
        Path aside = folder.resolve("damaged-" + number);
        Folders.rename(store, aside);
        LOG.warn(
                "The metadata store is damaged: {}. This node will copy it afresh from the quorum. Delete"
                        + " {} once it has.",
                damage.getMessage(),
                UserText.quote(aside.toString()));
    }

    /** Builds a blank store under another name first, so that a crash cannot leave half of one. */
    private static void create(Path folder) throws IOException {
        loadNativeLibrary(folder);
        Path draft = folder.resolve(STORE + ".new");
        Folders.delete(draft);
        Folders.create(draft);
        Database.open(draft.resolve(DATABASE), 0).close();
        GuardFile.create(draft.resolve(GUARD));
        Folders.sync(draft);
        Folders.rename(draft, folder.resolve(STORE));
    }

    private static RocksRaftStore openForWriting(Path store, Database.Contents contents) throws IOException {
        Database database =
                Database.open(store.resolve(DATABASE), contents.state().lastIndex());
        RocksRaftStore opened;
        try {
            opened = new RocksRaftStore(database, new GuardFile(store.resolve(GUARD)), contents);
        } catch (IOException failure) {
            database.close();
            throw failure;
        }
        try {
            // Raft will vouch for all that it loads, including a write that a crash kept from reaching the guard.
            opened.guard.write(contents.mark());
        } catch (IOException failure) {
            opened.close();
            throw failure;
        }
        return opened;
    }
}
