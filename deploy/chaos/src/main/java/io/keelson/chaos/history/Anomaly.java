package io.keelson.chaos.history;

import java.util.Locale;

/** Something that Keelson promises never to do. */
public record Anomaly(Kind kind, String description) {
    /** Which promise was broken. */
    public enum Kind {
        /** A record that was acknowledged or read is absent from a replica. */
        LOST,
        /** Replaying a replica of a compacted topic leaves out a key that has a value. */
        VANISHED,
        /** A replica gives a value that has since been deleted or replaced, or has undone a trim. */
        RESURRECTED,
        /** A record was deleted before the topic's settings or a trim let it go. */
        DELETED_EARLY,
        /** One value is at two offsets. */
        DUPLICATE,
        /** Two values are at one offset, among acknowledgements, readers and replicas. */
        INCONSISTENT_OFFSET,
        /** A write that was reported as certainly not written is in the log. */
        REFUSED_BUT_PRESENT,
        /** A partition holds a value that nobody sent to it. */
        NEVER_SENT,
        /** A transaction that was open or aborted was shown as committed. */
        ABORTED_READ,
        /** Only a part of a committed transaction is there. */
        TORN_TRANSACTION,
        /** The bank's debits and credits do not add up to zero. */
        TOTAL_CHANGED,
        /** A committed write stands after one that its writer sent later. */
        REORDERED,
        /** A reader or a replica jumped over offsets. */
        SKIP,
        /** A reader went back without a seek, or a replica repeats an offset. */
        REWIND,
        /** Something did not finish, although every fault was healed. */
        STUCK,
        /** A node ended without being told to. */
        NODE_EXITED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    @Override
    public String toString() {
        return kind + ": " + description;
    }
}
