package io.keelson.log;

import io.keelson.log.disk.DamageException;
import io.keelson.log.disk.Disk;
import io.keelson.log.disk.DiskFile;
import io.keelson.log.disk.SmallFile;
import io.keelson.log.redo.Place;
import io.keelson.replication.log.EpochHistory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The names and encodings of the files in one log's folder. It has no state, and is for disk jobs. */
final class LogFolder {
    /** The files that are named after an offset. */
    enum Kind {
        SEGMENT(".log"),
        INDEX(".index"),
        ABORTS(".aborts"),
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
    private static final String MANIFEST = "manifest";
    private static final String SCRATCH = "keys" + SmallFile.TEMPORARY_SUFFIX;
    private static final Pattern SEGMENT_FILE_NAME =
            Pattern.compile("(0[0-8][0-9]{18})(?:\\.([1-9][0-9]{0,8}))?\\.(?:log|index|aborts)");
    private static final SmallFile MANIFEST_FORMAT = new SmallFile(0x4b4d414e, 1); // "KMAN"
    private static final SmallFile EPOCHS_FORMAT = new SmallFile(0x4b455048, 1); // "KEPH"
    private static final SmallFile SNAPSHOT_FORMAT = new SmallFile(0x4b534e50, 1); // "KSNP"

    private final LogName name;
    private final Disk disk;
    private final OpenFiles files;
    private final Path dataFolder;
    private final String folderName;
    private final Path path;

    /** @param suffix ends the folder's name; empty for the log itself */
    LogFolder(LogName name, Disk disk, OpenFiles files, Path dataFolder, String suffix) {
        this.name = name;
        this.disk = disk;
        this.files = files;
        this.dataFolder = dataFolder;
        this.folderName = name.folderName() + suffix;
        this.path = dataFolder.resolve(folderName);
    }

    LogName name() {
        return name;
    }

    String folderName() {
        return folderName;
    }

    /** Where the next batch of a segment that is being appended to goes. */
    Place endOf(Segment segment) {
        return new Place(nameOf(segment.baseOffset(), Kind.SEGMENT.suffix), segment.sizeBytes());
    }

    Path path() {
        return path;
    }

    Path pathOf(Kind kind, long offset) {
        return pathOf(offset, kind.suffix);
    }

    Path pathOf(Kind kind, Segment segment) {
        return pathOf(
                segment.baseOffset(),
                segment.generation() == 0 ? kind.suffix : "." + segment.generation() + kind.suffix);
    }

