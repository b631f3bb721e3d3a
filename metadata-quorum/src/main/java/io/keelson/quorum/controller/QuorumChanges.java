package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.TopicRules.refuse;

import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ChangeQuorumRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.NodeRegistration;
import io.keelson.quorum.raft.RaftNode;
import io.keelson.settings.Role;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes changes of the voters to Raft, while this node is its active leader. Runs on the control loop. */
final class QuorumChanges {
    private static final Logger LOG = LoggerFactory.getLogger(QuorumChanges.class);

    private final RaftNode raft;
    private String lastObstacle = "";

    QuorumChanges(RaftNode raft) {
        this.raft = raft;
    }

    Seats seats() {
        return new Seats(raft.voterIds(), raft.seatIds());
    }

    /** Takes the next step. There is no answer until the change is committed, so the caller asks again. */
    Optional<ChangeResponse> request(MetadataImage image, ChangeQuorumRequest request) {
        try {
            if (request.getVoter()) {
                requireFit(NodeChanges.existing(image, request.getNodeId()));
            } else if (!raft.seatIds().contains(request.getNodeId())) {
                NodeChanges.existing(image, request.getNodeId());
            }
            Optional<String> objection =
                    request.getVoter() ? Optional.empty() : seats().objectionToRemoving(image, request.getNodeId());
            if (objection.isPresent()) {
                throw refuse(ErrorCode.UNSAFE_CHANGE, "%s", objection.get());
            }
            return step(request)
                    ? Optional.of(ChangeResponse.newBuilder()
                            .addAllWarnings(warnings())
                            .build())
                    : Optional.empty();
        } catch (RefusedException refused) {
            return Optional.of(ChangeResponse.newBuilder()
                    .setFailure(refused.refusal().toProto())
                    .build());
        }
    }

    /** Takes the next step in passing on the votes of nodes that are leaving. */
    void relieve(MetadataImage image) {
        try {
            seats().nextChange(image, raft.nodeId()).ifPresent(this::step);
        } catch (RefusedException refused) {
            if (!lastObstacle.equals(refused.refusal().message())) {
                lastObstacle = refused.refusal().message();
                LOG.warn("A node that is leaving keeps its vote for now. {}", lastObstacle);
            }
        }
    }

    private boolean step(ChangeQuorumRequest request) {
        return raft.changeSeat(request.getNodeId(), request.getVoter());
    }

    private List<String> warnings() {
        List<Integer> seats = raft.seatIds();
        return List.of(
                seats.size() % 2 == 1
                        ? "Make controller.quorum.voters name the nodes " + seats
                                + " in every node's file, before that node next starts."
                        : "The voters are " + seats
                                + ". An even number survives no more failures than one fewer, so add"
                                + " or remove another.");
    }

    private static void requireFit(NodeRegistration node) {
        if (!node.roles().contains(Role.CONTROLLER)) {
            throw refuse(
                    ErrorCode.INVALID_REQUEST,
                    "Node %d lacks the controller role. Add it to its process.roles, and restart it.",
                    node.id());
        }
        if (node.isLeaving()) {
            throw refuse(ErrorCode.INVALID_REQUEST, "Node %d is leaving. Choose another, or undrain it.", node.id());
        }
    }
}
