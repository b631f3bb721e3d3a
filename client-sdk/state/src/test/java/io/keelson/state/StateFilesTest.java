package io.keelson.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.client.Position;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** Real files. A copy of an open folder is what SIGKILL would leave. */
class StateFilesTest {
    @TempDir
    Path root;

    @TempDir
    Path crashed;

    @Test
    void aCheckpointOutlivesItsProcessWithTheKeysThatItCovers() throws IOException {
        try (StateFolder folder = StateFolder.lock(root);
                Copy copy = new Copy("s-0", folder)) {
            write(copy, 1, false);
            write(copy, 2, true);
            assertThat(offsetAfterCrash()).as("a bulk write may be lost").isEqualTo(1);

            write(copy, 3, false);
            assertThat(offsetAfterCrash()).isEqualTo(3);
            write(copy, 4, true);
        }
        assertThat(offsetAfterCrash()).as("a clean stop keeps a bulk write").isEqualTo(4);
    }

    @Test
    void aTornLogLeavesAnEarlierCheckpointWithItsOwnKeys() throws IOException {
        try (StateFolder folder = StateFolder.lock(root);
                Copy copy = new Copy("s-0", folder)) {
            write(copy, 1, false);
            write(copy, 2, false);
        }
        for (Path log : filesLike(".*\\.log")) {
            byte[] bytes = Files.readAllBytes(log);
            Files.write(log, Arrays.copyOf(bytes, Math.max(0, bytes.length - 3)));
        }

        assertThat(offsetAfterCrash()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({
        "CURRENT, lost",
        "CURRENT, flipped",
        "MANIFEST.*, lost",
        "MANIFEST.*, flipped",
        ".*sst, lost",
        ".*sst, flipped"
    })
    void damageIsNoticedAndTheCopyCanStartAgain(String files, String harm) throws IOException {
        try (StateFolder folder = StateFolder.lock(root)) {
            try (Copy copy = new Copy("s-0", folder)) {
                write(copy, 1, true);
            }
            for (Path file : filesLike(files)) {
                byte[] bytes = Files.readAllBytes(file);
                bytes[2] ^= 1;
                Files.write(file, bytes);
                if (harm.equals("lost")) {
                    Files.delete(file);
                }
            }

            try (Copy copy = new Copy("s-0", folder)) {
                assertThatThrownBy(() -> copy.get(new byte[] {1})).isInstanceOf(DamagedFilesException.class);
                assertThat(copy.damage()).isPresent();
                copy.clear();
                assertThat(copy.checkpoints()).isEmpty();
                assertThat(copy.get(new byte[] {1})).isNull();
            }
        }
    }

    /** Never change these bytes: applications have them on disk. */
    @Test
    void aDatabaseOfTheFirstFormatOpens() throws RocksDBException {
        try (StateFolder folder = StateFolder.lock(root)) {
            try (Options options = new Options().setCreateIfMissing(true);
                    RocksDB rocks = RocksDB.open(options, root.resolve("s-3").toString());
                    ColumnFamilyHandle family =
                            rocks.createColumnFamily(new ColumnFamilyDescriptor("checkpoints".getBytes(UTF_8)))) {
                rocks.put(new byte[] {4}, new byte[] {5});
                rocks.put(family, "format".getBytes(UTF_8), new byte[] {1});
                rocks.put(
                        family, new byte[] {0, 0, 0, 3}, new byte[] {0, 0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 7, 1, 'i', 'd'});
            }

            try (Copy copy = new Copy("s-3", folder)) {
                assertThat(copy.get(new byte[] {4})).containsExactly(5);
                assertThat(copy.checkpoints())
                        .isEqualTo(Map.of(
                                3, new Checkpoint(new Position(258, OptionalInt.of(7), Optional.of("id")), true)));
            }
        }
    }

    @Test
    void aFolderServesOneInstanceAtATime() {
        StateFolder first = StateFolder.lock(root);
        assertThatThrownBy(() -> StateFolder.lock(root.resolve("."))).hasMessageContaining("Give each its own folder");
        first.close();
        StateFolder.lock(root).close();
    }

    @Test
    void aFolderThatCannotBeMadeIsNamed() throws IOException {
        Path file = Files.createFile(root.resolve("file"));

        assertThatThrownBy(() -> StateFolder.lock(file.resolve("state")))
                .hasMessageContainingAll("Cannot keep state in", "file/state");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "..", "a/b", ".lock", "naïve", "a b"})
    void aNameThatCouldLeaveItsFolderIsRefused(String name) {
        assertThatThrownBy(() -> Store.named(name, Codec.bytes(), Codec.bytes()))
                .hasMessageContaining("A store's name cannot be");
    }

    private static Checkpoint checkpoint(int offset) {
        return new Checkpoint(new Position(offset, OptionalInt.of(7), Optional.of("topic id")), offset % 2 == 0);
    }

    private static void write(Copy copy, int offset, boolean isBulk) {
        assertThat(copy.write(
                        List.of(new Entry(new byte[] {(byte) offset}, new byte[0])),
                        Map.of(0, checkpoint(offset)),
                        isBulk))
                .isTrue();
    }

    /** It also checks that exactly the keys up to that offset are there. */
    private long offsetAfterCrash() throws IOException {
        Path image = Files.createTempDirectory(crashed, "image");
        Files.createDirectory(image.resolve("s-0"));
        for (Path file : filesLike(".*")) {
            Files.copy(file, image.resolve("s-0").resolve(file.getFileName()));
        }
        try (StateFolder folder = StateFolder.lock(image);
                Copy copy = new Copy("s-0", folder)) {
            int offset = (int) copy.offsetIn(0);
            assertThat(copy.checkpoints()).isEqualTo(Map.of(0, checkpoint(offset)));
            assertThat(copy.page(new KeyRange(new byte[0], null)))
                    .map(entry -> (int) entry.key()[0])
                    .isEqualTo(IntStream.rangeClosed(1, offset).boxed().toList());
            return offset;
        }
    }

    private List<Path> filesLike(String pattern) throws IOException {
        try (Stream<Path> files = Files.list(root.resolve("s-0"))) {
            List<Path> found = files.filter(
                            file -> file.getFileName().toString().matches(pattern))
                    .toList();
            assertThat(found).isNotEmpty();
            return found;
        }
    }
}
