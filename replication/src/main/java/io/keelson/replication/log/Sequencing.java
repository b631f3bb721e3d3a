package io.keelson.replication.log;

/** How a producer numbers its records in a partition. */
public enum Sequencing {
    /** On and on, so it may come back in mid-sequence after the partition has forgotten it. */
    CONTINUOUS,
    /** From 0 in each transaction. */
    PER_TRANSACTION
}
