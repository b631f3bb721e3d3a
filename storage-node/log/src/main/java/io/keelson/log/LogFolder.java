package io.keelson.log;

import io.keelson.log.disk.DamageException;
import io.keelson.log.disk.Disk;
import io.keelson.log.disk.DiskFile;
import io.keelson.log.disk.SmallFile;
import io.keelson.proto.peer.v1.Loss;
import io.keelson.replication.log.EpochHistory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The names and encodings of the files in one log's folder. It has no state, and is for disk jobs. */
final class LogFolder {
    /** The files that are named after an offset. */
    enum Kind {
        SEGMENT(".log"),
        INDEX(".index"),
        SNAPSHOT(".snapshot"),
        UNFINISHED_SNAPSHOT(".snapshot" + SmallFile.TEMPORARY_SUFFIX);

        private final String suffix;

        Kind(String suffix) {
            this.suffix = suffix;
        }

        /** The offsets of the files of this kind among the names. */
        NavigableSet<Long> offsetsIn(List<String> names) {
            NavigableSet<Long> offsets = new TreeSet<>();
            for (String name : names) {
                Matcher parts = OFFSET_NAME.matcher(name);
                if (parts.matches() && parts.group(2).equals(suffix)) {
                    offsets.add(Long.parseLong(parts.group(1)));
                }
            }
            return offsets;
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(LogFolder.class);

    private static final int OFFSET_DIGITS = 20;
    private static final long NEARLY_FULL_BYTES = 1 << 20;
    private static final Pattern OFFSET_NAME = Pattern.compile("(0[0-8][0-9]{18})(\\..+)");
    private static final String EPOCHS = "epochs";
    private static final String SUSPECT = "suspect";
    private static final SmallFile EPOCHS_FORMAT = new SmallFile(0x4b455048, 1); // "KEPH"
    private static final SmallFile SNAPSHOT_FORMAT = new SmallFile(0x4b534e50, 1); // "KSNP"

    private final LogName name;
    private final Disk disk;
    private final OpenFiles files;
    private final Path dataFolder;
    private final Path path;

    /** @param suffix ends the folder's name; empty for the log itself */
    LogFolder(LogName name, Disk disk, OpenFiles files, Path dataFolder, String suffix) {
        this.name = name;
        this.disk = disk;
        this.files = files;
        this.dataFolder = dataFolder;
        this.path = dataFolder.resolve(name.folderName() + suffix);
    }

    LogName name() {
        return name;
    }

    Path path() {
        return path;
    }

    Path pathOf(Kind kind, long offset) {
        String digits = Long.toString(offset);
        return path.resolve("0".repeat(OFFSET_DIGITS - digits.length()) + digits + kind.suffix);
    }

    /** The names in the folder, or empty if there is no folder. */
    Optional<List<String>> list() throws IOException {
        return disk.exists(path) ? Optional.of(disk.list(path)) : Optional.empty();
    }

    /** Makes sure that the folder exists, durably. */
    void create() throws IOException {
        disk.createFolder(path);
        disk.syncFolder(dataFolder);
    }

    void sync() throws IOException {
        disk.syncFolder(path);
    }

    OpenFiles.Pinned pin(Kind kind, long offset) throws IOException {
        return files.pin(pathOf(kind, offset));
    }

    OpenFiles.Pinned pinOrCreate(Kind kind, long offset) throws IOException {
        return files.pinOrCreate(pathOf(kind, offset));
    }

    /** Looks for a segment by its name, since a file that is held open stays readable after it is deleted. */
    void requireWhole(Segment segment) throws IOException {
        Path file = pathOf(Kind.SEGMENT, segment.baseOffset());
        try (DiskFile found = disk.open(file)) {
            segment.requireFits(file, found.sizeBytes());
        } catch (NoSuchFileException e) {
            throw new DamageException(
                    file, "is missing, with offsets %d to %d".formatted(segment.baseOffset(), segment.endOffset() - 1));
        }
    }

    /** Leaves a mark, if it can, so that a restart does not forget damage that recovery alone would not notice. */
    void markSuspect() {
        try {
            disk.openOrCreate(path.resolve(SUSPECT)).close();
            sync();
        } catch (IOException e) {
            LOG.warn("{}: could not mark the log as damaged: {}", name, e.toString());
        }
    }

    /**
     * Reads every batch if the log is marked, and removes the mark if someone has put the files right.
     *
     * @throws DamageException if not
     */
    void clearSuspicion(Survey.Findings found) throws IOException {
        if (found.names().orElse(List.of()).contains(SUSPECT)) {
            for (Segment segment : found.segments()) {
                new SegmentReader(this, segment, found.end().epochs()).verify();
            }
            disk.delete(path.resolve(SUSPECT));
        }
    }

    /** Requires that no other job of this log is running. */
    void closeFiles() {
        files.closeUnder(path);
    }

    void delete(Kind kind, Collection<Long> offsets) throws IOException {
        for (long offset : offsets) {
            disk.delete(pathOf(kind, offset));
        }
    }

    /** Empty if the file is missing or wrong. */
    Optional<EpochHistory> readEpochs() throws IOException {
        try {
            return Optional.of(decodeEpochs(EPOCHS_FORMAT.read(disk, path.resolve(EPOCHS))));
        } catch (DamageException e) {
            LOG.warn("{}: {}. It is rebuilt from the snapshots and the batches.", name, e.getMessage());
            return Optional.empty();
        }
    }

    void writeEpochs(EpochHistory epochs) throws IOException {
        ByteBuffer body = ByteBuffer.allocate(encodedBytes(epochs));
        encode(epochs, body);
        EPOCHS_FORMAT.replace(disk, path.resolve(EPOCHS), body.flip());
    }

    /** Empty if the file is missing or wrong. */
    Optional<Snapshot> readSnapshot(long endOffset) throws IOException {
        Path file = pathOf(Kind.SNAPSHOT, endOffset);
        try {
            ByteBuffer body = SNAPSHOT_FORMAT.read(disk, file);
            Snapshot snapshot = new Snapshot(Segment.decode(body), decodeEpochs(body), body.slice());
            if (snapshot.endOffset() != endOffset) {
                throw new DamageException(file, "is the snapshot of offset " + snapshot.endOffset());
            }
            return Optional.of(snapshot);
        } catch (DamageException e) {
            LOG.warn("{}: {}. Its state is rebuilt from the batches.", name, e.getMessage());
            return Optional.empty();
        }
    }

    /** False if the disk is full. That is no fault of the log, since the batches give all that a snapshot holds. */
    boolean writeSnapshotIfRoom(Snapshot snapshot) throws IOException {
        ByteBuffer body = ByteBuffer.allocate(Segment.ENCODED_BYTES
                + encodedBytes(snapshot.epochs())
                + snapshot.producers().remaining());
        snapshot.segment().encode(body);
        encode(snapshot.epochs(), body);
        body.put(snapshot.producers().duplicate());
        try {
            SNAPSHOT_FORMAT.replace(disk, pathOf(Kind.SNAPSHOT, snapshot.endOffset()), body.flip());
            return true;
        } catch (IOException e) {
            // Java tells a full disk from a failing one only in words that depend on the locale.
            if (disk.freeBytes(dataFolder) > body.capacity() + NEARLY_FULL_BYTES) {
                throw e;
            }
            LOG.warn("{}: no room for a snapshot, so the next start may take longer: {}", name, e.toString());
            delete(Kind.UNFINISHED_SNAPSHOT, List.of(snapshot.endOffset()));
            return false;
        }
    }

    private static int encodedBytes(EpochHistory epochs) {
        return 2 * Integer.BYTES
                + epochs.starts().size() * (Integer.BYTES + Long.BYTES)
                + epochs.losses().size() * (Integer.BYTES + 2 * Long.BYTES);
    }

    private static void encode(EpochHistory epochs, ByteBuffer bytes) {
        bytes.putInt(epochs.starts().size());
        epochs.starts().forEach(start -> bytes.putInt(start.epoch()).putLong(start.offset()));
        bytes.putInt(epochs.losses().size());
        epochs.losses()
                .forEach(loss ->
                        bytes.putInt(loss.getEpoch()).putLong(loss.getOffset()).putLong(loss.getEndOffset()));
    }

    private static EpochHistory decodeEpochs(ByteBuffer bytes) {
        List<EpochHistory.Start> starts = new ArrayList<>();
        for (int left = bytes.getInt(); left > 0; left--) {
            starts.add(new EpochHistory.Start(bytes.getInt(), bytes.getLong()));
        }
        List<Loss> losses = new ArrayList<>();
        for (int left = bytes.getInt(); left > 0; left--) {
            losses.add(Loss.newBuilder()
                    .setEpoch(bytes.getInt())
                    .setOffset(bytes.getLong())
                    .setEndOffset(bytes.getLong())
                    .build());
        }
        return new EpochHistory(starts, losses);
    }
}
