package io.keelson.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;

/** The faults and the clients' troubles, with times that match those in the nodes' logs. Thread-safe. */
final class Journal implements AutoCloseable {
    static final String FILE_NAME = "chaos.log";

    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSXXX");

    private final PrintStream out;

    Journal(Path folder) throws IOException {
        out = new PrintStream(new FileOutputStream(folder.resolve(FILE_NAME).toFile()), true, UTF_8);
    }

    void note(String event) {
        out.println(TIME.format(OffsetDateTime.now(ZoneId.systemDefault())) + " " + event);
    }

    @Override
    public void close() {
        out.close();
    }
}
