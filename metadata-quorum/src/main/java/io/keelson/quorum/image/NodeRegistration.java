package io.keelson.quorum.image;

import io.keelson.model.Address;
import io.keelson.proto.v1.NodeMode;
import io.keelson.settings.Role;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * The latest run of a node.
 *
 * @param epoch the index of the entry that registered it
 * @param incarnationId random for each process
 * @param directoryId random for each data folder
 * @param fenced whether the controller counts it as down
 * @param stopping whether it has said that it is stopping, which fences it for the rest of its epoch
 * @param cleanSinceEpoch every earlier run from this epoch on stopped cleanly, on this same folder
 * @param formatVersion the newest metadata format that it reads
 * @param mode what the operator wants of it, which carries over from run to run
 */
public record NodeRegistration(
        int id,
        long epoch,
        UUID incarnationId,
        UUID directoryId,
        List<Role> roles,
        Optional<String> rack,
        Address clientAddress,
        Address peerAddress,
        Optional<Address> kafkaAddress,
        boolean fenced,
        boolean stopping,
        long cleanSinceEpoch,
        int formatVersion,
        NodeMode mode) {
    public NodeRegistration {
        roles = List.copyOf(roles);
    }

    public boolean isStorage() {
        return roles.contains(Role.STORAGE);
    }

    public boolean isActive() {
        return mode == NodeMode.NODE_MODE_ACTIVE;
    }

    public boolean isLeaving() {
        return mode == NodeMode.NODE_MODE_LEAVING;
    }

    NodeRegistration with(boolean isFenced, boolean isStopping, NodeMode nextMode) {
        return new NodeRegistration(
                id,
                epoch,
                incarnationId,
                directoryId,
                roles,
                rack,
                clientAddress,
                peerAddress,
                kafkaAddress,
                isFenced,
                isStopping,
                cleanSinceEpoch,
                formatVersion,
                nextMode);
    }
}
