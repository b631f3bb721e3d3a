package io.keelson.log.redo;

import io.keelson.log.disk.Disk;
import io.keelson.log.disk.DiskFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Shows a stopped node's segments as its next start will make them, and leaves them as they are. It keeps in memory
 * what they lack, which is nothing unless the machine lost power.
 */
public final class RedoneDisk implements Disk {
    private record Lack(long position, ByteBuffer bytes) {
        long endPosition() {
            return position + bytes.limit();
        }
    }

    private final Disk disk;
    private final Map<Path, List<Lack>> lacks = new HashMap<>();

    public RedoneDisk(Disk disk, Path dataFolder) throws IOException {
        this.disk = disk;
        Path folder = dataFolder.toAbsolutePath().normalize();
        new RedoFiles(disk, folder).forEachPatch((patch, sequence) -> compare(patch, patch.pathIn(folder)));
    }

    @Override
    public DiskFile open(Path file) throws IOException {
        List<Lack> ofFile = lacks.get(file.toAbsolutePath().normalize());
        return ofFile == null ? disk.open(file) : new Redone(disk.open(file), ofFile);
    }

    @Override
    public DiskFile openOrCreate(Path file) throws IOException {
        return disk.openOrCreate(file);
    }

    @Override
    public boolean exists(Path path) throws IOException {
        return disk.exists(path);
    }

    @Override
    public boolean isFolder(Path path) throws IOException {
        return disk.isFolder(path);
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        disk.rename(from, to);
    }

    @Override
    public void delete(Path path) throws IOException {
        disk.delete(path);
    }

    @Override
    public void deleteTree(Path path) throws IOException {
        disk.deleteTree(path);
    }

    @Override
    public List<String> list(Path folder) throws IOException {
        return disk.list(folder);
    }

    @Override
    public void createFolder(Path folder) throws IOException {
        disk.createFolder(folder);
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        disk.syncFolder(folder);
    }

    @Override
    public Optional<Closeable> tryLock(Path file) throws IOException {
        return disk.tryLock(file);
    }

    @Override
    public long freeBytes(Path folder) throws IOException {
        return disk.freeBytes(folder);
    }

    private void compare(Patch patch, Path path) throws IOException {
        if (!disk.exists(path)) {
            return;
        }
        Lack lack = new Lack(patch.start().position(), ByteBuffer.allocate(patch.sizeBytes()));
        try (DiskFile segment = open(path)) {
            segment.read(lack.position(), lack.bytes());
            if (segment.sizeBytes() >= lack.position()
                    && !lack.bytes().flip().equals(patch.buffers().get(0))) {
                lack.bytes().clear().put(patch.buffers().get(0).duplicate());
                lacks.computeIfAbsent(path, any -> new ArrayList<>()).add(lack);
            }
        }
    }

    /** @param lacks in the order of their positions */
    private record Redone(DiskFile file, List<Lack> lacks) implements DiskFile {
        @Override
        public void read(long position, ByteBuffer into) throws IOException {
            int count = (int) Math.max(0, Math.min(into.remaining(), sizeBytes() - position));
            ByteBuffer wanted = into.slice(into.position(), count);
            file.read(position, wanted);
            for (int index = lacks.size() - 1; index >= 0 && lacks.get(index).endPosition() > position; index--) {
                Lack lack = lacks.get(index);
                long from = Math.max(position, lack.position());
                long length = Math.min(position + count, lack.endPosition()) - from;
                if (length > 0) {
                    wanted.put((int) (from - position), lack.bytes(), (int) (from - lack.position()), (int) length);
                }
            }
            into.position(into.position() + count);
        }

        @Override
        public long sizeBytes() throws IOException {
            return Math.max(file.sizeBytes(), lacks.get(lacks.size() - 1).endPosition());
        }

        @Override
        public void write(long position, List<ByteBuffer> buffers) throws IOException {
            throw new IOException("This segment is only shown");
        }

        @Override
        public void force() {}

        @Override
        public void truncate(long sizeBytes) throws IOException {
            throw new IOException("This segment is only shown");
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }
}
