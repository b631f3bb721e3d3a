package io.keelson.log.redo;

import io.keelson.log.disk.Disk;
import io.keelson.log.disk.DiskFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The files of the redo log: which are in use, oldest first, and the one being written. Not for two threads. */
final class Ring {
    private final Disk disk;
    private final Path folder;
    private final long fileBytes;
    private final RandomGenerator random;
    private final Deque<RedoFiles.Lap> laps;
    private final Set<Integer> oversized;
    private @Nullable LapWriter writer;

    Ring(Playback found, long fileBytes, RandomGenerator random) {
        this.disk = found.disk;
        this.folder = found.dataFolder.resolve(RedoFiles.FOLDER_NAME);
        this.fileBytes = fileBytes;
        this.random = random;
        this.laps = new ArrayDeque<>(found.files.liveLaps());
        this.oversized = found.files.slotsLargerThan(fileBytes);
    }

    /** The writer that has room for the frame of this sequence, or null if every file is in use. */
    @Nullable
    LapWriter writerFor(long sequence, int sizeBytes) throws IOException {
        if (writer != null && writer.takes(sizeBytes)) {
            return writer;
        }
        endLap();
        if (laps.size() == RedoFiles.SLOTS) {
            return null;
        }
        // The lowest is the likeliest to have its blocks, and overwriting those syncs no metadata.
        int slot = IntStream.range(0, RedoFiles.SLOTS)
                .filter(this::isFree)
                .findFirst()
                .orElseThrow();
        DiskFile file = disk.openOrCreate(RedoFiles.pathOf(folder, slot));
        try {
            file.truncate(fileBytes);
            oversized.remove(slot);
            disk.syncFolder(folder);
            writer = new LapWriter(file, random.nextLong(), fileBytes);
        } catch (IOException cause) {
            file.close();
            throw cause;
        }
        laps.add(new RedoFiles.Lap(slot, sequence));
        return writer;
    }

    /** The next frame starts another file. */
    void endLap() throws IOException {
        LapWriter ended = writer;
        writer = null;
        if (ended != null) {
            ended.close();
        }
    }

    /** Where the oldest lap starts that is being written, or holds this frame or a later one. */
    long firstSequenceNeededFor(long sequence, long freeSequence) {
        if (writer == null && sequence >= freeSequence) {
            return freeSequence;
        }
        return laps.stream()
                .mapToLong(RedoFiles.Lap::firstSequence)
                .filter(first -> first <= sequence)
                .max()
                .orElse(Long.MIN_VALUE);
    }

    void retireBefore(long sequence) {
        laps.removeIf(lap -> lap.firstSequence() < sequence);
    }

    /** Deletes the free files that an earlier, larger setting has left. */
    void deleteOversized() throws IOException {
        for (int slot : List.copyOf(oversized)) {
            if (isFree(slot)) {
                disk.delete(RedoFiles.pathOf(folder, slot));
                oversized.remove(slot);
            }
        }
    }

    /** The frames before this one keep more than half of the files in use. With one file left, all are overdue. */
    long overdueSequence() {
        if (laps.size() >= RedoFiles.SLOTS - 1) {
            return Long.MAX_VALUE;
        }
        int excess = laps.size() - RedoFiles.SLOTS / 2;
        return excess <= 0
                ? 0
                : laps.stream().skip(excess).findFirst().orElseThrow().firstSequence();
    }

    private boolean isFree(int slot) {
        return laps.stream().noneMatch(lap -> lap.slot() == slot);
    }
}
