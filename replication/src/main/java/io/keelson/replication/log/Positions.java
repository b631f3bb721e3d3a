package io.keelson.replication.log;

import io.keelson.proto.v1.EpochEnd;

/** Places in a partition's history, each the epoch of a batch and the offset after it. */
public final class Positions {
    /** Before any batch. */
    public static final EpochEnd ORIGIN = of(EpochHistory.NO_EPOCH, 0);

    private Positions() {}

    public static EpochEnd of(int epoch, long endOffset) {
        return EpochEnd.newBuilder().setEpoch(epoch).setEndOffset(endOffset).build();
    }

    /** A later epoch comes after an earlier one even at a lower offset, which takes an unclean election. */
    public static boolean isBefore(EpochEnd one, EpochEnd other) {
        return one.getEpoch() != other.getEpoch()
                ? one.getEpoch() < other.getEpoch()
                : one.getEndOffset() < other.getEndOffset();
    }
}
