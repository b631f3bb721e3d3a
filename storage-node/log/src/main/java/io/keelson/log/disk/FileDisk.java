package io.keelson.log.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The real file system. Never interrupt a thread that uses it: that closes the file for every other thread too. */
public final class FileDisk implements Disk {
    /**
     * The most that one system call moves. Given a heap buffer, the JDK copies it through a direct one of the same
     * size, which the thread then keeps for good. In pieces of this size, that memory stays small.
     */
    private static final int PIECE_BYTES = 512 << 10;

    /** Freeing a gigabyte at once can hold up every sync on the file system for hundreds of milliseconds. */
    private static final long FREEING_STEP_BYTES = 16 << 20;

    /** Gathers many small buffers into one write. */
    private static final ThreadLocal<ByteBuffer> STAGING =
            ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(PIECE_BYTES));

    @Override
    public DiskFile open(Path file) throws IOException {
        return new ChannelFile(FileChannel.open(file, READ, WRITE));
    }

    @Override
    public DiskFile openOrCreate(Path file) throws IOException {
        return new ChannelFile(FileChannel.open(file, READ, WRITE, CREATE));
    }

    @Override
    public boolean exists(Path path) throws IOException {
        return attributesOf(path).isPresent();
    }

    @Override
    public boolean isFolder(Path path) throws IOException {
        return attributesOf(path).filter(BasicFileAttributes::isDirectory).isPresent();
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void delete(Path path) throws IOException {
        if (!isLargeAndOnlyOurs(path)) {
            Files.deleteIfExists(path);
            return;
        }
        try (FileChannel file = FileChannel.open(path, WRITE)) {
            Files.delete(path);
            // Or a power cut could bring the name back on a shortened file.
            syncFolder(requireNonNull(path.toAbsolutePath().getParent()));
            for (long size = file.size() - FREEING_STEP_BYTES; size > 0; size -= FREEING_STEP_BYTES) {
                file.truncate(size).force(false);
            }
        }
    }

    @Override
    public void deleteTree(Path path) throws IOException {
        // What a link points to is not ours to delete.
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            Disk.super.deleteTree(path);
        } else {
            delete(path);
        }
    }

    @Override
    public List<String> list(Path folder) throws IOException {
        try (Stream<Path> paths = Files.list(folder)) {
            return paths.map(path -> path.getFileName().toString()).sorted().toList();
        } catch (UncheckedIOException e) {
            throw new IOException("Cannot list " + folder, e);
        }
    }

    @Override
    public void createFolder(Path folder) throws IOException {
        if (!isFolder(folder)) {
            Files.createDirectory(folder);
        }
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder, READ)) {
            channel.force(true);
        }
    }

    @Override
    public Optional<Closeable> tryLock(Path file) throws IOException {
        FileChannel channel = FileChannel.open(file, WRITE, CREATE);
        boolean isLocked = false;
        try {
            isLocked = channel.tryLock() != null;
        } catch (OverlappingFileLockException e) {
            // The holder is in this very process.
        } finally {
            if (!isLocked) {
                channel.close();
            }
        }
        return isLocked ? Optional.of(channel) : Optional.empty();
    }

    @Override
    public long freeBytes(Path folder) throws IOException {
        return Files.getFileStore(folder).getUsableSpace();
    }

    /** A file with a second name, such as a backup's hard link, must keep its bytes. */
    private static boolean isLargeAndOnlyOurs(Path path) throws IOException {
        return Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS)
                && Files.size(path) > 2 * FREEING_STEP_BYTES
                && Files.isWritable(path)
                && path.getFileSystem().supportedFileAttributeViews().contains("unix")
                && Files.getAttribute(path, "unix:nlink").equals(1);
    }

    /** {@link Files#exists} would take an I/O error for absence. */
    private static Optional<BasicFileAttributes> attributesOf(Path path) throws IOException {
        try {
            return Optional.of(Files.readAttributes(path, BasicFileAttributes.class));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    private record ChannelFile(FileChannel channel) implements DiskFile {
        @Override
        public void read(long position, ByteBuffer into) throws IOException {
            for (long at = position; into.hasRemaining(); ) {
                int count = channel.read(into.slice(into.position(), Math.min(into.remaining(), PIECE_BYTES)), at);
                if (count < 0) {
                    return;
                }
                into.position(into.position() + count);
                at += count;
            }
        }

        @Override
        public void write(long position, List<ByteBuffer> buffers) throws IOException {
            ByteBuffer staging = STAGING.get().clear();
            long at = position;
            for (ByteBuffer buffer : buffers) {
                while (buffer.hasRemaining()) {
                    int count = Math.min(buffer.remaining(), staging.remaining());
                    staging.put(buffer.slice(buffer.position(), count));
                    buffer.position(buffer.position() + count);
                    if (!staging.hasRemaining()) {
                        at = drain(staging, at);
                    }
                }
            }
            drain(staging, at);
        }

        /** Gives the position after what it wrote. */
        private long drain(ByteBuffer staging, long position) throws IOException {
            long at = position;
            for (staging.flip(); staging.hasRemaining(); ) {
                at += channel.write(staging, at);
            }
            staging.clear();
            return at;
        }

        @Override
        public void force() throws IOException {
            channel.force(false); // fdatasync, which covers the size too.
        }

        @Override
        public void truncate(long sizeBytes) throws IOException {
            channel.truncate(sizeBytes);
        }

        @Override
        public long sizeBytes() throws IOException {
            return channel.size();
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }
}
