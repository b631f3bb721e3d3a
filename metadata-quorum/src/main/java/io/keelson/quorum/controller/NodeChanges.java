package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.TopicRules.refuse;

import io.keelson.model.PartitionId;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.MetadataRecord;
import io.keelson.proto.peer.v1.NodeModeChanged;
import io.keelson.proto.peer.v1.NodeRemoved;
import io.keelson.proto.v1.ChangeNodeRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.NodeMode;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.MetadataRecords;
import io.keelson.quorum.image.NodeRegistration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drains and decommissions nodes. */
final class NodeChanges {
    private static final Logger LOG = LoggerFactory.getLogger(NodeChanges.class);

    private long surveyedOffset = -1;
    private Seats surveyedSeats = Seats.NONE;

    static NodeRegistration existing(MetadataImage image, int nodeId) {
        return image.node(nodeId)
                .orElseThrow(() -> refuse(
                        ErrorCode.UNKNOWN_NODE,
                        "The cluster has no node %d. `keelson node list` shows those that it has.",
                        nodeId));
    }

    /** @throws RefusedException before it has added any record */
    ChangeResponse request(Decision decision, Seats seats, ChangeNodeRequest request) {
        MetadataImage image = decision.outcome();
        NodeMode mode = request.getMode();
        if (mode == NodeMode.NODE_MODE_LEAVING && image.cluster().removedNodes().containsKey(request.getNodeId())) {
            return ChangeResponse.getDefaultInstance();
        }
        NodeRegistration node = existing(image, request.getNodeId());
        if (node.mode() == mode) {
            return ChangeResponse.getDefaultInstance();
        }
        if (node.isLeaving() && mode == NodeMode.NODE_MODE_DRAINED) {
            throw refuse(
                    ErrorCode.INVALID_REQUEST,
                    "Node %d is leaving. Let it finish, or undrain it to call that off.",
                    node.id());
        }
        List<String> risks = switch (mode) {
            case NODE_MODE_ACTIVE -> List.of();
            case NODE_MODE_DRAINED -> StopRisks.of(image, seats.voters(), List.of(node.id()));
            case NODE_MODE_LEAVING -> risksOfLeaving(image, seats, node);
            case UNRECOGNIZED ->
                throw refuse(ErrorCode.INVALID_REQUEST, "The controller's release knows no such mode. Upgrade it.");
        };
        if (!risks.isEmpty() && !(request.getForce() && mode == NodeMode.NODE_MODE_DRAINED)) {
            throw refuse(ErrorCode.UNSAFE_CHANGE, "Node %d cannot be spared. %s", node.id(), String.join(" ", risks));
        }
        LOG.info("Node {} is now in mode {}", node.id(), mode);
        decision.add(MetadataRecord.newBuilder()
                .setNodeModeChanged(
                        NodeModeChanged.newBuilder().setNodeId(node.id()).setMode(mode))
                .build());
        return ChangeResponse.newBuilder().addAllWarnings(risks).build();
    }

    /** Removes each node that is leaving, once it has no replica and no seat. Call it before any move is begun. */
    void decide(Decision decision, Seats seats) {
        MetadataImage image = decision.committed();
        if (image.offset() == surveyedOffset && seats.equals(surveyedSeats)) {
            return;
        }
        surveyedOffset = image.offset();
        surveyedSeats = seats;
        for (NodeRegistration node : image.nodes().values()) {
            if (node.isLeaving()
                    && !seats.all().contains(node.id())
                    && image.partitionsWhere(state -> state.replicas().contains(node.id()))
                            .isEmpty()) {
                LOG.info("Node {} is decommissioned", node.id());
                decision.add(MetadataRecord.newBuilder()
                        .setNodeRemoved(NodeRemoved.newBuilder()
                                .setNodeId(node.id())
                                .setDirectoryId(MetadataRecords.toProto(
                                        decision.node(node.id()).orElseThrow().directoryId())))
                        .build());
            }
        }
    }

    private static List<String> risksOfLeaving(MetadataImage image, Seats seats, NodeRegistration node) {
        List<String> risks = new ArrayList<>();
        long hosts = image.nodes().values().stream()
                .filter(other -> other.id() != node.id() && Placement.mayHost(other))
                .count();
        List<PartitionId> crowded = image.livePartitionsWhere(
                state -> state.target().contains(node.id()) && state.target().size() > hosts);
        if (!crowded.isEmpty()) {
            risks.add("These have more replicas than the " + hosts + " storage nodes that would be left: "
                    + StopRisks.names(image, crowded) + ". Add a node, or lower their replication factor.");
        }
        List<PartitionId> offline = image.livePartitionsWhere(
                state -> !state.hasLeader() && state.replicas().contains(node.id()));
        if (!offline.isEmpty()) {
            risks.add("These have no leader to copy from: " + StopRisks.names(image, offline)
                    + ". Bring their nodes back, or accept the loss with `keelson topic elect`"
                    + " or `keelson topic delete`.");
        }
        seats.objectionToLosing(image, node.id()).ifPresent(risks::add);
        return risks;
    }
}
