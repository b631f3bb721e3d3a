package io.keelson.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.client.KeelsonException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.FlushOptions;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Storage in a RocksDB of its own. A second column family has the format version and the checkpoints, which are written
 * in one batch with the changes. Nothing is synced: the topic has whatever a power cut takes.
 *
 * <p>Bulk writes skip the write-ahead log. They are flushed before the next write that is logged, or recovery would
 * find its checkpoint without them.
 */
final class RocksStorage implements Storage {
    private static final Logger LOG = LoggerFactory.getLogger(RocksStorage.class);
    private static final byte[] CHECKPOINTS = "checkpoints".getBytes(UTF_8);
    private static final byte[] FORMAT_KEY = "format".getBytes(UTF_8);
    private static final byte[] FORMAT = {1};

    private final Path folder;
    private final RocksDB rocks;
    private final List<ColumnFamilyHandle> families;
    private final Map<Integer, Checkpoint> checkpoints = new HashMap<>();
    private boolean hasUnloggedWrites;

    private RocksStorage(Path folder, RocksDB rocks, List<ColumnFamilyHandle> families) {
        this.folder = folder;
        this.rocks = rocks;
        this.families = families;
    }

    /** Makes an empty one in a folder that does not exist. */
    static void create(Path folder, RocksSettings settings) {
        try (RocksStorage storage = connect(folder, settings, true);
                WriteOptions synced = new WriteOptions().setSync(true)) {
            storage.rocks.put(storage.checkpointFamily(), synced, FORMAT_KEY, FORMAT);
        } catch (RocksDBException cause) {
            throw failure(folder, cause);
        }
    }

    static RocksStorage open(Path folder, RocksSettings settings) {
        RocksStorage storage = connect(folder, settings, false);
        try {
            storage.readCheckpoints();
            return storage;
        } catch (RuntimeException failure) {
            storage.close();
            throw failure;
        }
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        try {
            return rocks.get(key);
        } catch (RocksDBException cause) {
            throw failure(folder, cause);
        }
    }

    @Override
    public void visit(KeyRange range, Predicate<Entry> visitor) {
        byte[] before = range.before();
        // The bound keeps a search from running on through the deleted keys beyond it.
        try (Slice bound = new Slice(before == null ? new byte[0] : before);
                ReadOptions options = new ReadOptions();
                RocksIterator cursor =
                        rocks.newIterator(before == null ? options : options.setIterateUpperBound(bound))) {
            cursor.seek(range.from());
            while (cursor.isValid() && visitor.test(new Entry(cursor.key(), cursor.value()))) {
                cursor.next();
            }
            cursor.status();
        } catch (RocksDBException cause) {
            throw failure(folder, cause);
        }
    }

    @Override
    public Map<Integer, Checkpoint> checkpoints() {
        return Collections.unmodifiableMap(checkpoints);
    }

    @Override
    public void write(Collection<Entry> changes, Map<Integer, Checkpoint> reached, boolean isBulk) {
        try (WriteBatch batch = new WriteBatch();
                WriteOptions options = new WriteOptions().setDisableWAL(isBulk)) {
            for (Entry change : changes) {
                if (change.value() == null) {
                    batch.delete(change.key());
                } else {
                    batch.put(change.key(), change.value());
                }
            }
            for (Map.Entry<Integer, Checkpoint> checkpoint : reached.entrySet()) {
                byte[] key = ByteBuffer.allocate(Integer.BYTES)
                        .putInt(checkpoint.getKey())
                        .array();
                batch.put(checkpointFamily(), key, checkpoint.getValue().encode());
            }
            if (hasUnloggedWrites && !isBulk) {
                flush();
            }
            hasUnloggedWrites = isBulk;
            rocks.write(options, batch);
            checkpoints.putAll(reached);
        } catch (RocksDBException cause) {
            throw failure(folder, cause);
        }
    }

    @Override
    public void close() {
        try {
            if (hasUnloggedWrites) {
                flush();
            }
        } catch (RocksDBException cause) {
            LOG.warn(
                    "The last records will be read again. {}",
                    failure(folder, cause).getMessage());
        }
        families.forEach(ColumnFamilyHandle::close);
        rocks.close();
    }

    private static RocksStorage connect(Path folder, RocksSettings settings, boolean creates) {
        List<ColumnFamilyDescriptor> wanted = List.of(
                new ColumnFamilyDescriptor(RocksDB.DEFAULT_COLUMN_FAMILY, settings.family()),
                new ColumnFamilyDescriptor(CHECKPOINTS, settings.family()));
        List<ColumnFamilyHandle> families = new ArrayList<>();
        try {
            return new RocksStorage(
                    folder, RocksDB.open(settings.database(creates), folder.toString(), wanted, families), families);
        } catch (RocksDBException cause) {
            throw failure(folder, cause);
        }
    }

    private void readCheckpoints() {
        try (RocksIterator cursor = rocks.newIterator(checkpointFamily())) {
            if (!Arrays.equals(rocks.get(checkpointFamily(), FORMAT_KEY), FORMAT)) {
                throw new DamagedFilesException(folder, "they are not of format version " + FORMAT[0]);
            }
            for (cursor.seekToFirst(); cursor.isValid(); cursor.next()) {
                if (cursor.key().length == Integer.BYTES) {
                    checkpoints.put(ByteBuffer.wrap(cursor.key()).getInt(), Checkpoint.decode(cursor.value()));
                }
            }
            cursor.status();
        } catch (RocksDBException cause) {
            throw failure(folder, cause);
        }
    }

    private void flush() throws RocksDBException {
        try (FlushOptions options = new FlushOptions().setWaitForFlush(true).setAllowWriteStall(true)) {
            rocks.flush(options, families);
        }
    }

    private ColumnFamilyHandle checkpointFamily() {
        return families.get(1);
    }

    /** A full disk or a lack of permission is no reason to throw good files away. */
    private static KeelsonException failure(Path folder, RocksDBException cause) {
        Status status = cause.getStatus();
        String message = String.valueOf(cause.getMessage());
        boolean isDamage = status != null
                && switch (status.getCode()) {
                    case Corruption, NotFound, InvalidArgument, NotSupported -> true;
                    default -> message.contains("No such file or directory");
                };
        return isDamage ? new DamagedFilesException(folder, message) : StateFolder.unusable(folder, cause);
    }
}
