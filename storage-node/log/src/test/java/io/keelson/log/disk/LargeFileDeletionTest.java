package io.keelson.log.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeFileDeletionTest {
    private static final long SIZE_BYTES = 100 << 20;

    private final FileDisk disk = new FileDisk();

    @TempDir
    Path folder;

    @Test
    void itsSpaceIsFreedBeforeItIsClosed() throws IOException {
        Path segment = folder.resolve("segment");
        try (RandomAccessFile watcher = new RandomAccessFile(segment.toFile(), "rw")) {
            watcher.setLength(SIZE_BYTES);

            disk.delete(segment);

            assertThat(segment).doesNotExist();
            assertThat(watcher.length()).isLessThanOrEqualTo(16 << 20);
        }
    }

    @Test
    void whatAnotherNameStillHoldsStaysWhole() throws IOException {
        Path backup = folder.resolve("backup");
        try (RandomAccessFile file = new RandomAccessFile(backup.toFile(), "rw")) {
            file.setLength(SIZE_BYTES);
        }

        disk.delete(Files.createSymbolicLink(folder.resolve("soft"), backup));
        disk.delete(Files.createLink(folder.resolve("hard"), backup));

        assertThat(disk.list(folder)).containsExactly("backup");
        assertThat(backup).hasSize(SIZE_BYTES);
    }
}
