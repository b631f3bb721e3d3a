package io.keelson.client;

import java.util.Optional;

/**
 * A node of the cluster.
 *
 * @param address the {@code host:port} where it listens for clients
 * @param isStorage whether it holds partitions
 * @param isController whether it has the controller role; {@link ClusterDescription#controller} is the active one
 * @param isVoter whether it has a vote in the metadata quorum now
 * @param isUp the controller's verdict; with no quorum, whether the node that answered hears from it
 * @param formatVersion the newest that its release can use
 */
public record NodeDescription(
        int id,
        String address,
        Optional<String> rack,
        boolean isStorage,
        boolean isController,
        boolean isVoter,
        boolean isUp,
        Mode mode,
        int formatVersion) {
    /** What the operator wants of a node. */
    public enum Mode {
        ACTIVE,
        /** It keeps its replicas, and leads only where no other node can. */
        DRAINED,
        /** It is being decommissioned. */
        LEAVING
    }
}
