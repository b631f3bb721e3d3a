package io.keelson.client.produce;

import io.keelson.batch.RecordBatch;
import io.keelson.client.Trouble;
import io.keelson.model.Refusal;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Numbers a partition's batches outside transactions. The epoch is the partition's own, so that to recover from a gap
 * here disturbs no batch of another partition.
 */
final class IdempotentNumbering implements Numbering {
    private final ProducerIds ids;
    private long producerId = RecordBatch.NO_PRODUCER_ID;
    private boolean needsId = true;
    private short epoch;
    private int nextSequence;

    IdempotentNumbering(ProducerIds ids) {
        this.ids = ids;
    }

    @Override
    public @Nullable Identity next(int recordCount) {
        if (needsId) {
            OptionalLong id = ids.otherThan(producerId);
            if (id.isEmpty()) {
                return null;
            }
            producerId = id.getAsLong();
            needsId = false;
            epoch = 0;
        }
        Identity identity = new Identity(producerId, epoch, nextSequence, false);
        nextSequence = RecordBatch.sequenceAfter(nextSequence, recordCount);
        return identity;
    }

    @Override
    public void onFailure(Trouble why) {
        // A failed record does not stop the later ones.
    }

    /** Starts again from sequence 0. The first such batch to be written shuts out all that were numbered before. */
    @Override
    public void restart() {
        nextSequence = 0;
        if (epoch == Short.MAX_VALUE) {
            needsId = true;
        } else {
            epoch++;
        }
    }

    @Override
    public @Nullable Refusal obstacle() {
        return needsId ? ids.lastRefusal() : null;
    }
}
