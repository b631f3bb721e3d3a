package io.keelson.broker;

import io.keelson.model.Refusal;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.TimedOffset;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The answer to a question about a partition's offsets.
 *
 * @param offset absent when refused, and when no record is as late as the time asked for
 * @param timestampMillis the record's, for a question by time
 * @param knownHighWatermark when the end of the log is in doubt: how far it is certainly committed
 * @param retentionUsed for a question about unread records: how near retention is to deleting the first, up to 1
 * @param leaderEpoch that of the offset, or -1
 */
public record OffsetFound(
        OptionalLong offset,
        OptionalLong timestampMillis,
        Optional<Refusal> refusal,
        OptionalLong knownHighWatermark,
        double retentionUsed,
        int leaderEpoch) {
    static final OffsetFound NOTHING = new OffsetFound(
            OptionalLong.empty(),
            OptionalLong.empty(),
            Optional.empty(),
            OptionalLong.empty(),
            0,
            EpochHistory.NO_EPOCH);

    static OffsetFound at(long offset) {
        return new OffsetFound(
                OptionalLong.of(offset),
                OptionalLong.empty(),
                Optional.empty(),
                OptionalLong.empty(),
                0,
                EpochHistory.NO_EPOCH);
    }

    static OffsetFound at(TimedOffset record) {
        return new OffsetFound(
                OptionalLong.of(record.offset()),
                OptionalLong.of(record.timestampMillis()),
                Optional.empty(),
                OptionalLong.empty(),
                0,
                EpochHistory.NO_EPOCH);
    }

    public static OffsetFound refused(Refusal refusal) {
        return new OffsetFound(
                OptionalLong.empty(),
                OptionalLong.empty(),
                Optional.of(refusal),
                OptionalLong.empty(),
                0,
                EpochHistory.NO_EPOCH);
    }

    static OffsetFound inDoubt(Refusal doubt, long knownHighWatermark) {
        return new OffsetFound(
                OptionalLong.empty(),
                OptionalLong.empty(),
                Optional.of(doubt),
                OptionalLong.of(knownHighWatermark),
                0,
                EpochHistory.NO_EPOCH);
    }

    OffsetFound having(double usedOfRetention) {
        return new OffsetFound(offset, timestampMillis, refusal, knownHighWatermark, usedOfRetention, leaderEpoch);
    }

    OffsetFound inEpoch(int epoch) {
        return new OffsetFound(offset, timestampMillis, refusal, knownHighWatermark, retentionUsed, epoch);
    }
}
