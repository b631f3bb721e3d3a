package io.keelson.client;

import org.jspecify.annotations.Nullable;

/** A send, or a change by {@link Admin}, was not acknowledged. The subclass says whether it may have taken effect. */
public abstract sealed class WriteException extends KeelsonException
        permits NotWrittenException, OutcomeUnknownException {
    private static final long serialVersionUID = 1;

    WriteException(Reason reason, String message, @Nullable Throwable cause) {
        super(reason, message, cause);
    }
}
