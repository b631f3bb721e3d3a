package io.keelson.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.broker.access.AuditLine;
import io.keelson.broker.access.AuditLog;
import io.keelson.model.UserText;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The audit log's files, written on a thread of their own. What finds no room in its queue, or cannot be written, is
 * counted, and the next line says how much is missing.
 */
final class AuditFile implements AuditLog, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AuditFile.class);
    private static final long MAX_QUEUED_CHARS = 4 << 20;
    private static final int OLD_FILES = 9;
    private static final long DRAIN_SECONDS = 5;

    private final Path path;
    private final long maxBytes;
    private final int nodeId;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(work -> new Thread(work, "keelson-audit"));

    // Guarded by this.
    private final List<String> queue = new ArrayList<>();
    private long queuedChars;
    private long lostLines;
    private boolean isClosed;

    private boolean isFailing;

    /** @throws IOException if it cannot be written */
    AuditFile(Path path, long maxBytes, int nodeId) throws IOException {
        this.path = path;
        this.maxBytes = maxBytes;
        this.nodeId = nodeId;
        open().close();
    }

    @Override
    public synchronized void append(String line, boolean isVital) {
        if (isClosed || queuedChars > (isVital ? MAX_QUEUED_CHARS : MAX_QUEUED_CHARS / 2)) {
            lostLines++;
            return;
        }
        if (queue.isEmpty()) {
            thread.execute(this::drain);
        }
        queue.add(line);
        queuedChars += line.length();
    }

    @Override
    public void close() {
        synchronized (this) {
            isClosed = true;
        }
        thread.shutdown();
        try {
            if (!thread.awaitTermination(DRAIN_SECONDS, TimeUnit.SECONDS)) {
                LOG.warn("The audit log's last lines are still unwritten after {} s", DRAIN_SECONDS);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void drain() {
        List<String> lines;
        long lost;
        synchronized (this) {
            lines = List.copyOf(queue);
            lost = lostLines;
            queue.clear();
            queuedChars = 0;
            lostLines = 0;
        }
        try {
            String gap = lost == 0
                    ? ""
                    : new AuditLine(System.currentTimeMillis(), nodeId, "gap").with("lines", lost) + "\n";
            write((isFailing ? "\n" : "") + gap + String.join("\n", lines) + "\n");
            isFailing = false;
        } catch (IOException cause) {
            if (!isFailing) {
                LOG.error(
                        "Cannot write the audit log, so its lines are being lost: {}. Free its disk.",
                        UserText.escape(cause.toString()));
            }
            isFailing = true;
            synchronized (this) {
                lostLines += lost + lines.size();
            }
        }
    }

    /** It opens the file anew each time, so another program may move it away. */
    private void write(String text) throws IOException {
        if (Files.exists(path) && Files.size(path) >= maxBytes) {
            for (int age = OLD_FILES; age > 0; age--) {
                if (Files.exists(ofAge(age - 1))) {
                    Files.move(ofAge(age - 1), ofAge(age), StandardCopyOption.REPLACE_EXISTING);
                }
            }
        }
        try (FileChannel file = open()) {
            for (ByteBuffer bytes = UTF_8.encode(text); bytes.hasRemaining(); ) {
                file.write(bytes);
            }
            if (Files.isRegularFile(path)) {
                file.force(false);
            }
        }
    }

    private FileChannel open() throws IOException {
        Set<StandardOpenOption> options =
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE, StandardOpenOption.APPEND);
        return FileChannel.open(
                path, options, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-r-----")));
    }

    private Path ofAge(int age) {
        return age == 0 ? path : path.resolveSibling(path.getFileName() + "." + age);
    }
}
