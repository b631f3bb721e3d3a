package io.keelson.log.redo;

import io.keelson.log.disk.DamageException;
import io.keelson.log.disk.Disk;
import io.keelson.log.disk.DiskFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The redo log as a folder holds it. It writes nothing, and every method blocks. */
final class RedoFiles {
    static final String FOLDER_NAME = "redo";
    static final int SLOTS = 8;

    /** Takes the patches that count, oldest first. */
    interface Visitor {
        void visit(Patch patch, long sequence) throws IOException;
    }

    /** One use of one file. */
    record Lap(int slot, long firstSequence) {}

    private final Disk disk;
    private final Path folder;
    private final List<Lap> laps = new ArrayList<>();
    private final long[] sizesBytes = new long[SLOTS];
    private final Optional<Ledger> ledger;

    RedoFiles(Disk disk, Path dataFolder) throws IOException {
        this.disk = disk;
        this.folder = dataFolder.resolve(FOLDER_NAME);
        for (int slot = 0; slot < SLOTS; slot++) {
            if (disk.exists(pathOf(folder, slot))) {
                try (DiskFile file = disk.open(pathOf(folder, slot))) {
                    sizesBytes[slot] = file.sizeBytes();
                    Optional<Frame.Found> first = Frame.read(file, 0);
                    if (first.isPresent()) {
                        laps.add(new Lap(slot, first.get().frame().sequence()));
                    }
                }
            }
        }
        laps.sort(Comparator.comparingLong(Lap::firstSequence));
        ledger = readLedger();
    }

    static Path pathOf(Path folder, int slot) {
        return folder.resolve(slot + ".redo");
    }

    /** Empty if it is missing or wrong. No patch counts then, since any might have been revoked. */
    Optional<Ledger> ledger() {
        return ledger;
    }

    /** Whether there are frames, and nothing to say which of them count. */
    boolean isDamaged() {
        return ledger.isEmpty() && !laps.isEmpty();
    }

    Set<Integer> slotsLargerThan(long sizeBytes) {
        return IntStream.range(0, SLOTS)
                .filter(slot -> sizesBytes[slot] > sizeBytes)
                .boxed()
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Those that count, oldest first. */
    List<Lap> liveLaps() {
        long firstSequence = ledger.map(Ledger::firstSequence).orElse(Long.MAX_VALUE);
        return laps.stream().filter(lap -> lap.firstSequence() >= firstSequence).toList();
    }

    /** Returns a sequence with which a new lap would count, and come after all of these. */
    long forEachPatch(Visitor visitor) throws IOException {
        long freeSequence = laps.isEmpty() ? 0 : laps.get(laps.size() - 1).firstSequence() + 1;
        for (Lap lap : liveLaps()) {
            freeSequence = Math.max(freeSequence, visit(lap, visitor));
        }
        return Math.max(freeSequence, ledger.map(Ledger::freeSequence).orElse(0L));
    }

    /** Returns the sequence after the lap's last. */
    private long visit(Lap lap, Visitor visitor) throws IOException {
        long sequence = lap.firstSequence();
        try (DiskFile file = disk.open(pathOf(folder, lap.slot()))) {
            Optional<Frame.Found> next = Frame.read(file, 0);
            long lapId = next.map(found -> found.frame().lapId()).orElse(0L);
            for (long position = 0; next.isPresent() && next.get().frame().lapId() == lapId; ) {
                Frame frame = next.get().frame();
                for (Patch patch : frame.patches()) {
                    if (ledger.orElseThrow().counts(patch.folder(), frame.sequence())) {
                        visitor.visit(patch, frame.sequence());
                    }
                }
                sequence = frame.sequence() + 1;
                position += next.get().sizeBytes();
                next = Frame.read(file, position);
            }
        }
        return sequence;
    }

    private Optional<Ledger> readLedger() throws IOException {
        try {
            return Optional.of(Ledger.read(disk, folder));
        } catch (DamageException missingOrWrong) {
            return Optional.empty();
        }
    }
}
