package io.keelson.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditFileTest {
    @TempDir
    Path folder;

    @Test
    void aFullQueueKeepsRoomForVitalLinesAndTheLogCountsTheRest() throws IOException {
        Path path = folder.resolve("audit.log");
        String half = "x".repeat((2 << 20) + 1);

        try (AuditFile audit = new AuditFile(path, Long.MAX_VALUE, 1)) {
            // The writer needs this lock to empty the queue.
            synchronized (audit) {
                audit.append(half, false);
                audit.append("a login", false);
                audit.append("an access", false);
                audit.append("a change", true);
            }
        }

        List<String> lines = Files.readAllLines(path);
        assertThat(lines).hasSize(3).endsWith(half, "a change");
        assertThat(lines.get(0)).contains("\"gap\"", "\"lines\":2");
    }

    @Test
    void aFullFileIsSetAsideAndNineOldOnesAreKept() throws IOException {
        Path path = folder.resolve("audit.log");

        for (int line = 1; line <= 11; line++) {
            try (AuditFile audit = new AuditFile(path, 1, 1)) {
                audit.append("line " + line, true);
            }
        }

        assertThat(path).hasContent("line 11");
        assertThat(folder.resolve("audit.log.9")).hasContent("line 2");
        assertThat(folder.resolve("audit.log.10")).doesNotExist();
    }
}
