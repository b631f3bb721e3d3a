package io.keelson.client;

import java.util.List;
import java.util.OptionalInt;

/**
 * The cluster as one node sees it.
 *
 * @param controller the id of the active controller; empty when there is no quorum, and the rest may be stale
 * @param formatVersion the one that the cluster has finalized
 */
public record ClusterDescription(String id, OptionalInt controller, List<NodeDescription> nodes, int formatVersion) {
    public ClusterDescription {
        nodes = List.copyOf(nodes);
    }
}
