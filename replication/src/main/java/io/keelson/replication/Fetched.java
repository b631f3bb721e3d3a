package io.keelson.replication;

import io.keelson.model.Refusal;
import io.keelson.proto.v1.Isolation;
import io.keelson.replication.log.LogSlice;
import java.util.Optional;

/**
 * What one read of a partition gave.
 *
 * @param nextOffset where to read next; with {@code LOG_DIVERGED}, where the reader's history and the log part
 * @param compactedEndOffset as it was before the read
 * @param tombstoneEndOffset as it was after the read
 * @param refusal if present, there are no batches, and an offset that is not known is -1
 */
public record Fetched(
        LogSlice slice,
        long nextOffset,
        long logStartOffset,
        long highWatermark,
        long stableOffset,
        long compactedEndOffset,
        long tombstoneEndOffset,
        Optional<Refusal> refusal) {
    public static Fetched refused(Refusal refusal) {
        return new Fetched(LogSlice.EMPTY, -1, -1, -1, -1, -1, -1, Optional.of(refusal));
    }

    /** With gaps in the place of markers and of aborted batches. */
    public Fetched filtered() {
        return new Fetched(
                slice.filtered(),
                nextOffset,
                logStartOffset,
                highWatermark,
                stableOffset,
                compactedEndOffset,
                tombstoneEndOffset,
                refusal);
    }

    /** Whether there was more that the reader could have had. */
    public boolean isBehind(Isolation isolation) {
        return nextOffset < endOffset(isolation);
    }

    /** How far such a reader may go. */
    public long endOffset(Isolation isolation) {
        return isolation == Isolation.READ_UNCOMMITTED ? highWatermark : stableOffset;
    }
}
