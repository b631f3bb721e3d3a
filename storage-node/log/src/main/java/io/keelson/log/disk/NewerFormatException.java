package io.keelson.log.disk;

import io.keelson.model.UserText;
import java.io.IOException;
import java.nio.file.Path;

/** A file is intact, and was written in a format that this release does not know. */
public final class NewerFormatException extends IOException {
    private static final long serialVersionUID = 1;

    NewerFormatException(Path file, int version, int knownVersion) {
        super("%s has format version %d, and this release reads version %d"
                .formatted(UserText.escape(file.toString()), version, knownVersion));
    }
}
