package io.keelson.log.redo;

import io.keelson.log.disk.Disk;
import io.keelson.log.disk.DiskFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The patches of some logs, written to their segments once more while the node runs. Belongs to one disk job. */
final class Replay {
    private final Disk disk;
    private final Map<String, Set<Path>> segments = new HashMap<>();
    private final Map<String, IOException> failures = new TreeMap<>();

    private Replay(Disk disk) {
        this.disk = disk;
    }

    /** @throws IOException if the redo log cannot be read. A segment that cannot be written fails only its own log. */
    static Replay of(Set<String> logs, Disk disk, Path dataFolder) throws IOException {
        Replay replay = new Replay(disk);
        if (!logs.isEmpty()) {
            new RedoFiles(disk, dataFolder).forEachPatch((patch, sequence) -> {
                if (logs.contains(patch.folder())) {
                    replay.write(patch, dataFolder);
                }
            });
        }
        return replay;
    }

    void requireSuccess() throws IOException {
        if (!failures.isEmpty()) {
            throw failures.values().iterator().next();
        }
    }

    /** Says whether all that has a place in the log's segments is durable there. */
    boolean force(String log) {
        for (Path path : segments.getOrDefault(log, Set.of())) {
            try (DiskFile segment = disk.open(path)) {
                segment.force();
            } catch (IOException cause) {
                failures.put(log, cause);
            }
        }
        return !failures.containsKey(log);
    }

    private void write(Patch patch, Path dataFolder) {
        try {
            if (Playback.apply(patch, disk, dataFolder)) {
                segments.computeIfAbsent(patch.folder(), any -> new TreeSet<>()).add(patch.pathIn(dataFolder));
            }
        } catch (IOException cause) {
            failures.put(patch.folder(), cause);
        }
    }
}
