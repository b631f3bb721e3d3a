package io.keelson.model;

import static java.util.Objects.requireNonNull;

import io.keelson.proto.v1.ErrorCode;

/** Carries a {@link Refusal} out of code that checks input. It has no stack trace, since it reports no bug. */
public final class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final ErrorCode code;

    public RefusedException(Refusal refusal) {
        super(refusal.message(), null, false, false);
        this.code = refusal.code();
    }

    public Refusal refusal() {
        return new Refusal(code, requireNonNull(getMessage()));
    }
}