    /** An empty segment for each that has a file of any kind among the names, in order of offset and generation. */
    static List<Segment> segmentsIn(List<String> names) {
        return names.stream()
                .map(SEGMENT_FILE_NAME::matcher)
                .filter(Matcher::matches)
                .map(parts -> Segment.empty(
                        Long.parseLong(parts.group(1)), parts.group(2) == null ? 0 : Integer.parseInt(parts.group(2))))
                .distinct()
                .sorted(Comparator.comparingLong(Segment::baseOffset).thenComparingInt(Segment::generation))
                .toList();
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

    OpenFiles.Pinned pin(Kind kind, Segment segment) throws IOException {
        return files.pin(pathOf(kind, segment));
    }

    OpenFiles.Pinned pinOrCreate(Kind kind, Segment segment) throws IOException {
        return files.pinOrCreate(pathOf(kind, segment));
    }

    OpenFiles.Pinned pinScratch() throws IOException {
        return files.pinOrCreate(path.resolve(SCRATCH));
    }

    /** Looks for a segment by its name, since a file that is held open stays readable after it is deleted. */
    void requireWhole(Segment segment) throws IOException {
        Path file = pathOf(Kind.SEGMENT, segment);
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

    /** Requires that no job is using the segment. */
    void delete(Segment segment) throws IOException {
        closeAndDelete(pathOf(Kind.INDEX, segment));
        closeAndDelete(pathOf(Kind.ABORTS, segment));
        closeAndDelete(pathOf(Kind.SEGMENT, segment));
    }

    void deleteScratch() throws IOException {
        closeAndDelete(path.resolve(SCRATCH));
    }

    /**
     * Deletes what a clean-up had finished with, or had yet to finish, when the node stopped. The manifest must be
     * durable.
     */
    void deleteLeftovers(Manifest manifest, List<String> names) throws IOException {
        Set<Segment> listed = manifest.segments().stream().map(Segment::emptied).collect(Collectors.toSet());
        for (Segment found : segmentsIn(names)) {
            if ((found.generation() > 0 || found.baseOffset() < manifest.floorOffset()) && !listed.contains(found)) {
                delete(found);
            }
        }
        delete(Kind.SNAPSHOT, Kind.SNAPSHOT.offsetsIn(names).headSet(manifest.floorOffset(), true));
        for (String unfinished : List.of(SCRATCH, MANIFEST + SmallFile.TEMPORARY_SUFFIX)) {
            if (names.contains(unfinished)) {
                closeAndDelete(path.resolve(unfinished));
            }
        }
    }

    /**
     * Removes the folder, at one stroke as far as recovery can tell. Requires that no other job of this log is running.
     */
    void wipe() throws IOException {
        new Disposal(disk, dataFolder).wipe(this);
    }

    /**
     * @throws DamageException if the file is wrong, or is missing though a rewritten segment shows that there was one
     */
    Manifest readManifest(List<String> names) throws IOException {
        Path file = path.resolve(MANIFEST);
        boolean hasOne = disk.exists(file) || segmentsIn(names).stream().anyMatch(found -> found.generation() > 0);
        return hasOne ? MANIFEST_FORMAT.read(disk, file, Manifest::decode) : Manifest.NONE;
    }

    boolean hasManifest() throws IOException {
        return disk.exists(path.resolve(MANIFEST));
    }

    /** For a log whose files are its caller's alone, and which may have no folder yet. */
    void writeManifest(Manifest manifest) throws IOException {
        create();
        MANIFEST_FORMAT.replace(disk, path.resolve(MANIFEST), manifest.encode());
    }

    /** False, with nothing changed, if the disk is full. */
    boolean writeManifestIfRoom(Manifest manifest) throws IOException {
        ByteBuffer body = manifest.encode();
        try {
            MANIFEST_FORMAT.prepare(disk, path.resolve(MANIFEST), body);
        } catch (IOException e) {
            if (!isNearlyFull(body.capacity())) {
                throw e;
            }
            return false;
        }
        // The names of its segments go first.
        sync();
        SmallFile.install(disk, path.resolve(MANIFEST));
        return true;
    }

    /** Says whether the file was missing or wrong. */
    boolean mendManifest(Manifest expected) throws IOException {
        try {
            if (readManifest(list().orElse(List.of())).equals(expected)) {
                return false;
            }
        } catch (DamageException e) {
            LOG.warn("{}: {}. It is written again.", name, e.getMessage());
        }
        writeManifestIfRoom(expected);
        return true;
    }

    /** Empty if the file is missing or wrong. */
    Optional<EpochHistory> readEpochs() throws IOException {
        try {
            return Optional.of(EPOCHS_FORMAT.read(disk, path.resolve(EPOCHS), EpochCodec::decode));
        } catch (DamageException e) {
            LOG.warn("{}: {}. Only the snapshots can stand in for it.", name, e.getMessage());
            return Optional.empty();
        }
    }

    void writeEpochs(EpochHistory epochs) throws IOException {
        ByteBuffer body = ByteBuffer.allocate(EpochCodec.sizeOf(epochs));
        EpochCodec.encode(epochs, body);
        EPOCHS_FORMAT.replace(disk, path.resolve(EPOCHS), body.flip());
    }

    /** Empty if the file is missing or wrong. */
    Optional<Snapshot> readSnapshot(long endOffset) throws IOException {
        Path file = pathOf(Kind.SNAPSHOT, endOffset);
        try {
            Snapshot snapshot = SNAPSHOT_FORMAT.read(disk, file, Snapshot::decode);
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
        ByteBuffer body = snapshot.encode();
        try {
            SNAPSHOT_FORMAT.replace(disk, pathOf(Kind.SNAPSHOT, snapshot.endOffset()), body);
            return true;
        } catch (IOException e) {
            if (!isNearlyFull(body.capacity())) {
                throw e;
            }
            LOG.warn("{}: no room for a snapshot, so the next start may take longer: {}", name, e.toString());
            delete(Kind.UNFINISHED_SNAPSHOT, List.of(snapshot.endOffset()));
            return false;
        }
    }

    private Path pathOf(long offset, String suffix) {
        return path.resolve(nameOf(offset, suffix));
    }

    private static String nameOf(long offset, String suffix) {
        String digits = Long.toString(offset);
        return "0".repeat(OFFSET_DIGITS - digits.length()) + digits + suffix;
    }

    private void closeAndDelete(Path file) throws IOException {
        files.close(file);
        disk.delete(file);
    }

    private boolean isNearlyFull(long neededBytes) throws IOException {
        // Java tells a full disk from a failing one only in words that depend on the locale.
        return disk.freeBytes(dataFolder) <= neededBytes + NEARLY_FULL_BYTES;
    }
}
