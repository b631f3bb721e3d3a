package io.keelson.log.disk;

import static io.keelson.model.Invariant.check;
import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/**
 * One machine's disk, in memory, that knows what is synced and can fail in every way that a log must survive. It is
 * deterministic, and for one thread. When the process stops, its locks go and its open files die; the disk itself is
 * ready for the next process at once.
 */
public final class MemoryDisk implements Disk {
    /** Thrown from the operation at which the process was told to stop. Run nothing more of that process. */
    public static final class Stopped extends Error {
        private static final long serialVersionUID = 1;

        Stopped() {
            super("The process stopped in a disk operation", null, false, false);
        }
    }

    /** A file or a folder. */
    interface Node {
        long sizeBytes();

        void powerCut(RandomGenerator random);
    }

    private final Set<Path> locks = new HashSet<>();
    private MemoryFolder root = new MemoryFolder();
    private int process;
    private long capacityBytes = Long.MAX_VALUE;

    private long operations;
    private long stopAtOperation = -1;
    private Runnable stop = this::kill;
    private Predicate<Path> failingWrite = path -> false;
    private Predicate<Path> failingForce = path -> false;

    private long forces;
    private long readBytes;
    private int openFiles;

    /** Stops the process. The page cache survives, so what was not synced is still there, and still not durable. */
    public void kill() {
        process++;
        locks.clear();
        openFiles = 0;
        stopAtOperation = -1;
    }

    /** Stops the process, and keeps, tears, zero-fills or drops each write and each change of name not yet synced. */
    public void powerCut(RandomGenerator random) {
        kill();
        root.powerCut(random);
    }

    /** Kills the process at the nth operation from now that would change something, counting from 1. */
    public void killAt(int nth) {
        stopAtOperation = operations + nth;
        stop = this::kill;
    }

    /** Cuts the power at the nth operation from now that would change something, counting from 1. */
    public void cutPowerAt(int nth, RandomGenerator random) {
        stopAtOperation = operations + nth;
        stop = () -> powerCut(random);
    }

    /** The next write to such a file fails halfway. */
    public void failNextWrite(Predicate<Path> file) {
        failingWrite = file;
    }

    /** The next force of such a file fails. What it should have synced stays readable, and never becomes durable. */
    public void failNextForce(Predicate<Path> file) {
        failingForce = file;
    }

    /** Cancels the stop and the failures that have not happened yet. */
    public void heal() {
        stopAtOperation = -1;
        failingWrite = path -> false;
        failingForce = path -> false;
    }

    /** Writes fail that would take the size of all files past this. */
    public void setCapacity(long bytes) {
        capacityBytes = bytes;
    }

    /** Damages a file, in the page cache and on the platter. */
    public void flipBit(Path file, long position, int bit) {
        existingFile(file).flipBit(position, bit);
    }

    /** Loses the end of a file for good. */
    public void cut(Path file, long sizeBytes) {
        existingFile(file).cut(sizeBytes);
    }

    /** Loses a file or a folder for good. */
    public void lose(Path path) {
        ((MemoryFolder) find(path.toAbsolutePath().getParent())).lose(nameOf(path));
    }

    /** Stops the process, and replaces the disk with a blank one. */
    public void wipe() {
        kill();
        root = new MemoryFolder();
    }

    /** Every file under the folder, at any depth, sorted. */
    public List<Path> filesUnder(Path path) {
        Node node = find(path);
        if (node instanceof MemoryFolder folder) {
            return folder.names().stream()
                    .flatMap(name -> filesUnder(path.resolve(name)).stream())
                    .toList();
        }
        return node == null ? List.of() : List.of(path);
    }

    /** What any power cut would leave of a file: nothing unless its whole path is synced, and only what was forced. */
    public ByteBuffer durableBytes(Path file) {
        Node node = root;
        for (Path name : file.toAbsolutePath()) {
            node = node instanceof MemoryFolder folder ? folder.getDurable(name.toString()) : null;
        }
        return node instanceof MemoryFile found ? found.durableBytes() : ByteBuffer.allocate(0);
    }

    public long sizeOf(Path file) {
        return existingFile(file).sizeBytes();
    }

    /** How many operations have changed or synced something. */
    public long operations() {
        return operations;
    }

    /** How many times a file or a folder was synced. */
    public long forces() {
        return forces;
    }

    public long readBytes() {
        return readBytes;
    }

    public int openFiles() {
        return openFiles;
    }

    @Override
    public DiskFile open(Path path) throws IOException {
        if (find(path) instanceof MemoryFile file) {
            return new Handle(path, file);
        }
        throw new NoSuchFileException(path.toString());
    }

    @Override
    public DiskFile openOrCreate(Path path) throws IOException {
        if (!exists(path)) {
            beforeChange();
            parentOf(path).add(nameOf(path), new MemoryFile());
        }
        return open(path);
    }

