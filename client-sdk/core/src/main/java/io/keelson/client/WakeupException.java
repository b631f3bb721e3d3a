package io.keelson.client;

/** Ends a consumer's wait after {@link Consumer#wakeup}. The consumer can still be used. */
public final class WakeupException extends KeelsonException {
    private static final long serialVersionUID = 1;

    public WakeupException() {
        super(Reason.WOKEN, "The consumer was woken up.");
    }
}
