package io.keelson.client;

import io.keelson.batch.Batches;
import io.keelson.batch.RecordBatch;
import io.keelson.model.Limits;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.ProduceResult;
import java.util.ArrayList;
import java.util.List;

/**
 * One partition's log, which all the nodes of a {@link FakeCluster} share, with a small model of the sequence rules.
 */
public final class FakePartition {
    public final List<RecordBatch> log = new ArrayList<>();
    public Integer leader = 1;
    public int leaderEpoch;
    public long startOffset;
    public long compactedEndOffset;
    public long tombstoneEndOffset;

    /** How its leader refuses the calls of the storage service, if it does. */
    public ErrorCode storageFailure;

    /** How many of a producer's batches it can tell the offset of. */
    public int rememberedBatches = Limits.MAX_BATCHES_IN_FLIGHT;

    public long endOffset() {
        return log.isEmpty() ? 0 : log.get(log.size() - 1).endOffset();
    }

    public List<String> values() {
        return Batches.valuesOf(log);
    }

    /** Appends a batch as it is, and returns its offset. */
    public long append(RecordBatch batch) {
        batch.stamp(endOffset(), leaderEpoch);
        log.add(batch);
        return batch.baseOffset();
    }

    ProduceResult.Builder admit(RecordBatch batch) {
        List<RecordBatch> earlier = log.stream()
                .filter(other -> batch.hasProducer() && other.producerId() == batch.producerId())
                .toList();
        RecordBatch last = earlier.isEmpty() ? null : earlier.get(earlier.size() - 1);
        if (last != null && batch.producerEpoch() < last.producerEpoch()) {
            return refuse(ErrorCode.PRODUCER_FENCED);
        }
        int expected = last == null || batch.producerEpoch() > last.producerEpoch()
                ? 0
                : last.baseSequence() + last.recordCount();
        if (!batch.hasProducer() || batch.baseSequence() == expected) {
            return ProduceResult.newBuilder().setBaseOffset(append(batch));
        }
        if (batch.baseSequence() > expected) {
            return refuse(ErrorCode.OUT_OF_ORDER_SEQUENCE);
        }
        return earlier.stream()
                .skip(Math.max(0, earlier.size() - rememberedBatches))
                .filter(other ->
                        other.producerEpoch() == batch.producerEpoch() && other.baseSequence() == batch.baseSequence())
                .findFirst()
                .map(original -> ProduceResult.newBuilder().setBaseOffset(original.baseOffset()))
                .orElseGet(() -> refuse(ErrorCode.DUPLICATE_SEQUENCE));
    }

    static ProduceResult.Builder refuse(ErrorCode code) {
        return ProduceResult.newBuilder().setFailure(FakeCluster.failure(code));
    }
}
