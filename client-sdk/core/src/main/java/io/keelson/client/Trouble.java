package io.keelson.client;

/**
 * Why a client is not making progress, or has lost records. See {@link TroubleListener}.
 *
 * @param message the cause and the remedy, for a person to read
 */
public record Trouble(Reason reason, String message) {
    /** What the failure says. */
    public static Trouble of(KeelsonException failure) {
        return new Trouble(failure.reason(), failure.getMessage());
    }
}
