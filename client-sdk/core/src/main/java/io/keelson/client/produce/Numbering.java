package io.keelson.client.produce;

import io.keelson.batch.RecordBatch;
import io.keelson.model.Refusal;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Hands out the identities of one partition's batches. The epoch is the partition's own, so that to recover from a gap
 * here disturbs no batch of another partition.
 */
final class Numbering {
    private final ProducerIds ids;
    private long producerId = RecordBatch.NO_PRODUCER_ID;
    private boolean needsId = true;
    private short epoch;
    private int nextSequence;

    Numbering(ProducerIds ids) {
        this.ids = ids;
    }

    /** The identity of the next batch, or null while a producer id is awaited. */
    @Nullable
    Identity next(int recordCount) {
        if (needsId) {
            OptionalLong id = ids.otherThan(producerId);
            if (id.isEmpty()) {
                return null;
            }
            producerId = id.getAsLong();
            needsId = false;
            epoch = 0;
        }
        Identity identity = new Identity(producerId, epoch, nextSequence);
        nextSequence = RecordBatch.sequenceAfter(nextSequence, recordCount);
        return identity;
    }

    /** Starts again from sequence 0. The first such batch to be written shuts out all that were numbered before. */
    void restart() {
        nextSequence = 0;
        if (epoch == Short.MAX_VALUE) {
            needsId = true;
        } else {
            epoch++;
        }
    }

    /** Why there is no producer id, if that is what holds the partition up. */
    @Nullable
    Refusal obstacle() {
        return needsId ? ids.lastRefusal() : null;
    }
}
