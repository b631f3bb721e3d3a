package io.keelson.log.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** The crash tests are only as strict as this disk is unkind. */
class MemoryDiskTest {
    private static final Path ROOT = Path.of("/");
    private static final Path FILE = Path.of("/file");

    private final MemoryDisk disk = new MemoryDisk();
    private final Random random = new Random(1);

    @Test
    void aPowerCutKeepsSyncedBytesAndMayDoAnythingToTheRest() throws IOException {
        Set<String> outcomes = new TreeSet<>();
        for (int i = 0; i < 100; i++) {
            write(syncedFile(), 2, "cd");
            disk.powerCut(random);
            outcomes.add(content());
        }
        assertThat(outcomes).contains("ab", "abc", "abcd", "ab\0\0", "ab\0d").allMatch(text -> text.startsWith("ab"));
    }

    @Test
    void namesAreSyncedApartFromBytes() throws IOException {
        Set<List<String>> outcomes = new HashSet<>();
        for (int i = 0; i < 100; i++) {
            syncedFile();
            disk.rename(FILE, Path.of("/moved"));
            disk.openOrCreate(Path.of("/new")).force();
            disk.powerCut(random);
            outcomes.add(disk.list(ROOT));
        }
        assertThat(outcomes)
                .containsExactlyInAnyOrder(
                        List.of("file"), List.of("moved"), List.of("file", "new"), List.of("moved", "new"));
    }

    @Test
    void bytesWhoseForceFailedStayReadableAndNeverBecomeDurable() throws IOException {
        DiskFile file = syncedFile();
        write(file, 2, "cd");
        disk.failNextForce(FILE::equals);
        assertThatThrownBy(file::force).isInstanceOf(IOException.class);
        file.force();
        disk.kill();
        assertThat(content()).isEqualTo("abcd");
        disk.powerCut(random);
        assertThat(content()).isEqualTo("ab\0\0");
    }

    @Test
    void aWriteStopsAtTheCapacity() throws IOException {
        DiskFile file = syncedFile();
        disk.setCapacity(3);
        assertThat(disk.freeBytes(ROOT)).isEqualTo(1);
        assertThatThrownBy(() -> write(file, 2, "cd")).hasMessageContaining("No space");
        assertThat(content()).isEqualTo("abc");
    }

    private DiskFile syncedFile() throws IOException {
        disk.wipe();
        DiskFile file = disk.openOrCreate(FILE);
        write(file, 0, "ab");
        file.force();
        disk.syncFolder(ROOT);
        return file;
    }

    private static void write(DiskFile file, long position, String text) throws IOException {
        file.write(position, List.of(UTF_8.encode(text)));
    }

    private String content() throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(16);
        disk.open(FILE).read(0, bytes);
        return UTF_8.decode(bytes.flip()).toString();
    }
}
