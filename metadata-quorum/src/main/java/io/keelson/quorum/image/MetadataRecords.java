package io.keelson.quorum.image;

import io.keelson.model.Address;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.CandidateRecord;
import io.keelson.proto.peer.v1.MetadataRecord;
import io.keelson.proto.peer.v1.NodeIdentity;
import io.keelson.proto.peer.v1.NodeSnapshot;
import io.keelson.proto.peer.v1.PartitionChanged;
import io.keelson.proto.peer.v1.PartitionRecord;
import io.keelson.proto.v1.Id;
import io.keelson.settings.Role;
import io.keelson.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/** Turns the image's values into the messages of the metadata log, and back. */
public final class MetadataRecords {
    private MetadataRecords() {}

    public static MetadataRecord partitionChanged(PartitionId id, PartitionState state) {
        return MetadataRecord.newBuilder()
                .setPartitionChanged(
                        PartitionChanged.newBuilder().setPartition(id.toProto()).setState(toProto(state)))
                .build();
    }

    public static Id toProto(UUID id) {
        return Id.newBuilder()
                .setHigh(id.getMostSignificantBits())
                .setLow(id.getLeastSignificantBits())
                .build();
    }

    public static UUID uuid(Id id) {
        return new UUID(id.getHigh(), id.getLow());
    }

    static PartitionRecord toProto(PartitionState state) {
        PartitionRecord.Builder record = PartitionRecord.newBuilder()
                .addAllReplicas(state.replicas())
                .setLeader(state.leader())
                .setLeaderEpoch(state.leaderEpoch())
                .setPartitionEpoch(state.partitionEpoch())
                .setMinInSync(state.minInSync())
                .setPinned(state.pinned());
        state.move()
                .ifPresent(move -> record.getMoveBuilder()
                        .addAllFrom(move.from())
                        .addAllTo(move.to())
                        .setEpoch(move.epoch()));
        state.isr().forEach(member -> record.addIsr(toProto(member)));
        state.eligible().forEach(member -> record.addEligible(toProto(member)));
        return record.build();
    }

    private static CandidateRecord toProto(Candidate candidate) {
        return CandidateRecord.newBuilder()
                .setNodeId(candidate.nodeId())
                .setNodeEpoch(candidate.nodeEpoch())
                .setLost(candidate.lost())
                .setDamage(candidate.damage())
                .build();
    }

    static NodeSnapshot toProto(NodeRegistration node) {
        return NodeSnapshot.newBuilder()
                .setNode(NodeIdentity.newBuilder()
                        .setId(node.id())
                        .setIncarnationId(toProto(node.incarnationId()))
                        .setDirectoryId(toProto(node.directoryId()))
                        .setStorage(node.isStorage())
                        .setController(node.roles().contains(Role.CONTROLLER))
                        .setRack(node.rack().orElse(""))
                        .setClientAddress(node.clientAddress().toString())
                        .setPeerAddress(node.peerAddress().toString())
                        .setKafkaAddress(
                                node.kafkaAddress().map(Address::toString).orElse(""))
                        .setFormatVersion(node.formatVersion()))
                .setEpoch(node.epoch())
                .setCleanSinceEpoch(node.cleanSinceEpoch())
                .setFenced(node.fenced())
                .setStopping(node.stopping())
                .setMode(node.mode())
                .build();
    }

    static PartitionState partition(PartitionRecord record) {
        return new PartitionState(
                record.getReplicasList(),
                record.getLeader(),
                record.getLeaderEpoch(),
                record.getPartitionEpoch(),
                record.getMinInSync(),
                candidates(record.getIsrList()),
                candidates(record.getEligibleList()),
                Optional.of(record.getMove())
                        .filter(any -> record.hasMove())
                        .map(move -> new Move(move.getFromList(), move.getToList(), move.getEpoch())),
                record.getPinned());
    }

    static NodeRegistration node(NodeSnapshot snapshot) {
        NodeIdentity node = snapshot.getNode();
        List<Role> roles = new ArrayList<>();
        if (node.getStorage()) {
            roles.add(Role.STORAGE);
        }
        if (node.getController()) {
            roles.add(Role.CONTROLLER);
        }
        return new NodeRegistration(
                node.getId(),
                snapshot.getEpoch(),
                uuid(node.getIncarnationId()),
                uuid(node.getDirectoryId()),
                roles,
                Optional.of(node.getRack()).filter(rack -> !rack.isEmpty()),
                Address.parse(node.getClientAddress()),
                Address.parse(node.getPeerAddress()),
                Optional.of(node.getKafkaAddress())
                        .filter(address -> !address.isEmpty())
                        .map(Address::parse),
                snapshot.getFenced(),
                snapshot.getStopping(),
                snapshot.getCleanSinceEpoch(),
                node.getFormatVersion(),
                snapshot.getMode());
    }

    /** The controller checked these when it wrote them. Checking again would make replay depend on the release. */
    static Settings settings(Map<String, String> given) {
        return new Settings(new TreeMap<>(given));
    }

    private static List<Candidate> candidates(List<CandidateRecord> records) {
        return records.stream()
                .map(each -> new Candidate(each.getNodeId(), each.getNodeEpoch(), each.getLost(), each.getDamage()))
                .toList();
    }
}
