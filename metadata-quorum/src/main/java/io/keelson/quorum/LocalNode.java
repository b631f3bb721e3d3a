package io.keelson.quorum;

import io.keelson.model.Address;
import io.keelson.settings.Role;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/**
 * What this process knows about itself as it starts.
 *
 * @param clientAddress as advertised
 * @param peerAddress as advertised
 * @param clusterId what the data folder records, if it has joined a cluster
 * @param cleanStopEpoch the node epoch of the last run, if that run stopped cleanly
 */
public record LocalNode(
        int id,
        List<Role> roles,
        Optional<String> rack,
        Address clientAddress,
        Address peerAddress,
        UUID directoryId,
        Optional<String> clusterId,
        OptionalLong cleanStopEpoch) {
    public LocalNode {
        roles = List.copyOf(roles);
    }
}
