package io.keelson.replication.log;

/**
 * Why a log went offline.
 *
 * @param description names the partition, the file and the offsets, as far as they are known
 */
public record LogFault(Kind kind, String description) {
    /** What went wrong. Whichever it is, the replica can no longer vouch for its copy. */
    public enum Kind {
        /** Bytes that were synced are missing or wrong. */
        DAMAGED,
        /** The disk reported an error. The operation is never tried again. */
        IO_ERROR,
        /** An operator has salvaged the log. The result takes its place when it is replaced, and may lack records. */
        SALVAGED
    }
}
