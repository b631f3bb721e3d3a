package io.keelson.quorum.controller;

import io.keelson.model.Limits;
import io.keelson.proto.v1.ChangeQuorumRequest;
import io.keelson.proto.v1.NodeMode;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.NodeRegistration;
import io.keelson.settings.Role;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Who has a place in the quorum, and how the places of nodes that are leaving pass to others.
 *
 * @param voters the nodes that vote now
 * @param all those, with any whose seat is vacant or whose removal is not yet committed
 */
record Seats(List<Integer> voters, List<Integer> all) {
    static final Seats NONE = new Seats(List.of(), List.of());

    private static final int SAFE_COUNT = 3;

    /** A quorum that survives the loss of a node must go on doing so, and must have its majority up. */
    Optional<String> objectionToLosing(MetadataImage image, int nodeId) {
        if (!all.contains(nodeId)) {
            return Optional.empty();
        }
        List<Integer> staying =
                all.stream().filter(id -> id != nodeId && !isLeaving(image, id)).toList();
        long successors = Math.min(spares(image).count(), all.size() - staying.size());
        if (staying.size() + successors < (all.size() >= SAFE_COUNT ? SAFE_COUNT : 1)) {
            return Optional.of("It is one of the voters " + all + ", and no node can take its vote. Start one with"
                    + " process.roles=storage,controller, or accept a smaller quorum with `keelson quorum remove`.");
        }
        return objectionToMajority(image, staying, successors);
    }

    /** For a removal that an operator asks for. Raft makes its own check, but knows nothing of drained nodes. */
    Optional<String> objectionToRemoving(MetadataImage image, int nodeId) {
        List<Integer> staying = voters.stream().filter(id -> id != nodeId).toList();
        return voters.contains(nodeId) ? objectionToMajority(image, staying, 0) : Optional.empty();
    }

    /** A successor is added before a voter is removed. The controller's own seat goes last, since it must hand over. */
    Optional<ChangeQuorumRequest> nextChange(MetadataImage image, int controllerId) {
        Optional<Integer> leaver =
                all.stream().filter(id -> isLeaving(image, id)).min(Comparator.comparing(id -> id == controllerId));
        if (leaver.isEmpty()) {
            return Optional.empty();
        }
        boolean isOdd = all.size() % 2 == 1;
        Optional<Integer> successor = spares(image).findFirst().filter(any -> isOdd && all.size() < Limits.MAX_VOTERS);
        if (successor.isPresent()) {
            return Optional.of(ChangeQuorumRequest.newBuilder()
                    .setNodeId(successor.get())
                    .setVoter(true)
                    .build());
        }
        return leaver.filter(any -> !isOdd || all.size() > SAFE_COUNT)
                .map(id -> ChangeQuorumRequest.newBuilder().setNodeId(id).build());
    }

    private Optional<String> objectionToMajority(MetadataImage image, List<Integer> staying, long successors) {
        List<Integer> steady = staying.stream()
                .filter(id -> voters.contains(id)
                        && image.node(id)
                                .filter(node -> !node.fenced() && node.mode() != NodeMode.NODE_MODE_DRAINED)
                                .isPresent())
                .toList();
        return steady.size() + successors > (staying.size() + successors) / 2
                ? Optional.empty()
                : Optional.of("That would cost the quorum: of the voters " + staying + ", only " + steady
                        + " are up and not drained. Bring the others back, or add a voter first.");
    }

    private Stream<Integer> spares(MetadataImage image) {
        return image.nodes().values().stream()
                .filter(node -> node.roles().contains(Role.CONTROLLER) && node.isActive() && !node.fenced())
                .map(NodeRegistration::id)
                .filter(id -> !all.contains(id));
    }

    private static boolean isLeaving(MetadataImage image, int nodeId) {
        return image.node(nodeId).filter(NodeRegistration::isLeaving).isPresent();
    }
}
