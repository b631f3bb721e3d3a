package io.keelson.broker;

import io.keelson.batch.RecordBatch;
import io.keelson.proto.v1.Isolation;
import io.keelson.replication.CommittedLog;
import io.keelson.replication.Leader;
import java.util.OptionalLong;

/**
 * Where a batch went.
 *
 * @param leaderEpoch that of the leader that wrote it, or negative if the log has forgotten
 * @param appendTimeMillis the timestamp of its records, if the topic gives them the leader's
 */
public record Written(long baseOffset, int leaderEpoch, long logStartOffset, OptionalLong appendTimeMillis) {
    static Written of(RecordBatch batch, long baseOffset, Leader leader) {
        CommittedLog log = leader.committed(Isolation.READ_UNCOMMITTED);
        return new Written(
                baseOffset,
                log.epochAt(baseOffset),
                log.startOffset(),
                batch.hasAppendTime() ? OptionalLong.of(batch.maxTimestampMillis()) : OptionalLong.empty());
    }
}
