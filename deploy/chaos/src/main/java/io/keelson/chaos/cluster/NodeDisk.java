package io.keelson.chaos.cluster;

import io.keelson.client.TopicPartition;
import io.keelson.log.StoredLog;
import io.keelson.log.disk.FileDisk;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A node's data folder, as seen from outside. Harm it or read it only while the node is down. */
public final class NodeDisk {
    private static final int FINGERPRINT_BYTES = 32;

    private final Path folder;

    NodeDisk(Path folder) {
        this.folder = folder;
    }

    public Optional<Path> folderOf(TopicPartition partition) throws IOException {
        return list(folder, Pattern.quote(partition.toString()) + "-\\p{XDigit}{32}").stream()
                .findFirst();
    }

    /** The segments that are part of the partition's log, oldest first. A clean-up may have left other files. */
    public List<Path> segmentsOf(TopicPartition partition) throws IOException {
        Optional<Path> logFolder = folderOf(partition);
        if (logFolder.isEmpty()) {
            return List.of();
        }
        try (StoredLog log = StoredLog.open(new FileDisk(), logFolder.get())) {
            return log.segments().stream().map(StoredLog.Part::file).toList();
        }
    }

    /** Flips one bit of a file. In a segment, only a read or the scrub may find it. */
    public Damage flipBit(Path segment, RandomGenerator random) throws IOException {
        long position = random.nextLong(Files.size(segment));
        flip(segment, position, random);
        byte[] harmed = bytesAround(segment, position);
        return new Damage(
                "flipped a bit at byte %s of %s".formatted(position, nameOf(segment)),
                () -> Arrays.equals(bytesAround(segment, position), harmed));
    }

    /** Cuts the end off a file. */
    public Damage cut(Path file, RandomGenerator random) throws IOException {
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
            long before = open.length();
            open.setLength(random.nextLong(before));
            return Damage.plain("cut %s from %s to %s bytes".formatted(nameOf(file), before, open.length()));
        }
    }

    public Damage delete(Path file) throws IOException {
        Files.delete(file);
        return Damage.plain("deleted " + nameOf(file));
    }

    /** Harms a part of the Raft store that every start reads in full. */
    public Damage damageMetadata(RandomGenerator random) throws IOException {
        Path store = folder.resolve("metadata").resolve("store");
        Path database = store.resolve("rocksdb");
        List<Path> journals = notEmpty(list(database, "\\d+\\.log"));
        int choice = random.nextInt(journals.isEmpty() ? 2 : 4);
        if (choice < 2) {
            return delete(choice == 0 ? store.resolve("guard") : database.resolve("CURRENT"));
        }
        Path journal = journals.get(journals.size() - 1);
        if (choice == 2) {
            return cut(journal, random);
        }
        return Damage.plain(flipBit(journal, random).description());
    }

    public Damage wipe() throws IOException {
        erase(folder);
        return Damage.plain("deleted all its data");
    }

    /** Deletes a folder with all that it holds, if it exists. */
    public static void erase(Path root) throws IOException {
        if (Files.exists(root)) {
            try (Stream<Path> files = Files.walk(root)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    private String nameOf(Path file) {
        return folder.relativize(file).toString().replaceFirst("-\\p{XDigit}{32}", "");
    }

    private static void flip(Path file, long position, RandomGenerator random) throws IOException {
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
            open.seek(position);
            int flipped = open.read() ^ (1 << random.nextInt(Byte.SIZE));
            open.seek(position);
            open.write(flipped);
        }
    }

    /** The bytes that end with the one at that position, or none if the file no longer has them. */
    private static byte[] bytesAround(Path file, long position) {
        byte[] bytes = new byte[(int) Math.min(position + 1, FINGERPRINT_BYTES)];
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "r")) {
            open.seek(position + 1 - bytes.length);
            open.readFully(bytes);
            return bytes;
        } catch (IOException gone) {
            return new byte[0];
        }
    }

    private static List<Path> notEmpty(List<Path> files) {
        return files.stream().filter(file -> file.toFile().length() > 0).toList();
    }

    private static List<Path> list(Path parent, String namePattern) throws IOException {
        if (!Files.isDirectory(parent)) {
            return List.of();
        }
        Pattern name = Pattern.compile(namePattern);
        try (Stream<Path> files = Files.list(parent)) {
            return files.filter(
                            file -> name.matcher(file.getFileName().toString()).matches())
                    .sorted()
                    .toList();
        }
    }
}
