package io.keelson.client;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * How far a group has got in one partition.
 *
 * @param committedOffset the next record that it will read, if it has committed
 * @param metadata what was committed with that
 * @param owner the member that reads the partition, if one does
 * @param log absent while the partition has no leader
 */
public record GroupProgress(
        TopicPartition topicPartition,
        OptionalLong committedOffset,
        String metadata,
        Optional<MemberDescription> owner,
        Optional<Log> log) {
    /**
     * The partition's log, seen from the group's offset.
     *
     * @param unreadAge how old the first unread record is by its timestamp; absent if there is none, or no offset
     * @param retentionUsed how near retention is to deleting that record, by time or by size. It goes at 1.
     */
    public record Log(long startOffset, long endOffset, Optional<Duration> unreadAge, double retentionUsed) {}

    /** The offsets from the committed one to the end, or 0 if none of them holds a record. */
    public OptionalLong lag() {
        if (committedOffset.isEmpty() || log.isEmpty()) {
            return OptionalLong.empty();
        }
        boolean isBehind = log.get().unreadAge.isPresent() || overtaken() > 0;
        return OptionalLong.of(isBehind ? Math.max(0, log.get().endOffset - committedOffset.getAsLong()) : 0);
    }

    /** How many offsets were deleted before the group had read them. */
    public long overtaken() {
        return Math.max(0, log.map(Log::startOffset).orElse(0L) - committedOffset.orElse(Long.MAX_VALUE));
    }
}
