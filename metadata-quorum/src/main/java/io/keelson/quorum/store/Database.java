package io.keelson.quorum.store;

import com.google.protobuf.InvalidProtocolBufferException;
import io.keelson.proto.peer.v1.RaftEntry;
import io.keelson.proto.peer.v1.RaftHardState;
import io.keelson.proto.peer.v1.RaftSnapshot;
import io.keelson.quorum.raft.Snapshots;
import io.keelson.quorum.raft.StoreWrite;
import io.keelson.quorum.raft.StoredState;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.CompressionType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WALRecoveryMode;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** The keys and values of a Raft store in RocksDB, which is tuned to be small: it is read once, at start. */
final class Database implements AutoCloseable {
    private static final byte ENTRY_PREFIX = 'e';
    private static final byte[] HARD_STATE_KEY = {'h'};
    private static final byte[] SNAPSHOT_KEY = {'s'};
    private static final byte[] WRITE_COUNT_KEY = {'w'};
    private static final long WRITE_BUFFER_BYTES = 4 << 20;

    /** What a database holds, and how many writes brought it there. */
    record Contents(StoredState state, long writeCount) {
        static final Contents BLANK = new Contents(StoredState.BLANK, 0);

        Mark mark() {
            return Mark.of(writeCount, state.hardState(), state.lastIndex());
        }
    }

    private final Options options;
    private final RocksDB rocks;
    private final WriteOptions synced = new WriteOptions().setSync(true);
    private long lastIndex;

    private Database(Options options, RocksDB rocks, long lastIndex) {
        this.options = options;
        this.rocks = rocks;
        this.lastIndex = lastIndex;
    }

    /** Reads and verifies everything, changing no file. */
    static Contents read(Path folder) throws DamagedStoreException {
        try (Options options = options();
                RocksDB rocks = RocksDB.openReadOnly(options, folder.toString())) {
            return read(rocks);
        } catch (RocksDBException | InvalidProtocolBufferException cause) {
            throw new DamagedStoreException("its database cannot be read", cause);
        }
    }

    /** Opens for writing a database whose log ends at the index, or creates one. What it recovers, it syncs. */
    static Database open(Path folder, long lastIndex) throws IOException {
        Options options = options().setCreateIfMissing(true);
        try {
            return new Database(options, RocksDB.open(options, folder.toString()), lastIndex);
        } catch (RocksDBException cause) {
            options.close();
            throw new IOException(cause.getMessage(), cause);
        }
    }

    void write(StoreWrite write, long writeCount) throws IOException {
        try (WriteBatch batch = new WriteBatch()) {
            batch.put(
                    WRITE_COUNT_KEY,
                    ByteBuffer.allocate(Long.BYTES).putLong(writeCount).array());
            batch.put(HARD_STATE_KEY, write.hardState().toByteArray());
            if (write.snapshot().isPresent()) {
                RaftSnapshot snapshot = write.snapshot().get();
                batch.put(SNAPSHOT_KEY, snapshot.toByteArray());
                batch.deleteRange(entryKey(0), entryKey(snapshot.getHeader().getIndex() + 1));
            }
            if (write.lastIndex() < lastIndex) {
                batch.deleteRange(entryKey(write.lastIndex() + 1), entryKey(lastIndex + 1));
            }
            for (RaftEntry entry : write.entries()) {
                batch.put(entryKey(entry.getIndex()), entry.toByteArray());
            }
            rocks.write(synced, batch);
            lastIndex = write.lastIndex();
        } catch (RocksDBException cause) {
            throw new IOException(cause.getMessage(), cause);
        }
    }

    @Override
    public void close() {
        rocks.close();
        synced.close();
        options.close();
    }

    private static Contents read(RocksDB rocks)
            throws RocksDBException, InvalidProtocolBufferException, DamagedStoreException {
        byte[] writeCount = rocks.get(WRITE_COUNT_KEY);
        byte[] hardState = rocks.get(HARD_STATE_KEY);
        if (writeCount == null || writeCount.length != Long.BYTES || hardState == null) {
            return Contents.BLANK;
        }
        byte[] snapshotBytes = rocks.get(SNAPSHOT_KEY);
        Optional<RaftSnapshot> snapshot =
                snapshotBytes == null ? Optional.empty() : Optional.of(RaftSnapshot.parseFrom(snapshotBytes));
        if (!snapshot.map(Snapshots::isIntact).orElse(true)) {
            throw new DamagedStoreException("its snapshot fails its checksum");
        }
        StoredState state = new StoredState(RaftHardState.parseFrom(hardState), snapshot, readEntries(rocks));
        long expected = state.snapshotIndex() + 1;
        for (RaftEntry entry : state.entries()) {
            if (entry.getIndex() != expected) {
                throw new DamagedStoreException("its log has a gap at index " + expected);
            }
            expected++;
        }
        if (state.hardState().getCommitIndex() > state.lastIndex()) {
            throw new DamagedStoreException("its log has a gap at index " + expected);
        }
        return new Contents(state, ByteBuffer.wrap(writeCount).getLong());
    }

    private static List<RaftEntry> readEntries(RocksDB rocks) throws RocksDBException, InvalidProtocolBufferException {
        List<RaftEntry> entries = new ArrayList<>();
        try (RocksIterator cursor = rocks.newIterator()) {
            for (cursor.seek(entryKey(0)); cursor.isValid() && cursor.key()[0] == ENTRY_PREFIX; cursor.next()) {
                entries.add(RaftEntry.parseFrom(cursor.value()));
            }
            cursor.status();
        }
        return entries;
    }

    private static byte[] entryKey(long index) {
        return ByteBuffer.allocate(1 + Long.BYTES)
                .put(ENTRY_PREFIX)
                .putLong(index)
                .array();
    }

    private static Options options() {
        return new Options()
                // A torn last write is normal after a power cut. The guard file tells it from a lost one.
                .setWalRecoveryMode(WALRecoveryMode.PointInTimeRecovery)
                .setWriteBufferSize(WRITE_BUFFER_BYTES)
                .setMaxBytesForLevelBase(4 * WRITE_BUFFER_BYTES)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setTableFormatConfig(new BlockBasedTableConfig().setNoBlockCache(true))
                .setAllowFAllocate(false)
                .setMaxFileOpeningThreads(1)
                .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
                .setKeepLogFileNum(2)
                .setMaxLogFileSize(1 << 20)
                .setStatsDumpPeriodSec(0)
                .setStatsPersistPeriodSec(0);
    }
}
