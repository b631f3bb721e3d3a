package io.keelson.server;

import io.keelson.model.CannotRunException;
import io.keelson.model.UserText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells scripts which process a node is. It is written only once the node holds its ports and its data folder. */
record PidFile(Path path) implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PidFile.class);

    static PidFile write(Path path) {
        Path draft = path.resolveSibling(path.getFileName() + ".new");
        try {
            Files.writeString(draft, ProcessHandle.current().pid() + "\n");
            Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException cause) {
            throw new CannotRunException(
                    ("Cannot write the process id to %s. Point pid.file into a folder that exists and that"
                                    + " this user may write to.")
                            .formatted(UserText.quote(path.toString())),
                    cause);
        }
        return new PidFile(path);
    }

    @Override
    public void close() {
        try {
            Files.deleteIfExists(path);
        } catch (IOException cause) {
            LOG.warn("Could not remove the pid file: {}", UserText.escape(cause.toString()));
        }
    }
}
