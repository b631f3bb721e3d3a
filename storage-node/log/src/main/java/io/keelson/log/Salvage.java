package io.keelson.log;

import com.codahale.metrics.Counter;
import io.keelson.log.disk.Disk;
import io.keelson.log.redo.RedoneDisk;
import io.keelson.model.CannotRunException;
import io.keelson.model.UserText;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Rebuilds a damaged log from what is readable, while its node is stopped. It holds the data folder's lock, and every
 * method blocks. Of the log and the copies that were set aside, it reads the one with the most records left.
 *
 * <p>It only adds a folder beside the log's, with one rename, so a crash leaves a whole salvage or none. The node puts
 * that folder in the log's place once the controller has stopped relying on this replica. A log with losses can
 * therefore never win a clean election against an intact one.
 */
public final class Salvage implements AutoCloseable {
    private static final int MAX_OPEN_FILES = 8;

    /** Offsets whose records are lost. */
    public record Range(long offset, long endOffset) {}

    /**
     * What a log's files hold.
     *
     * @param folder the one that was read
     * @param isDamaged whether anything that was synced is missing or wrong. That need not cost a record.
     * @param recordCount the records that are readable
     * @param sizeBytes the size of the rebuilt segments
     */
    public record Outcome(Path folder, boolean isDamaged, long recordCount, long sizeBytes, List<Range> lost) {
        public Outcome {
            lost = List.copyOf(lost);
        }
    }

    private record Source(String suffix, Undecided undecided, Outcome outcome) {}

    private final Disk disk;
    private final Path dataFolder;
    private final Closeable lock;
    private final OpenFiles files;

    /** @throws CannotRunException unless the folder is this node's, and the node is stopped */
    public Salvage(Disk disk, Path dataFolder, int nodeId) throws IOException {

        this.dataFolder = dataFolder.toAbsolutePath().normalize();
        this.lock = DataFolder.lockStopped(disk, this.dataFolder, nodeId);
        try {
            this.disk = new RedoneDisk(disk, this.dataFolder);
        } catch (IOException unreadable) {
            lock.close();
            throw unreadable;
        }
        this.files = new OpenFiles(this.disk, MAX_OPEN_FILES, new Counter());
    }

    /**
     * Finds out what a salvage would keep and lose. It writes nothing.
     *
     * @throws CannotRunException if the folder has no such log, or a salvage of it is waiting for the node to start
     */
    public Outcome examine(String topic, int partition) throws IOException {
        return fullestOf(find(topic, partition)).outcome();
    }

    /**
     * Does the same, and then writes the new log if the old one is damaged.
     *
     * @throws CannotRunException also if the disk has no room for it
     */
    public Outcome rebuild(String topic, int partition, long wallClockMillis) throws IOException {
        LogName name = find(topic, partition);
        Source source = fullestOf(name);
        Outcome expected = source.outcome();
        if (!expected.isDamaged()) {
            return expected;
        }
        LogFolder draft = folderOf(name, Disposal.UNFINISHED_SALVAGE);
        disk.deleteTree(draft.path());
        long freeBytes = disk.freeBytes(dataFolder);
        if (freeBytes < expected.sizeBytes()) {
            throw new CannotRunException(
                    ("The salvaged log of %s needs %d bytes beside the original, and %d are free. Make room,"
                                    + " and try again.")
                            .formatted(name, expected.sizeBytes(), freeBytes));
        }
        Wreck wreck = wreckOf(name, source.suffix());
        Rebuild rebuild = new Rebuild(draft, wreck.origin(), wallClockMillis);
        Outcome outcome = wreck.sift(source.undecided(), rebuild);
        rebuild.finish();
        draft.closeFiles();
        disk.rename(draft.path(), folderOf(name, Disposal.SALVAGED).path());
        disk.syncFolder(dataFolder);
        return outcome;
    }

    @Override
    public void close() throws IOException {
        files.closeUnder(dataFolder);
        lock.close();
    }

    private LogName find(String topic, int partition) throws IOException {
        List<String> names = disk.list(dataFolder);
        Predicate<LogName> isWanted = name -> name.isOf(topic, partition);
        for (LogName name : Inventory.endingIn(names, Disposal.SALVAGED)) {
            if (isWanted.test(name)) {
                throw new CannotRunException("%s has been salvaged already. Start the node, or delete %s to undo that."
                        .formatted(
                                name,
                                UserText.escape(
                                        folderOf(name, Disposal.SALVAGED).path().toString())));
            }
        }
        List<LogName> found = Stream.of("", Disposal.FIRST_COPY, Disposal.LATEST_COPY)
                .flatMap(suffix -> Inventory.endingIn(names, suffix).stream())
                .filter(isWanted)
                .distinct()
                .toList();
        if (found.isEmpty()) {
            found = checkpoint().keySet().stream().filter(isWanted).toList();
        }
        if (found.isEmpty()) {
            throw new CannotRunException(
                    "%s holds no log of partition %d of topic %s. `keelson topic describe` names the nodes that do."
                            .formatted(UserText.quote(dataFolder.toString()), partition, UserText.quote(topic)));
        }
        if (found.size() > 1) {
            throw new CannotRunException(
                    ("Several topics of that name have left a log here: %s. Keep the one whose id `keelson"
                                    + " topic describe` shows, and move the others away.")
                            .formatted(found.stream().map(LogName::folderName).toList()));
        }
        return found.get(0);
    }

    /** A replica that was copying afresh when its leader failed has most of its records in what it set aside. */
    private Source fullestOf(LogName name) throws IOException {
        Source fullest = sourceOf(name, "");
        for (String suffix : List.of(Disposal.LATEST_COPY, Disposal.FIRST_COPY)) {
            Source copy = sourceOf(name, suffix);
            if (copy.outcome().recordCount() > fullest.outcome().recordCount()) {
                fullest = copy;
            }
        }
        return fullest;
    }

    /** A transaction proves to be undecided only after its records have gone by, and then it takes a second reading. */
    private Source sourceOf(LogName name, String suffix) throws IOException {
        Wreck wreck = wreckOf(name, suffix);
        Undecided.Search search = new Undecided.Search(wreck.unabortedEndOffset());
        Outcome outcome = wreck.sift(Undecided.NONE, search);
        Undecided undecided = search.result();
        if (!undecided.equals(Undecided.NONE)) {
            outcome = wreckOf(name, suffix).sift(undecided, (batch, startsSegment) -> {});
        }
        return new Source(suffix, undecided, outcome);
    }

    private Wreck wreckOf(LogName name, String suffix) throws IOException {
        return new Wreck(
                folderOf(name, suffix),
                suffix.isEmpty() ? Optional.of(checkpoint().getOrDefault(name, Marks.NONE)) : Optional.empty());
    }

    private Map<LogName, Marks> checkpoint() throws IOException {
        return new CheckpointFile(disk, dataFolder).readIfIntact();
    }

    private LogFolder folderOf(LogName name, String suffix) {
        return new LogFolder(name, disk, files, dataFolder, suffix);
    }
}
