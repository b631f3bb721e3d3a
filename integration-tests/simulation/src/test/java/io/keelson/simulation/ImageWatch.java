package io.keelson.simulation;

import io.keelson.model.PartitionId;
import io.keelson.quorum.image.Candidate;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.NodeRegistration;
import io.keelson.quorum.image.PartitionState;
import io.keelson.simulation.world.Host;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks after every step that all nodes agree on the metadata, and that it keeps its own rules. Knows the latest. */
final class ImageWatch {
    private final List<Machine> machines;
    private final long[] checkedOffsets;
    private final Map<Long, MetadataImage> byOffset = new HashMap<>();
    private final Map<PartitionId, Integer> lowestMinimums = new HashMap<>();
    private MetadataImage latest = MetadataImage.EMPTY;
    private long elections;
    private boolean expectsUncleanElection;

    ImageWatch(List<Machine> machines) {
        this.machines = machines;
        this.checkedOffsets = new long[machines.size()];
    }

    /** The newest image that any node has had. */
    MetadataImage latest() {
        return latest;
    }

    /** A leader may not yet have heard that the partition's minimum was raised. */
    int lowestMinimumOf(PartitionId partition) {
        return lowestMinimums.get(partition);
    }

    boolean isCandidate(Host host, PartitionId partition) {
        return machines.stream()
                .filter(node -> node.host() == host)
                .anyMatch(node -> latest.partition(partition)
                        .flatMap(state -> state.candidate(node.id()))
                        .isPresent());
    }

    /** How often a partition has been given another leader. */
    long elections() {
        return elections;
    }

    void expectUncleanElection() {
        expectsUncleanElection = true;
    }

    void check() {
        for (int i = 0; i < checkedOffsets.length; i++) {
            MetadataImage image = machines.get(i).view().image();
            if (image.offset() != checkedOffsets[i]) {
                checkedOffsets[i] = image.offset();
                compare(image, machines.get(i));
            }
        }
    }

    private void compare(MetadataImage image, Machine holder) {
        MetadataImage first = byOffset.putIfAbsent(image.offset(), image);
        if (first != null && !first.equals(image)) {
            throw new AssertionError(
                    "%s has other metadata at offset %d:%n%s%n%s".formatted(holder, image.offset(), image, first));
        }
        if (image.offset() > latest.offset()) {
            image.forEachPartition((id, state) ->
                    checkPartition(image, state, latest.partition(id).orElse(state)));
            image.forEachPartition((id, state) -> lowestMinimums.merge(id, state.minInSync(), Math::min));
            latest = image;
        }
    }

    private void checkPartition(MetadataImage image, PartitionState state, PartitionState before) {
        require(
                state.leaderEpoch() >= before.leaderEpoch() && state.partitionEpoch() >= before.partitionEpoch(),
                "epochs never fall",
                state);
        require(
                state.leader() == before.leader() || state.leaderEpoch() > before.leaderEpoch(),
                "a new leader has a new epoch",
                state);
        require(!state.hasLeader() || state.isInSync(state.leader()), "the ISR holds the leader", state);
        // One image may bring both a shrink and, after it, a higher minimum.
        require(
                expectsUncleanElection
                        || state.isr().size() >= state.minInSync()
                        || state.isr().size() + state.eligible().size()
                                >= Math.min(
                                        Math.min(state.minInSync(), before.minInSync()),
                                        before.isr().size() + before.eligible().size()),
                "candidates are kept while the ISR is below its minimum",
                state);
        require(
                state.replicas().containsAll(before.replicas()) || state.leaderEpoch() > before.leaderEpoch(),
                "dropping a replica takes a new epoch",
                state);
        for (Candidate member : state.isr()) {
            NodeRegistration node = image.node(member.nodeId()).orElseThrow();
            require(
                    !member.lost() && !node.fenced() && node.epoch() == member.nodeEpoch(),
                    "the ISR holds only live runs",
                    state);
        }
        if (state.hasLeader() && state.leader() != before.leader()) {
            elections++;
        }
    }

    private static void require(boolean holds, String rule, PartitionState state) {
        if (!holds) {
            throw new AssertionError("The metadata breaks the rule that " + rule + ": " + state);
        }
    }
}
