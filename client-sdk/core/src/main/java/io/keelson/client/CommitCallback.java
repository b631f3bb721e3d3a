package io.keelson.client;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hears how a commit ended. Callbacks run in the order of their commits, on the client's callback thread. */
@FunctionalInterface
public interface CommitCallback {
    /** The failure is null if the offsets were committed. Do not commit them again: later ones may have followed. */
    void onOutcome(Map<TopicPartition, OffsetAndMetadata> offsets, @Nullable KeelsonException failure);
}
