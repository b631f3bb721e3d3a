package io.keelson.client;

/** What a consumer makes of transactions. */
public enum IsolationLevel {
    /** It gets the records of all transactions, even of those that are open or were aborted. */
    READ_UNCOMMITTED,
    /** It gets no record of an aborted transaction, and waits at the first record of one that is open. */
    READ_COMMITTED
}
