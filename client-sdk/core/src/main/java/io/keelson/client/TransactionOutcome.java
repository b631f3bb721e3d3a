package io.keelson.client;

/** How a transaction ended. It is durable, and never changes. */
public enum TransactionOutcome {
    /** All of its records and offsets take effect. */
    COMMITTED,
    /** None of its offsets takes effect, and no {@code read_committed} consumer sees any of its records. */
    ABORTED
}
