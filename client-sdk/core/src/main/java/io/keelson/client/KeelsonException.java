package io.keelson.client;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** The root of the SDK's errors. Show its message, which gives the cause and the remedy; branch on its reason. */
public class KeelsonException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Reason reason;

    public KeelsonException(Reason reason, String message) {
        this(reason, message, null);
    }

    public KeelsonException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
