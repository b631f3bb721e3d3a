package io.keelson.client.produce;

import io.keelson.client.Trouble;
import io.keelson.model.Refusal;
import org.jspecify.annotations.Nullable;

/** Hands out the identities of one partition's batches, in order. Runs on the loop. */
interface Numbering {
    /** The identity of the next batch, or null if it may not be sent now. */
    @Nullable
    Identity next(int recordCount);

    /** Hears that a batch has failed, or that the partition lacks one. It must not call the lane. */
    void onFailure(Trouble why);

    /** Leaves a gap behind. No batch that has an identity is in doubt, and those that remain ask for new ones. */
    void restart();

    /** Why there is no identity, if a node has said. */
    @Nullable
    Refusal obstacle();
}
