package io.keelson.log;

import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The segments of a log that have not been compacted, as the rules see them at one moment. Owned by the log's loop. */
record Dirt(LogContents contents, long compactedEndOffset, CleanupRules rules, long nowMillis) {
    long sizeBytes() {
        return Segment.sizeOf(below(Long.MAX_VALUE));
    }

    /** The end of those that end by the limit and are old enough, or the compacted end if there are none. */
    long cleanableEndBelow(long limitOffset) {
        List<Segment> cleanable = rules.oldEnoughOf(below(limitOffset), nowMillis);
        return cleanable.isEmpty()
                ? compactedEndOffset
                : cleanable.get(cleanable.size() - 1).endOffset();
    }

    /** Their share of the bytes of the segments that end by the offset. */
    double ratioBelow(long endOffset) {
        return (double) Segment.sizeOf(below(endOffset)) / Math.max(1, Segment.sizeOf(contents.between(0, endOffset)));
    }

    /** Whether those that end by the offset call for a compaction. */
    boolean isDueBelow(long endOffset) {
        return endOffset > compactedEndOffset
                && (ratioBelow(endOffset) >= rules.minDirtyRatio()
                        || below(endOffset).stream().anyMatch(segment -> rules.isOverdue(segment, nowMillis)));
    }

    /** The setting that keeps them from being compacted, if one does. */
    Optional<String> holdBelow(long sealedEndOffset) {
        long endOffset = cleanableEndBelow(sealedEndOffset);
        if (sizeBytes() == 0 || isDueBelow(endOffset)) {
            return Optional.empty();
        }
        if (endOffset > compactedEndOffset) {
            return Optional.of(String.format(
                    Locale.ROOT,
                    "The sealed segments are %.0f%% dirty, and min.cleanable.dirty.ratio is %s. `keelson topic"
                            + " compact` does not wait.",
                    100 * ratioBelow(endOffset),
                    rules.minDirtyRatio()));
        }
        return Optional.of(
                cleanableEndBelow(Long.MAX_VALUE) == compactedEndOffset
                        ? "The dirty segments have records younger than min.compaction.lag.ms."
                        : "The dirty records are in the active segment, until segment.bytes, segment.ms or"
                                + " max.compaction.lag.ms seals it. `keelson topic compact` does not wait.");
    }

    private List<Segment> below(long limitOffset) {
        return contents.between(compactedEndOffset, limitOffset);
    }
}
