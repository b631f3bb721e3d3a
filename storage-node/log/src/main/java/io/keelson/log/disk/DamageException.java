package io.keelson.log.disk;

import io.keelson.model.UserText;
import java.io.IOException;
import java.nio.file.Path;

/** The disk worked, and what it gave is not what was written. */
public final class DamageException extends IOException {
    private static final long serialVersionUID = 1;

    /** @param problem reads on from the file's name: "is cut short" */
    public DamageException(Path file, String problem) {
        super(UserText.escape(file.toString()) + " " + problem);
    }
}
