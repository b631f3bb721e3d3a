package io.keelson.client;

import org.jspecify.annotations.Nullable;

/** The write certainly did not take effect, and never will. It is safe to make it again. */
public final class NotWrittenException extends WriteException {
    private static final long serialVersionUID = 1;

    public NotWrittenException(Reason reason, String message) {
        this(reason, message, null);
    }

    public NotWrittenException(Reason reason, String message, @Nullable Throwable cause) {
        super(reason, message, cause);
    }
}
