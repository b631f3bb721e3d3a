package io.keelson.client;

import java.util.Set;

/**
 * Hears which partitions a group gives a consumer and takes from it. It is called inside {@code poll},
 * {@code unsubscribe} and {@code close}, on the caller's thread, with only the partitions that change and never with
 * none. It may seek, pause and commit, but not poll, subscribe, assign or close. What it throws comes out of the call
 * that it ran in, and the change still takes effect.
 */
public interface RebalanceListener {
    /** The partitions are now this consumer's, and none of their records has been returned. Seek here if you must. */
    default void onPartitionsAssigned(Set<TopicPartition> partitions) {}

    /** No more of their records will be returned, and no one else has them yet. Finish their work and commit here. */
    default void onPartitionsRevoked(Set<TopicPartition> partitions) {}

    /** The consumer was removed from its group, so others may have them already. Drop their work: a commit fails. */
    default void onPartitionsLost(Set<TopicPartition> partitions) {}
}
