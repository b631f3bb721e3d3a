package io.keelson.quorum.controller;

import io.keelson.model.PartitionId;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.NodeMode;
import io.keelson.quorum.image.Candidate;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.NodeRegistration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What it would cost if some nodes stopped now. Those that are drained may stop at any moment, so they count too. */
public final class StopRisks {
    private static final int MAX_NAMED = 20;

    private StopRisks() {}

    /**
     * One sentence for each cost, with its remedy.
     *
     * @throws RefusedException if the cluster has no such node
     */
    public static List<String> of(MetadataImage image, List<Integer> voters, List<Integer> nodeIds) {
        Set<Integer> stopping = new TreeSet<>(nodeIds);
        stopping.removeIf(id -> NodeChanges.existing(image, id).fenced());
        List<Integer> drained = image.nodes().values().stream()
                .filter(node -> node.mode() == NodeMode.NODE_MODE_DRAINED && !nodeIds.contains(node.id()))
                .map(NodeRegistration::id)
                .toList();
        Predicate<Integer> stays = id -> !stopping.contains(id)
                && !drained.contains(id)
                && image.node(id).filter(node -> !node.fenced()).isPresent();

        List<String> risks = new ArrayList<>();
        List<Integer> left = voters.stream().filter(stays).toList();
        if (voters.stream().anyMatch(stopping::contains) && left.size() <= voters.size() / 2) {
            risks.add("The quorum would be lost: of the voters " + voters + ", only " + left
                    + " would be up. Bring back the others, or add voters.");
        }
        List<PartitionId> starved = image.livePartitionsWhere(state -> stopping.stream()
                        .anyMatch(state::isInSync)
                && state.isr().stream().map(Candidate::nodeId).filter(stays).count() < state.minInSync());
        if (!starved.isEmpty()) {
            risks.add("These would have fewer than min.insync.replicas in sync, and refuse writes: "
                    + names(image, starved)
                    + ". Wait for their replicas to catch up, or raise their replication factor.");
        }
        if (!risks.isEmpty() && !drained.isEmpty()) {
            risks.add("Nodes " + drained + " are drained, and count as stopped. Undrain them first.");
        }
        return risks;
    }

    static String names(MetadataImage image, List<PartitionId> partitions) {
        String named = partitions.stream().limit(MAX_NAMED).map(image::nameOf).collect(Collectors.joining(", "));
        return partitions.size() > MAX_NAMED ? named + " and " + (partitions.size() - MAX_NAMED) + " more" : named;
    }
}
