package io.keelson.log;

import static io.keelson.model.Invariant.check;

import io.keelson.log.disk.DamageException;
import io.keelson.log.disk.Disk;
import io.keelson.log.disk.NewerFormatException;
import io.keelson.log.disk.SmallFile;
import io.keelson.log.redo.Playback;
import io.keelson.log.redo.RedoLog;
import io.keelson.model.CannotRunException;
import io.keelson.model.UserText;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.LongPredicate;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's folder: locked, and known to be this node's own. Any thread may use it. The methods that write block, so
 * call them before the loops start or on a disk thread, and one at a time.
 */
public final class DataFolder implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DataFolder.class);

    private static final String LOCK = "lock";
    private static final String CLEAN_STOP = "clean-stop";
    private static final String METADATA = "metadata";
    private static final SmallFile CLEAN_STOP_FORMAT = new SmallFile(0x4b535450, 1); // "KSTP"

    /** What a volume of its own, or a first start that was cut short, leaves in a folder that is still blank. */
    private static final List<String> BLANK_NAMES =
            List.of("lost+found", LOCK, Identity.FILE_NAME + SmallFile.TEMPORARY_SUFFIX);

    private final Disk disk;
    private final Path path;
    private final Closeable lock;
    private final List<String> namesAtStart;
    private final Map<LogName, Marks> checkpointAtStart;
    private final OptionalLong cleanStopEpoch;
    private final Ballast ballast;
    private final long freeBytesAtStart;
    private final Optional<Bookmark> bookmarkAtStart;
    private final Playback playback;
    private final long lapSeed;
    private volatile Identity identity;

    private DataFolder(Disk disk, Path path, Closeable lock, int nodeId, RandomGenerator random) throws IOException {
        this.disk = disk;
        this.path = path;
        this.lock = lock;
        Optional<Identity> found = requireOwnOrBlank(disk, path, nodeId);
        ballast = new Ballast(disk, path);
        freeBytesAtStart = ballast.dropIfNeeded();
        bookmarkAtStart = Bookmark.read(disk, path);
        identity = found.orElseGet(
                () -> new Identity(nodeId, new UUID(random.nextLong(), random.nextLong()), Optional.empty()));
        if (found.isEmpty()) {
            syncParents(disk, path);
            identity.write(disk, path);
        }
        Optional<Map<LogName, Marks>> checkpoint = found.isEmpty() ? Optional.empty() : readCheckpoint();
        checkpointAtStart = checkpoint.orElse(Map.of());
        cleanStopEpoch = checkpoint.isPresent() ? readCleanStop() : OptionalLong.empty();

        disk.delete(path.resolve(CLEAN_STOP));
        disk.createFolder(path.resolve(METADATA));
        // This also makes durable whatever a killed process had created or renamed here, before anything relies on it.
        disk.syncFolder(path);
        if (checkpoint.isEmpty()) {
            new CheckpointFile(disk, path).write(checkpointAtStart);
        }
        playback = new Playback(disk, path);
        lapSeed = random.nextLong();
        namesAtStart = disk.list(path);
    }

    /**
     * Locks the folder, and creates it or gives it an identity if it has none.
     *
     * @throws CannotRunException if it is locked, foreign, damaged, of a newer format, or cannot be written
     */
    public static DataFolder open(Disk disk, Path folder, int nodeId, RandomGenerator random) {
        Path path = folder.toAbsolutePath().normalize();
        try {
            createWithParents(disk, path);
            // Once before locking too, so as not to leave a lock file in a stranger's folder.
            requireOwnOrBlank(disk, path, nodeId);
            Closeable lock = disk.tryLock(path.resolve(LOCK))
                    .orElseThrow(() -> refuse(
                            path,
                            "is in use by another process",
                            "Stop that process, or give this node a data.dir of its own."));
            try {
                return new DataFolder(disk, path, lock, nodeId, random);
            } catch (IOException | CannotRunException e) {
                lock.close();
                throw e;
            }
        } catch (IOException e) {
            throw cannotWrite(path, e);
        }
    }

    /** Locks the folder of a node that is stopped, and changes nothing in it. */
    public static Closeable lockStopped(Disk disk, Path path, int nodeId) throws IOException {
        if (!disk.exists(path) || requireOwnOrBlank(disk, path, nodeId).isEmpty()) {
            throw refuse(path, "has never been used", "Check data.dir.");
        }
        return disk.tryLock(path.resolve(LOCK))
                .orElseThrow(() -> refuse(path, "is in use by another process", "Stop node " + nodeId + " first."));
    }

    public Path path() {
        return path;
    }

    /** The subfolder that is reserved for the Raft store. It exists. */
    public Path metadataPath() {
        return metadataPathIn(path);
    }

    /** The same for a folder that is not open. */
    public static Path metadataPathIn(Path folder) {
        return folder.resolve(METADATA);
    }

    /** Chosen at random when the folder was blank, so it tells a wiped disk from the one before. */
    public UUID directoryId() {
        return identity.directoryId();
    }

    /** Empty until {@link #saveClusterId}. */
    public Optional<String> clusterId() {
        return identity.clusterId();
    }

    /**
     * Durably records the cluster that the node has joined, which can never change. Blocks.
     *
     * @throws CannotRunException if the disk fails
     */
    public void saveClusterId(String clusterId) {
        check(!clusterId.isEmpty() && clusterId().orElse(clusterId).equals(clusterId), "it joins one cluster", path);
        Identity joined = new Identity(identity.nodeId(), directoryId(), Optional.of(clusterId));
        try {
            joined.write(disk, path);
        } catch (IOException e) {
            throw cannotWrite(path, e);
        }
        identity = joined;
    }

    /** The node epoch that the run before this one gave to {@link #markCleanStop}, if it got that far. */
    public OptionalLong cleanStopEpoch() {
        return cleanStopEpoch;
    }

    /**
     * Tells the next run that this one lost nothing. Call it only after {@link LogStore#close} has reported true.
     * Blocks. A failure is only logged, since a stop that counts as unclean is safe.
     */
    public void markCleanStop(long nodeEpoch) {
        try {
            CLEAN_STOP_FORMAT.replace(
                    disk,
                    path.resolve(CLEAN_STOP),
                    ByteBuffer.allocate(Long.BYTES).putLong(0, nodeEpoch));
        } catch (IOException e) {
            LOG.warn("Could not record the clean stop, so the next start may treat it as a crash: {}", e.toString());
        }
    }

    /** Releases the lock. */
    @Override
    public void close() {
        try {
            lock.close();
        } catch (IOException e) {
            LOG.warn("Could not unlock the data folder, which stays locked until this process ends: {}", e.toString());
        }
    }

    Disk disk() {
        return disk;
    }

    int nodeId() {
        return identity.nodeId();
    }

    /** Call this once. */
    RedoLog openRedoLog(long sizeBytes, LongPredicate takeSpace) {
        return new RedoLog(playback, sizeBytes, takeSpace, new SplittableRandom(lapSeed));
    }

    Ballast ballast() {
        return ballast;
    }

    long freeBytesAtStart() {
        return freeBytesAtStart;
    }

    Optional<Bookmark> bookmarkAtStart() {
        return bookmarkAtStart;
    }

    List<String> namesAtStart() {
        return namesAtStart;
    }

    Map<LogName, Marks> checkpointAtStart() {
        return checkpointAtStart;
    }

    private Optional<Map<LogName, Marks>> readCheckpoint() throws IOException {
        try {
            return Optional.of(new CheckpointFile(disk, path).read());
        } catch (DamageException e) {
            LOG.warn(
                    "{}. The last stop counts as unclean, and the loss of a log's newest records cannot be detected.",
                    e.getMessage());
            return Optional.empty();
        }
    }

    private OptionalLong readCleanStop() throws IOException {
        try {
            return OptionalLong.of(CLEAN_STOP_FORMAT.read(disk, path.resolve(CLEAN_STOP), ByteBuffer::getLong));
        } catch (DamageException e) {
            return OptionalLong.empty();
        }
    }

    private static void createWithParents(Disk disk, Path folder) throws IOException {
        Path parent = folder.getParent();
        if (parent != null && !disk.exists(folder)) {
            createWithParents(disk, parent);
            disk.createFolder(folder);
            disk.syncFolder(parent);
        }
    }

    /** Whoever created the folder, an operator or a start that was killed, may have left its name unsynced. */
    private static void syncParents(Disk disk, Path folder) {
        for (Path parent = folder.getParent(); parent != null; parent = parent.getParent()) {
            try {
                disk.syncFolder(parent);
            } catch (IOException e) {
                // A node may well have no right to read the folders above its own.
                LOG.debug("Could not sync {}: {}", parent, e.toString());
            }
        }
    }

    /** Gives the folder's identity, or empty if it is blank. Writes nothing. */
    private static Optional<Identity> requireOwnOrBlank(Disk disk, Path path, int nodeId) throws IOException {
        if (!disk.isFolder(path)) {
            throw refuse(path, "is a file", "Point data.dir at a folder.");
        }
        List<String> names = disk.list(path);
        if (!names.contains(Identity.FILE_NAME)) {
            for (String name : names) {
                if (!BLANK_NAMES.contains(name)) {
                    throw refuse(
                            path,
                            "has no identity file and is not empty: it holds " + UserText.quote(name),
                            "Point data.dir at an empty folder, or at this node's own.");
                }
            }
            return Optional.empty();
        }
        Identity identity = readIdentity(disk, path);
        if (identity.nodeId() != nodeId) {
            throw refuse(
                    path,
                    "belongs to node %d, but node.id is %d".formatted(identity.nodeId(), nodeId),
                    "Set node.id=%d, or point data.dir at an empty folder.".formatted(identity.nodeId()));
        }
        return Optional.of(identity);
    }

    private static Identity readIdentity(Disk disk, Path path) throws IOException {
        try {
            return Identity.read(disk, path);
        } catch (NewerFormatException e) {
            throw refuse(
                    path,
                    "has a newer format: " + e.getMessage(),
                    "Run the release of Keelson that wrote it, or a later one.");
        } catch (DamageException e) {
            throw refuse(
                    path,
                    "has a damaged identity: " + e.getMessage(),
                    "Restore that file from a backup of this folder, or point data.dir at an empty folder and"
                            + " the node will copy its replicas from the others.");
        }
    }

    private static CannotRunException refuse(Path path, String cause, String remedy) {
        return new CannotRunException("The data folder %s %s. Nothing on disk was changed. %s"
                .formatted(UserText.quote(path.toString()), cause, remedy));
    }

    private static CannotRunException cannotWrite(Path path, IOException cause) {
        return new CannotRunException(
                "Cannot use the data folder %s: %s. Check its permissions, its free space and its disk."
                        .formatted(UserText.quote(path.toString()), UserText.escape(cause.toString())),
                cause);
    }
}
