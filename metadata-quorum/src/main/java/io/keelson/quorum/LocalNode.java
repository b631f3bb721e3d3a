package io.keelson.quorum;

import io.keelson.model.Address;
import io.keelson.proto.peer.v1.NodeIdentity;
import io.keelson.proto.v1.Id;
import io.keelson.quorum.image.MetadataRecords;
import io.keelson.quorum.image.Release;
import io.keelson.quorum.raft.RaftConfig;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Role;
import io.keelson.settings.Settings;
import io.keelson.settings.VoterAddress;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.random.RandomGenerator;

/**
 * What this process knows about itself as it starts.
 *
 * @param clientAddress as advertised
 * @param peerAddress as advertised
 * @param kafkaAddress as advertised
 * @param clusterId what the data folder records, if it has joined a cluster
 * @param cleanStopEpoch the node epoch of the last run, if that run stopped cleanly
 */
public record LocalNode(
        int id,
        List<Role> roles,
        Optional<String> rack,
        Address clientAddress,
        Address peerAddress,
        Optional<Address> kafkaAddress,
        UUID directoryId,
        Optional<String> clusterId,
        OptionalLong cleanStopEpoch) {
    public LocalNode {
        roles = List.copyOf(roles);
    }

    NodeIdentity newIncarnation(RandomGenerator random) {
        return NodeIdentity.newBuilder()
                .setId(id)
                .setIncarnationId(Id.newBuilder().setHigh(random.nextLong()).setLow(random.nextLong()))
                .setDirectoryId(MetadataRecords.toProto(directoryId))
                .setStorage(roles.contains(Role.STORAGE))
                .setController(roles.contains(Role.CONTROLLER))
                .setRack(rack.orElse(""))
                .setClientAddress(clientAddress.toString())
                .setPeerAddress(peerAddress.toString())
                .setKafkaAddress(kafkaAddress.map(Address::toString).orElse(""))
                .setFormatVersion(Release.newestFormat())
                .build();
    }

    public RaftConfig raftConfig(Settings settings) {
        return raftConfig(id, roles, clusterId, settings);
    }

    /** The same for a node that is not running. */
    public static RaftConfig raftConfig(int id, List<Role> roles, Optional<String> clusterId, Settings settings) {
        return new RaftConfig(
                id,
                settings.get(NodeSettings.CONTROLLER_QUORUM_VOTERS).stream()
                        .map(VoterAddress::nodeId)
                        .toList(),
                roles.contains(Role.CONTROLLER),
                clusterId,
                // So that a silent controller has a successor by the time its own session ends.
                settings.get(NodeSettings.BROKER_SESSION_TIMEOUT_MS) * 3 / 4,
                settings.get(NodeSettings.METADATA_LOG_MAX_RECORD_BYTES_BETWEEN_SNAPSHOTS));
    }
}
