package io.keelson.client;

import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalLong;

/**
 * A move that is under way. Both figures are empty while the partition has no leader.
 *
 * @param sizeBytes of the leader's copy
 * @param copied from 0 to 1: the share of the log's offsets that the slowest new replica has on its disk
 * @param awaited the nodes that must be in sync for the move to end, and are not yet
 */
public record MoveProgress(ReplicaMove move, OptionalLong sizeBytes, OptionalDouble copied, List<Integer> awaited) {
    public MoveProgress {
        awaited = List.copyOf(awaited);
    }
}
