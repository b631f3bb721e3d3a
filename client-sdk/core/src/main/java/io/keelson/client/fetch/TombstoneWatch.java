package io.keelson.client.fetch;

import io.keelson.client.Position;

/**
 * Notices when compaction may have removed a tombstone that a reader needs: one that it has yet to reach, for a value
 * that it has read. A value that was read from a log compacted up to some offset has no tombstone below that offset, so
 * a new reader is not alarmed by what was removed before it began.
 */
final class TombstoneWatch {
    private static final long NOTHING_READ = Long.MAX_VALUE;

    /** No value that the reader holds has a tombstone below this. */
    private long harmlessEndOffset = NOTHING_READ;

    private long reportedEndOffset;

    /** The place at which the reader was put, until a leader has said where the log starts. Otherwise -1. */
    private long bareOffset = -1;

    /** The reader starts anew, with no records in hand. */
    void onFreshStart() {
        harmlessEndOffset = NOTHING_READ;
        reportedEndOffset = 0;
        bareOffset = -1;
    }

    /** Unless it only goes on or skips one record, the reader may hold anything that was ever before the position. */
    void onSeek(long fromOffset, Position to) {
        boolean goesOn = harmlessEndOffset != NOTHING_READ
                && fromOffset >= 0
                && (to.offset() == fromOffset || to.offset() == fromOffset + 1);
        if (!goesOn) {
            harmlessEndOffset = 0;
            reportedEndOffset = 0;
            bareOffset = to.leaderEpoch().isEmpty() ? to.offset() : -1;
        }
    }

    /**
     * Whether a reader that is about to take batches at the offset has been overtaken. It says so once for each time.
     */
    boolean isOvertaken(long offset, Arrival.Marks marks) {
        if (bareOffset == marks.startOffset()) {
            onFreshStart(); // That seek was a way to ask for the beginning.
        }
        bareOffset = -1;
        boolean isOvertaken =
                marks.tombstoneEndOffset() > Math.max(offset, Math.max(harmlessEndOffset, reportedEndOffset));
        if (isOvertaken) {
            reportedEndOffset = marks.tombstoneEndOffset();
        }
        harmlessEndOffset = Math.min(harmlessEndOffset, marks.compactedEndOffset());
        return isOvertaken;
    }
}
