package io.keelson.client;

/** Where a consumer reads when a partition has no position, or one outside its log. */
public enum OffsetReset {
    /** Only records that are committed from now on. */
    LATEST,
    /** From the first record that the log still has. */
    EARLIEST,
    /** Nowhere: a poll throws {@link ReadException} until you seek. */
    NONE
}
