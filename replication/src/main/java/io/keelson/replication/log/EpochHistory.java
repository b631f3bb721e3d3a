package io.keelson.replication.log;

import static io.keelson.model.Invariant.checkAtMost;

import io.keelson.batch.RecordBatch;
import io.keelson.proto.peer.v1.Loss;
import io.keelson.proto.peer.v1.Origin;
import io.keelson.proto.v1.EpochEnd;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where each leader epoch starts in a log. Immutable. An epoch in which nothing was written has no entry: two logs that
 * hold a batch of the same epoch at the same offset agree up to there, so the batches alone decide where logs part.
 *
 * <p>The one exception is a salvaged log, which keeps the epochs and offsets of the records that it has lost. So its
 * losses are listed too, and two logs agree only as far as those do.
 *
 * @param starts ascending in both epoch and offset
 * @param losses ascending in offset
 */
public record EpochHistory(List<Start> starts, List<Loss> losses) {
    /** Stands for the time before any batch. */
    public static final int NO_EPOCH = -1;

    public static final EpochHistory EMPTY = new EpochHistory(List.of(), List.of());

    /** The offset of an epoch's first batch. */
    public record Start(int epoch, long offset) {}

    public EpochHistory {
        starts = List.copyOf(starts);
        losses = List.copyOf(losses);
    }

    public static EpochHistory before(Origin origin) {
        return new EpochHistory(
                origin.getEpochsList().stream()
                        .map(start -> new Start(start.getEpoch(), start.getOffset()))
                        .toList(),
                origin.getLossesList());
    }

    /** What a log that begins at this offset needs to know of the batches before. */
    public Origin originAt(long offset) {
        EpochHistory before = truncatedTo(offset);
        Origin.Builder origin = Origin.newBuilder().setOffset(offset).addAllLosses(before.losses);
        before.starts.forEach(
                start -> origin.addEpochsBuilder().setEpoch(start.epoch()).setOffset(start.offset()));
        return origin.build();
    }

    /** The position of a log with this history that ends at the offset. */
    public EpochEnd positionAt(long endOffset) {
        return Positions.of(epochAt(endOffset - 1), endOffset);
    }

    public int lastEpoch() {
        return starts.isEmpty() ? NO_EPOCH : starts.get(starts.size() - 1).epoch();
    }

    /** The history once this batch is appended: the same object, unless the batch starts an epoch or is a loss. */
    public EpochHistory after(RecordBatch batch) {
        checkAtMost("the log's last epoch", lastEpoch(), "the next batch's", batch.leaderEpoch(), batch);
        EpochHistory next = this;
        if (batch.leaderEpoch() != lastEpoch()) {
            next = new EpochHistory(with(starts, new Start(batch.leaderEpoch(), batch.baseOffset())), losses);
        }
        if (batch.isLoss()) {
            Loss loss = Loss.newBuilder()
                    .setEpoch(batch.leaderEpoch())
                    .setOffset(batch.baseOffset())
                    .setEndOffset(batch.endOffset())
                    .build();
            next = new EpochHistory(next.starts, with(losses, loss));
        }
        return next;
    }

    /** The history of the log cut to this end. */
    public EpochHistory truncatedTo(long endOffset) {
        return new EpochHistory(
                starts.stream().filter(start -> start.offset() < endOffset).toList(),
                losses.stream().filter(loss -> loss.getOffset() < endOffset).toList());
    }

    /** How far another log agrees with this one, given its losses, and that their epochs agree up to its end. */
    public long agreesUpTo(List<Loss> others, long endOffset) {
        int same = 0;
        while (same < losses.size() && same < others.size() && losses.get(same).equals(others.get(same))) {
            same++;
        }
        long own = same < losses.size() ? losses.get(same).getOffset() : endOffset;
        long other = same < others.size() ? others.get(same).getOffset() : endOffset;
        return Math.min(endOffset, Math.min(own, other));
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
        return Positions.of(i < 0 ? NO_EPOCH : starts.get(i).epoch(), endOffset);
    }

    private static <T> List<T> with(List<T> list, T last) {
        return Stream.concat(list.stream(), Stream.of(last)).toList();
    }
}
