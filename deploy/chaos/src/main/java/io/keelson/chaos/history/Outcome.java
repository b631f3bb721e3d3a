package io.keelson.chaos.history;

/** How a write ended, as its writer was told. */
public enum Outcome {
    COMMITTED,
    /** Certainly not written. */
    REFUSED,
    /** It may be in the log or not, now or later. */
    UNKNOWN,
    /** The writer has not been told yet. */
    PENDING
}
