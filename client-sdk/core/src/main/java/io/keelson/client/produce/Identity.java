package io.keelson.client.produce;

import io.keelson.batch.RecordBatch;

/** What lets a partition tell a repeat of a batch from a new one. */
record Identity(long producerId, short epoch, int baseSequence, boolean isTransactional) {
    static final Identity NONE = new Identity(RecordBatch.NO_PRODUCER_ID, (short) -1, -1, false);
}
