package io.keelson.client;

/**
 * A consumer group in brief.
 *
 * @param coordinator the id of the node that coordinates it
 */
public record GroupListing(String groupId, State state, int memberCount, int coordinator) {
    /** Later versions may add states, so give a switch a default. */
    public enum State {
        /** It has offsets, and no members. */
        EMPTY,
        /** Some partitions are between owners. */
        REBALANCING,
        STABLE
    }
}
