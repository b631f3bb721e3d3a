package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.TopicRules.refuse;

import io.keelson.model.Limits;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.ReplicaList;
import io.keelson.quorum.image.Candidate;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.NodeRegistration;
import io.keelson.quorum.image.PartitionState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Gives new partitions their replicas and their first state, or throws {@link RefusedException}. */
final class NewPartitions {
    /**
     * What is wanted.
     *
     * @param placement the replicas of each, or empty to have them chosen
     */
    record Order(TopicId topic, int count, int factor, int minInSync, List<ReplicaList> placement) {}

    private final Sessions sessions;
    private final ReplicationFactors factors;

    NewPartitions(Sessions sessions, ReplicationFactors factors) {
        this.sessions = sessions;
        this.factors = factors;
    }

    List<PartitionState> place(MetadataImage image, Order order) {
        int existing = image.partitionCount();
        if (existing + order.count() > Limits.MAX_PARTITIONS_PER_CLUSTER) {
            throw refuse(
                    ErrorCode.INVALID_PARTITIONS,
                    "The cluster has %d partitions, and %d more would pass its limit of %d. Ask for fewer, or"
                            + " delete a topic.",
                    existing,
                    order.count(),
                    Limits.MAX_PARTITIONS_PER_CLUSTER);
        }
        List<List<Integer>> placed = order.placement().isEmpty() ? choose(image, order) : accept(image, order);
        return placed.stream()
                .map(replicas -> firstState(image, replicas, order))
                .toList();
    }

    private List<List<Integer>> choose(MetadataImage image, Order order) {
        factors.requireNodesFor(image, order.factor());
        if (image.nodes().values().stream().filter(Placement::mayHost).noneMatch(sessions::isServing)) {
            throw refuse(ErrorCode.UNAVAILABLE, "Every storage node is down. Start one, then try again.");
        }
        return new Placement(image, order.topic(), sessions::isServing).place(order.count(), order.factor());
    }

    private List<List<Integer>> accept(MetadataImage image, Order order) {
        List<ReplicaList> placement = order.placement();
        if (placement.size() != order.count() || placement.get(0).getNodesCount() != order.factor()) {
            throw refuse(
                    ErrorCode.INVALID_PLACEMENT,
                    "The placement has %d partitions of %d replicas. Place the %d new ones, on %d nodes each.",
                    placement.size(),
                    placement.get(0).getNodesCount(),
                    order.count(),
                    order.factor());
        }
        List<List<Integer>> placed =
                placement.stream().map(ReplicaList::getNodesList).toList();
        for (List<Integer> replicas : placed) {
            List<NodeRegistration> nodes =
                    replicas.stream().map(id -> Placement.host(image, id)).toList();
            if (nodes.stream().noneMatch(sessions::isServing)) {
                throw refuse(
                        ErrorCode.INVALID_PLACEMENT,
                        "A partition on %s would have no leader. Start one of those nodes, or choose others.",
                        replicas);
            }
        }
        return placed;
    }

    /**
     * The first ISR is the replicas that are up. Nothing can commit while it is below its minimum, so until then the
     * absent replicas are complete too.
     */
    private PartitionState firstState(MetadataImage image, List<Integer> replicas, Order order) {
        int minInSync = order.minInSync();
        List<Candidate> isr = new ArrayList<>();
        List<Candidate> absent = new ArrayList<>();
        for (int replica : replicas) {
            NodeRegistration node = image.node(replica).orElseThrow();
            (sessions.isServing(node) ? isr : absent).add(Candidate.of(node));
        }
        return new PartitionState(
                replicas,
                isr.get(0).nodeId(),
                0,
                0,
                minInSync,
                isr,
                isr.size() < minInSync ? absent : List.of(),
                Optional.empty(),
                !order.placement().isEmpty());
    }
}
