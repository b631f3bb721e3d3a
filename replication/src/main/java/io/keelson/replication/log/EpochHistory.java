package io.keelson.replication.log;

import static io.keelson.model.Invariant.checkAtMost;

import io.keelson.batch.RecordBatch;
import io.keelson.proto.v1.EpochEnd;
import java.util.ArrayList;
import java.util.List;

/**
 * Where each leader epoch starts in a log. Immutable. An epoch in which nothing was written has no entry: two logs that
 * hold a batch of the same epoch at the same offset agree up to there, so the batches alone decide where logs part.
 *
 * @param starts ascending in both epoch and offset
 */
public record EpochHistory(List<Start> starts) {
    /** Stands for the time before any batch. */
    public static final int NO_EPOCH = -1;

    public static final EpochHistory EMPTY = new EpochHistory(List.of());

    /** The offset of an epoch's first batch. */
    public record Start(int epoch, long offset) {}

    public EpochHistory {
        starts = List.copyOf(starts);
    }

    public int lastEpoch() {
        return starts.isEmpty() ? NO_EPOCH : starts.get(starts.size() - 1).epoch();
    }

    /** The history once this batch is appended: the same object, unless the batch starts an epoch. */
    public EpochHistory after(RecordBatch batch) {
        checkAtMost("the log's last epoch", lastEpoch(), "the next batch's", batch.leaderEpoch(), batch);
        if (batch.leaderEpoch() == lastEpoch()) {
            return this;
        }
        List<Start> longer = new ArrayList<>(starts);
        longer.add(new Start(batch.leaderEpoch(), batch.baseOffset()));
        return new EpochHistory(longer);
    }

    /** The history of the log cut to this end. */
    public EpochHistory truncatedTo(long endOffset) {
        return new EpochHistory(
                starts.stream().filter(start -> start.offset() < endOffset).toList());
    }

    /** The epoch of the batch that holds the offset. */
    public int epochAt(long offset) {
        for (int i = starts.size() - 1; i >= 0; i--) {
            if (starts.get(i).offset() <= offset) {
                return starts.get(i).epoch();
            }
        }
        return NO_EPOCH;
    }

    /** The latest epoch at or below the one given, and where it ends in a log with this end offset. */
    public EpochEnd endOf(int epoch, long logEndOffset) {
        long endOffset = logEndOffset;
        int i = starts.size() - 1;
        for (; i >= 0 && starts.get(i).epoch() > epoch; i--) {
            endOffset = starts.get(i).offset();
        }
        return EpochEnd.newBuilder()
                .setEpoch(i < 0 ? NO_EPOCH : starts.get(i).epoch())
                .setEndOffset(endOffset)
                .build();
    }
}
