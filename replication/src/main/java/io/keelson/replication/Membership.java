package io.keelson.replication;

import io.keelson.model.Address;
import java.util.List;

/**
 * This run of this node, and the other storage nodes that are up.
 *
 * @param peers in order of node id
 */
public record Membership(String clusterId, int nodeId, long nodeEpoch, List<Peer> peers) {
    /** One run of another node. */
    public record Peer(int nodeId, long nodeEpoch, Address address) {}

    public Membership {
        peers = List.copyOf(peers);
    }
}