    @Override
    public boolean exists(Path path) {
        return find(path) != null;
    }

    @Override
    public boolean isFolder(Path path) {
        return find(path) instanceof MemoryFolder;
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        check(Objects.equals(from.getParent(), to.getParent()), "a rename stays in its folder", to);
        if (!exists(from)) {
            throw new NoSuchFileException(from.toString());
        }
        requireNoContents(to);
        beforeChange();
        parentOf(from).rename(nameOf(from), nameOf(to));
    }

    @Override
    public void delete(Path path) throws IOException {
        if (exists(path)) {
            requireNoContents(path);
            beforeChange();
            parentOf(path).remove(nameOf(path));
        }
    }

    @Override
    public List<String> list(Path folder) throws IOException {
        return folderAt(folder).names();
    }

    @Override
    public void createFolder(Path folder) throws IOException {
        if (!exists(folder)) {
            beforeChange();
            parentOf(folder).add(nameOf(folder), new MemoryFolder());
        } else if (!isFolder(folder)) {
            throw new FileSystemException(folder.toString(), null, "File exists");
        }
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        beforeChange();
        forces++;
        folderAt(folder).sync();
    }

    @Override
    public Optional<Closeable> tryLock(Path file) throws IOException {
        openOrCreate(file).close();
        int holder = process;
        Closeable lock = () -> {
            if (holder == process) {
                locks.remove(file);
            }
        };
        return locks.add(file) ? Optional.of(lock) : Optional.empty();
    }

    @Override
    public long freeBytes(Path folder) {
        return Math.max(0, capacityBytes - root.sizeBytes());
    }

    private void beforeChange() {
        if (++operations == stopAtOperation) {
            stop.run();
            throw new Stopped();
        }
    }

    private void requireNoContents(Path path) throws IOException {
        if (find(path) instanceof MemoryFolder folder && !folder.names().isEmpty()) {
            throw new DirectoryNotEmptyException(path.toString());
        }
    }

    /** Null if there is none. */
    private Node find(Path path) {
        Node node = root;
        for (Path name : path.toAbsolutePath()) {
            node = node instanceof MemoryFolder folder ? folder.get(name.toString()) : null;
        }
        return node;
    }

    private MemoryFile existingFile(Path path) {
        return (MemoryFile) requireNonNull(find(path), path::toString);
    }

    private MemoryFolder folderAt(Path path) throws IOException {
        if (find(path) instanceof MemoryFolder folder) {
            return folder;
        }
        throw new NoSuchFileException(path.toString());
    }

    private MemoryFolder parentOf(Path path) throws IOException {
        return folderAt(path.toAbsolutePath().getParent());
    }

    private static String nameOf(Path path) {
        return path.getFileName().toString();
    }

    private final class Handle implements DiskFile {
        private final Path path;
        private final MemoryFile file;
        private final int owner = process;
        private boolean isClosed;

        Handle(Path path, MemoryFile file) {
            this.path = path;
            this.file = file;
            openFiles++;
        }

        @Override
        public void read(long position, ByteBuffer into) throws IOException {
            requireOpen();
            readBytes += file.read(position, into);
        }

        @Override
        public void write(long position, List<ByteBuffer> buffers) throws IOException {
            requireOpen();
            ByteBuffer all = ByteBuffer.allocate(
                    buffers.stream().mapToInt(ByteBuffer::remaining).sum());
            buffers.forEach(all::put);
            byte[] bytes = all.array();
            long room = capacityBytes == Long.MAX_VALUE ? bytes.length : file.sizeBytes() - position + freeBytes(path);
            boolean fails = failingWrite.test(path);
            int count = fails || operations + 1 == stopAtOperation ? bytes.length / 2 : bytes.length;
            file.write(position, Arrays.copyOf(bytes, (int) Math.max(0, Math.min(count, room))));
            beforeChange();
            if (fails) {
                failingWrite = other -> false;
                throw new IOException("Input/output error");
            }
            if (room < bytes.length) {
                throw new IOException("No space left on device");
            }
        }

        @Override
        public void force() throws IOException {
            requireOpen();
            beforeChange();
            forces++;
            if (failingForce.test(path)) {
                failingForce = other -> false;
                file.failToForce();
                throw new IOException("Input/output error");
            }
            file.force();
        }

        @Override
        public void truncate(long sizeBytes) throws IOException {
            if (sizeBytes < sizeBytes()) {
                beforeChange();
                file.truncate(sizeBytes);
            }
        }

        @Override
        public long sizeBytes() throws IOException {
            requireOpen();
            return file.sizeBytes();
        }

        @Override
        public void close() {
            if (!isClosed && owner == process) {
                openFiles--;
            }
            isClosed = true;
        }

        private void requireOpen() throws IOException {
            if (isClosed || owner != process) {
                throw new ClosedChannelException();
            }
        }
    }
}
