package io.keelson.quorum.store;

import io.keelson.proto.peer.v1.RaftHardState;

/**
 * How far a store has come.
 *
 * @param writeCount rises with every write, even one that shortens the log, so it alone says which of two marks is the
 *     later
 */
record Mark(long writeCount, long storeId, long term, int voteNodeId, long voteStoreId, long lastIndex) {
    static final Mark BLANK = new Mark(0, 0, 0, 0, 0, 0);

    static Mark of(long writeCount, RaftHardState state, long lastIndex) {
        return new Mark(
                writeCount,
                state.getStoreId(),
                state.getTerm(),
                state.getVote().getNodeId(),
                state.getVote().getStoreId(),
                lastIndex);
    }

    /** Fails unless a database at this mark has everything that the guard says was confirmed. */
    void requireCovers(Mark guard) throws DamagedStoreException {
        if (writeCount < guard.writeCount) {
            throw new DamagedStoreException(
                    "it has lost writes: it ends at " + position() + ", but " + guard.position() + " was confirmed");
        }
        boolean fits =
                writeCount == guard.writeCount ? equals(guard) : guard.writeCount == 0 || storeId == guard.storeId;
        if (!fits) {
            throw new DamagedStoreException("its database and its guard file belong to different stores");
        }
    }

    private String position() {
        return "write %d (term %d, index %d)".formatted(writeCount, term, lastIndex);
    }
}
