package io.keelson.client;

import java.util.Optional;

/**
 * A consumer group in brief.
 *
 * @param coordinator the id of the node that coordinates it
 * @param classicType present if its members, or the last that it had, are Kafka clients that speak the classic
 *     protocol: {@code consumer}, {@code connect}, or other text of theirs, which you should escape before you show it
 */
public record GroupListing(
        String groupId, State state, int memberCount, int coordinator, Optional<String> classicType) {
    /** Later versions may add states, so give a switch a default. */
    public enum State {
        /** It has offsets, and no members. */
        EMPTY,
        /** Some partitions are between owners. */
        REBALANCING,
        STABLE
    }
}
