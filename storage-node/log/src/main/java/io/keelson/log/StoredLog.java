package io.keelson.log;

import com.codahale.metrics.Counter;
import io.keelson.batch.RecordBatch;
import io.keelson.log.disk.Disk;
import io.keelson.model.CannotRunException;
import io.keelson.model.UserText;
import io.keelson.replication.log.EpochHistory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A log's folder, read as recovery would find it. It takes no lock and writes nothing, so on a running node a clean-up
 * may take a file away from under it. Every method blocks.
 */
public final class StoredLog implements AutoCloseable {
    private static final int MAX_OPEN_FILES = 8;

    /**
     * One segment.
     *
     * @param lastAppendMillis what retention counts from. For batches that no snapshot covers yet, it is 0.
     */
    public record Part(
            Path file, long baseOffset, long endOffset, long sizeBytes, long recordCount, long lastAppendMillis) {}

    private final LogFolder folder;
    private final Survey.Findings found;

    private StoredLog(LogFolder folder, Survey.Findings found) {
        this.folder = folder;
        this.found = found;
    }

    /** The folders of the logs in a data folder, with any that its checkpoint names and that are missing. */
    public static List<Path> foldersIn(Disk disk, Path dataFolder) throws IOException {
        List<String> entries = disk.list(dataFolder);
        Set<LogName> names = new LinkedHashSet<>(
                new CheckpointFile(disk, dataFolder).readIfIntact().keySet());
        names.removeAll(Inventory.endingIn(entries, Disposal.DELETED));
        names.addAll(Inventory.endingIn(entries, ""));
        return names.stream()
                .sorted(Comparator.comparing(LogName::topic).thenComparing(LogName::partition))
                .map(name -> dataFolder.resolve(name.folderName()))
                .toList();
    }

    /**
     * Reads the manifest, the snapshots, and the batches that no snapshot covers.
     *
     * @throws CannotRunException if the folder is not named as a log's is
     * @throws DamageException if something that was synced is missing or wrong
     */
    public static StoredLog open(Disk disk, Path logFolder) throws IOException {
        Path path = logFolder.toAbsolutePath().normalize();
        Path dataFolder = path.getParent();
        Optional<LogName> name = LogName.parse(String.valueOf(path.getFileName()));
        if (dataFolder == null || name.isEmpty()) {
            throw new CannotRunException(
                    "%s is not a log's folder. Give one named TOPIC-PARTITION-ID, inside a node's data.dir."
                            .formatted(UserText.quote(path.toString())));
        }
        LogFolder folder =
                new LogFolder(name.get(), disk, new OpenFiles(disk, MAX_OPEN_FILES, new Counter()), dataFolder, "");
        Marks recorded = new CheckpointFile(disk, dataFolder).readIfIntact().getOrDefault(name.get(), Marks.NONE);
        try {
            return new StoredLog(folder, new Survey(folder, Long.MAX_VALUE, 0).toRecover(recorded));
        } finally {
            folder.closeFiles();
        }
    }

    public LogName name() {
        return folder.name();
    }

    /** The first segment may still hold deleted records before this. */
    public long startOffset() {
        return found.manifest().startOffset();
    }

    public long endOffset() {
        return found.end().endOffset();
    }

    /** No key has two records below this offset. */
    public long compactedEndOffset() {
        return found.manifest().marks().compactedEndOffset();
    }

    public EpochHistory epochs() {
        return found.end().epochs();
    }

    public List<Part> segments() {
        return found.segments().stream()
                .map(segment -> new Part(
                        folder.pathOf(LogFolder.Kind.SEGMENT, segment),
                        segment.baseOffset(),
                        segment.endOffset(),
                        segment.sizeBytes(),
                        segment.recordCount(),
                        segment.lastAppendMillis()))
                .toList();
    }

    /**
     * Verifies each batch of one of the {@link #segments}, and hands it over.
     *
     * @throws DamageException at the first that is wrong
     */
    public void forEachBatch(int segment, Consumer<RecordBatch> visitor) throws IOException {
        new SegmentReader(folder, found.segments().get(segment), epochs()).forEachBatch(visitor);
    }

    @Override
    public void close() {
        folder.closeFiles();
    }
}
