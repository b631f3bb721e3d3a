package io.keelson.client;

import java.time.Duration;
import java.util.List;

/**
 * A transactional id, and its transaction: the one that is open or ending, or else the next.
 *
 * @param age how long ago that began; zero when idle
 * @param coordinator the id of the node that coordinates it
 * @param partitions empty in a listing. One of {@code __groups} stands for the offsets that it commits.
 */
public record TransactionDescription(
        String transactionalId,
        State state,
        long producerId,
        int producerEpoch,
        Duration age,
        Duration timeout,
        int coordinator,
        List<TopicPartition> partitions) {
    /** Later versions may add states, so give a switch a default. */
    public enum State {
        IDLE,
        OPEN,
        /** The outcome is durable, and some partitions have yet to hear of it. */
        COMMITTING,
        ABORTING
    }

    public TransactionDescription {
        partitions = List.copyOf(partitions);
    }
}
