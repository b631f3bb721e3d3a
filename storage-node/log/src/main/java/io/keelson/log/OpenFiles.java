package io.keelson.log;

import static io.keelson.model.Invariant.check;

import com.codahale.metrics.Counter;
import io.keelson.log.disk.DamageException;
import io.keelson.log.disk.Disk;
import io.keelson.log.disk.DiskFile;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the most recently used files of all logs open, up to a limit. A file is pinned while a disk job uses it, and is
 * not closed meanwhile, so the limit can be passed by as many as are pinned. Shared by the disk threads.
 */
final class OpenFiles {
    private static final Logger LOG = LoggerFactory.getLogger(OpenFiles.class);

    private final Disk disk;
    private final int limit;
    private final Counter openCount;

    /** Guarded by this. The one that has been unused longest comes first. */
    private final Map<Path, Pinned> files = new LinkedHashMap<>(16, 0.75f, true);

    OpenFiles(Disk disk, int limit, Counter openCount) {
        this.disk = disk;
        this.limit = limit;
        this.openCount = openCount;
    }

    /** @throws DamageException if the file is missing */
    Pinned pin(Path path) throws IOException {
        try {
            Pinned open = pinIfOpen(path);
            return open != null ? open : adopt(path, disk.open(path));
        } catch (NoSuchFileException e) {
            throw new DamageException(path, "is missing");
        }
    }

    Pinned pinOrCreate(Path path) throws IOException {
        Pinned open = pinIfOpen(path);
        return open != null ? open : adopt(path, disk.openOrCreate(path));
    }

    /** Closes the files under a folder, so that a name which is used again opens the new file. None may be pinned. */
    void closeUnder(Path folder) {
        List<Pinned> closing = new ArrayList<>();
        synchronized (this) {
            for (Iterator<Pinned> each = files.values().iterator(); each.hasNext(); ) {
                Pinned open = each.next();
                if (open.path.startsWith(folder)) {
                    check(open.pins == 0, "no job uses a file that is being closed", open.path);
                    each.remove();
                    closing.add(open);
                }
            }
        }
        closing.forEach(this::close);
    }

    /** Closes one file if it is open, which frees its space once it is deleted. It may not be pinned. */
    void close(Path path) {
        Pinned open;
        synchronized (this) {
            open = files.remove(path);
            check(open == null || open.pins == 0, "no job uses a file that is being closed", path);
        }
        if (open != null) {
            close(open);
        }
    }

    private synchronized @Nullable Pinned pinIfOpen(Path path) {
        Pinned open = files.get(path);
        if (open != null) {
            open.pins++;
        }
        return open;
    }

    /** Files are opened and closed outside the lock, so that one slow call does not hold up every log. */
    private Pinned adopt(Path path, DiskFile file) {
        Pinned mine = new Pinned(path, file);
        openCount.inc();
        List<Pinned> closing = new ArrayList<>();
        Pinned kept;
        synchronized (this) {
            Pinned rival = files.putIfAbsent(path, mine);
            kept = rival == null ? mine : rival;
            kept.pins++;
            if (rival != null) {
                closing.add(mine);
            }
            for (Iterator<Pinned> each = files.values().iterator(); files.size() > limit && each.hasNext(); ) {
                Pinned open = each.next();
                if (open.pins == 0) {
                    each.remove();
                    closing.add(open);
                }
            }
        }
        closing.forEach(this::close);
        return kept;
    }

    private void close(Pinned open) {
        openCount.dec();
        try {
            open.file.close();
        } catch (IOException e) {
            // Nothing depends on it: what has yet to be forced is in the redo log until a force has succeeded.
            LOG.warn("Could not close {}: {}", open.path, e.toString());
        }
    }

    /** An open file. Closing this gives up one pin. */
    final class Pinned implements AutoCloseable {
        private final Path path;
        private final DiskFile file;
        private int pins;

        private Pinned(Path path, DiskFile file) {
            this.path = path;
            this.file = file;
        }

        Path path() {
            return path;
        }

        DiskFile file() {
            return file;
        }

        @Override
        public void close() {
            synchronized (OpenFiles.this) {
                pins--;
            }
        }
    }
}
