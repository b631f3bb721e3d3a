package io.keelson.state;

import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import io.keelson.model.UserText;
import java.nio.file.Path;

/** The files are not what was written, so no retry will read them. */
final class DamagedFilesException extends KeelsonException {
    private static final long serialVersionUID = 1;

    DamagedFilesException(Path folder, String cause) {
        super(
                Reason.LOCAL_FILES,
                "The files in %s cannot be read: %s."
                        .formatted(UserText.quote(folder.toString()), UserText.escape(cause)));
    }
}
