package io.keelson.broker;

import io.keelson.batch.RecordBatch;
import io.keelson.proto.v1.Isolation;
import io.keelson.replication.Leader;
import java.util.OptionalLong;

/**
 * Where a batch went.
 *
 * @param appendTimeMillis the timestamp of its records, if the topic gives them the leader's
 */
public record Written(long baseOffset, long logStartOffset, OptionalLong appendTimeMillis) {
    static Written of(RecordBatch batch, long baseOffset, Leader leader) {
        return new Written(
                baseOffset,
                leader.committed(Isolation.READ_UNCOMMITTED).startOffset(),
                batch.hasAppendTime() ? OptionalLong.of(batch.maxTimestampMillis()) : OptionalLong.empty());
    }
}
