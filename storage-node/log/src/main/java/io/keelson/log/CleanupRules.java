package io.keelson.log;

import io.keelson.settings.CleanupPolicy;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import java.util.Collection;
import java.util.List;

/** A topic's settings for retention and compaction, and what they call for in a log. All times are append times. */
record CleanupRules(
        boolean deletes,
        boolean compacts,
        long retentionMillis,
        long retentionBytes,
        double minDirtyRatio,
        long minLagMillis,
        long maxLagMillis,
        long tombstoneMillis,
        LogTail.RollPolicy roll) {

    static CleanupRules of(Settings topic) {
        List<CleanupPolicy> policy = topic.get(TopicSettings.CLEANUP_POLICY);
        return new CleanupRules(
                policy.contains(CleanupPolicy.DELETE),
                policy.contains(CleanupPolicy.COMPACT),
                topic.get(TopicSettings.RETENTION_MS),
                topic.get(TopicSettings.RETENTION_BYTES),
                topic.get(TopicSettings.MIN_CLEANABLE_DIRTY_RATIO),
                topic.get(TopicSettings.MIN_COMPACTION_LAG_MS),
                topic.get(TopicSettings.MAX_COMPACTION_LAG_MS),
                topic.get(TopicSettings.DELETE_RETENTION_MS),
                LogTail.RollPolicy.of(topic));
    }

    /** The end of the last segment that retention lets go, among those that end by the limit; or 0. */
    long retainedStartOffset(Collection<Segment> segments, long limitOffset, long nowMillis) {
        long startOffset = 0;
        long laterBytes = Segment.sizeOf(segments);
        for (Segment segment : segments) {
            if (!deletes || segment.endOffset() > limitOffset) {
                break;
            }
            laterBytes -= segment.sizeBytes();
            long ageMillis = nowMillis - segment.lastAppendMillis();
            if ((retentionMillis >= 0 && ageMillis > retentionMillis)
                    || (retentionBytes >= 0 && laterBytes >= retentionBytes)) {
                startOffset = segment.endOffset();
            } else if (ageMillis >= 0) {
                // Otherwise a wrong clock stamped it, and it goes when a later segment does.
                break;
            }
        }
        return startOffset;
    }

    /** How near retention is to deleting the first of these segments, which are the last of a log. It goes at 1. */
    double retentionUsed(List<Segment> segments, long nowMillis) {
        if (!deletes || segments.isEmpty()) {
            return 0;
        }
        Segment first = segments.get(0);
        double byTime = (double) (nowMillis - first.lastAppendMillis()) / Math.max(1, retentionMillis);
        double bySize = (double) (Segment.sizeOf(segments) - first.sizeBytes()) / Math.max(1, retentionBytes);
        return Math.max(retentionMillis < 0 ? 0 : byTime, retentionBytes < 0 ? 0 : bySize);
    }

    /** The first of these consecutive segments, as far as the minimum lag lets them be compacted. */
    List<Segment> oldEnoughOf(List<Segment> segments, long nowMillis) {
        int count = 0;
        for (int i = 0; i < segments.size(); i++) {
            long ageMillis = nowMillis - segments.get(i).lastAppendMillis();
            if (minLagMillis == 0 || ageMillis >= minLagMillis) {
                count = i + 1;
            } else if (ageMillis >= 0) {
                // As for retention, a later segment vouches for one that a wrong clock stamped.
                break;
            }
        }
        return segments.subList(0, count);
    }

    boolean isOverdue(Segment segment, long nowMillis) {
        return segment.millisFromFirstAppend(nowMillis) >= maxLagMillis;
    }

    /** Whether an active segment must stop growing now, if all of it is to be old enough when it is overdue. */
    boolean mustSeal(Segment active, long nowMillis) {
        return active.millisFromFirstAppend(nowMillis) >= maxLagMillis - minLagMillis;
    }

    /** Retention goes by a segment's latest record, so merging without bound would keep the earliest for ever. */
    long maxMergedMillis() {
        return deletes && retentionMillis >= 0 ? Math.min(retentionMillis, roll.segmentMillis()) : Long.MAX_VALUE;
    }
}
