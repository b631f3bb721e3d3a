package io.keelson.state;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.RocksDB;
import org.rocksdb.WALRecoveryMode;

/**
 * How the databases of one folder are tuned. Their memory is outside the heap and does not grow with their size: two
 * write buffers for each, and one cache for all, which holds their indexes and filters too.
 */
final class RocksSettings implements AutoCloseable {
    private static final long WRITE_BUFFER_BYTES = 16 << 20;
    private static final long CACHE_BYTES = 64 << 20;
    private static final int FILTER_BITS_PER_KEY = 10;
    private static final int MAX_OPEN_FILES = 256;

    private final LRUCache cache = new LRUCache(CACHE_BYTES);
    private final BloomFilter filter = new BloomFilter(FILTER_BITS_PER_KEY);
    private final DBOptions opening = databaseOptions();
    private final DBOptions creating =
            databaseOptions().setCreateIfMissing(true).setCreateMissingColumnFamilies(true);
    private final ColumnFamilyOptions family = new ColumnFamilyOptions()
            .setWriteBufferSize(WRITE_BUFFER_BYTES)
            .setCompressionType(CompressionType.LZ4_COMPRESSION)
            .setTableFormatConfig(new BlockBasedTableConfig()
                    .setBlockCache(cache)
                    .setFilterPolicy(filter)
                    .setIndexType(IndexType.kTwoLevelIndexSearch)
                    .setPartitionFilters(true)
                    .setCacheIndexAndFilterBlocks(true));

    private RocksSettings() {}

    /**
     * Unpacks RocksDB's native code in this folder, unless the JVM has it. Left to itself, RocksDB unpacks it under a
     * new name in the temporary folder, and a killed process leaves that copy behind.
     */
    static RocksSettings load(Path nativeFolder) throws IOException {
        try {
            NativeLibraryLoader.getInstance()
                    .loadLibrary(Files.createDirectories(nativeFolder).toString());
            RocksDB.loadLibrary();
        } catch (RuntimeException | UnsatisfiedLinkError cause) {
            throw new IOException(
                    "RocksDB's library does not load from there, which may forbid execution: " + cause, cause);
        }
        return new RocksSettings();
    }

    DBOptions database(boolean creates) {
        return creates ? creating : opening;
    }

    ColumnFamilyOptions family() {
        return family;
    }

    @Override
    public void close() {
        family.close();
        creating.close();
        opening.close();
        filter.close();
        cache.close();
    }

    private static DBOptions databaseOptions() {
        return new DBOptions()
                // The checkpoints reach a table file together with the keys, or not at all.
                .setAtomicFlush(true)
                .setWalRecoveryMode(WALRecoveryMode.PointInTimeRecovery)
                .setMaxTotalWalSize(4 * WRITE_BUFFER_BYTES)
                .setMaxOpenFiles(MAX_OPEN_FILES)
                .setAllowFAllocate(false)
                .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
                .setKeepLogFileNum(2)
                .setMaxLogFileSize(1 << 20)
                .setStatsDumpPeriodSec(0)
                .setStatsPersistPeriodSec(0);
    }
}
