package io.keelson.coordinator.journal;

import io.keelson.batch.RecordBatch;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The partition that holds a coordinator's records, for one epoch of its leader. Only that coordinator writes to it.
 */
public interface Ledger {
    PartitionId partition();

    int leaderEpoch();

    /** Why the leader may have been replaced. That it has no such doubt is no proof: only a commit is. */
    Optional<Refusal> doubt();

    /** Why nothing can be appended in this turn of the loop. */
    Optional<Refusal> objectionToWrite();

    void append(RecordBatch batch);

    /** Calls back, in a later turn, once all that has been appended is committed, or with why it may never be. */
    void whenCommitted(Consumer<Optional<Refusal>> done);
}
