package io.keelson.quorum.controller;

import io.keelson.model.PartitionId;
import io.keelson.proto.v1.PlannedMove.Cause;
import io.keelson.quorum.controller.Layout.Host;
import io.keelson.quorum.controller.Layout.Part;
import io.keelson.quorum.image.NodeRegistration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/**
 * Chooses the balancer's next moves, by trying them out on a {@link Layout}.
 *
 * <p>It cannot oscillate. The goals are ranked: nodes to vacate, racks, replica counts, disk use, leader counts. Each
 * move brings one of them strictly closer and sets back none of a higher rank.
 */
final class BalancePlan {
    /** Disks that differ by less than this, or by less than a fifth of their mean, are even. */
    static final long MIN_DISK_GAP_BYTES = 256L << 20;

    private final Layout layout;
    private final Map<Part, Cause> planned = new LinkedHashMap<>();
    private final List<PartitionId> stranded = new ArrayList<>();
    private int budget;
    private boolean isCutShort;

    /** @param budget how many more partitions may begin to be copied */
    BalancePlan(Layout layout, int budget) {
        this.layout = layout;
        this.budget = budget;
    }

    /** Takes the replicas off these nodes, pinned or not. */
    void vacate(Predicate<NodeRegistration> isDoomed) {
        for (Part part : layout.parts()) {
            // All of its doomed hosts go in one move, which would otherwise wait for the next of them.
            for (Host host : part.hosts) {
                if (isDoomed.test(host.node)) {
                    layout.takers(part, Optional.of(host))
                            .filter(taker -> part.state.hasLeader() && fits(part, host, taker))
                            .findFirst()
                            .ifPresentOrElse(
                                    taker -> move(
                                            part,
                                            host,
                                            taker,
                                            host.node.isLeaving() ? Cause.DECOMMISSION : Cause.DEAD_NODE),
                                    () -> stranded.add(part.id));
                }
            }
        }
    }

    void evenOut() {
        List<Part> free = layout.parts().stream().filter(this::isFree).toList();
        free.forEach(this::separateRacks);
        // First only where the partition's own topic gains too.
        for (int topicGap : List.of(2, 1, Integer.MIN_VALUE)) {
            evenOutReplicas(free, topicGap);
        }
        boolean hasMoved = true;
        while (hasMoved && !isCutShort) {
            hasMoved = swapForDiskUse(free);
        }
        hasMoved = true;
        while (hasMoved && !isCutShort) {
            hasMoved = evenOutLeaders(free);
        }
    }

    /** Each partition that is to move, with the first cause for that. */
    Map<Part, Cause> moves() {
        Map<Part, Cause> moves = new LinkedHashMap<>(planned);
        moves.keySet().removeIf(part -> part.nodeIds().equals(part.state.target()));
        return moves;
    }

    /** The partitions that should leave a node, and have no leader to copy from or nowhere to go. */
    List<PartitionId> stranded() {
        return stranded.stream().distinct().toList();
    }

    boolean isCutShort() {
        return isCutShort;
    }

    private boolean isFree(Part part) {
        return !part.state.pinned()
                && part.state.move().isEmpty()
                && part.state.isFullyInSync()
                && layout.open().containsAll(part.hosts);
    }

    private void separateRacks(Part part) {
        Host crowded = Collections.max(
                part.hosts,
                Comparator.<Host>comparingLong(host -> part.rackMates(host, host))
                        .thenComparingInt(host -> host.replicas));
        long mates = part.rackMates(crowded, crowded);
        if (mates > 0 && !isCutShort) {
            layout.takers(part, Optional.of(crowded))
                    .filter(taker -> part.rackMates(taker, crowded) < mates && fits(part, crowded, taker))
                    .findFirst()
                    .ifPresent(taker -> move(part, crowded, taker, Cause.RACKS));
        }
    }

    private void evenOutReplicas(List<Part> free, int topicGap) {
        int tolerance = toleranceOf(host -> host.replicas);
        for (int index = 0; index < free.size() && !isCutShort; index++) {
            Part part = free.get(index);
            int fewest =
                    layout.open().stream().mapToInt(host -> host.replicas).min().orElseThrow();
            List<Host> givers = part.hosts.stream()
                    .filter(host -> host.replicas - fewest > tolerance)
                    .sorted(Comparator.comparingInt(host -> -host.replicas))
                    .toList();
            for (Host giver : givers) {
                Optional<Host> taker = layout.takers(part, Optional.of(giver))
                        .filter(host -> giver.replicas - host.replicas > tolerance
                                && giver.replicasOf(part) - host.replicasOf(part) >= topicGap
                                && mayTake(part, giver, host))
                        .findFirst();
                if (taker.isPresent()) {
                    move(part, giver, taker.get(), Cause.REPLICA_COUNT);
                    break;
                }
            }
        }
    }

    /** Trades a large replica on the fullest host for a small one on an emptier host, which keeps the counts. */
    private boolean swapForDiskUse(List<Part> free) {
        List<Host> byBytes = layout.open().stream()
                .sorted(Comparator.comparingLong(host -> host.bytes))
                .toList();
        long meanBytes =
                (long) byBytes.stream().mapToLong(host -> host.bytes).average().orElse(0);
        for (Host empty : byBytes) {
            Host full = byBytes.get(byBytes.size() - 1);
            long gapBytes = full.bytes - empty.bytes;
            if (gapBytes > Math.max(MIN_DISK_GAP_BYTES, meanBytes / 5) && swap(free, full, empty, gapBytes)) {
                return true;
            }
        }
        return false;
    }

    private boolean swap(List<Part> free, Host full, Host empty, long gapBytes) {
        Comparator<Part> bySize = Comparator.comparingLong(part -> part.sizeBytes);
        Optional<Part> small =
                free.stream().filter(part -> mayTake(part, empty, full)).min(bySize);
        long smallBytes = small.map(part -> part.sizeBytes).orElse(0L);
        Optional<Part> large = free.stream()
                .filter(part ->
                        part.sizeBytes - smallBytes >= gapBytes / 50 && part.sizeBytes - smallBytes <= gapBytes / 3 * 2)
                .filter(part -> empty.hasRoomFor(part) && mayTake(part, full, empty))
                .max(bySize);
        if (small.isEmpty() || large.isEmpty() || !mayAfford(large.get())) {
            return false;
        }
        // The pair may pass the budget by one, since half of it would only upset the counts.
        budget++;
        move(large.get(), full, empty, Cause.DISK_USE);
        move(small.get(), empty, full, Cause.DISK_USE);
        budget--;
        return true;
    }

    /** Another order of the replicas copies nothing, so it is outside the budget. */
    private boolean evenOutLeaders(List<Part> free) {
        int tolerance = toleranceOf(host -> host.leaders);
        boolean hasMoved = false;
        for (Part part : free) {
            Host idlest = Collections.min(part.hosts, Comparator.comparingInt(host -> host.leaders));
            if (part.hosts.get(0).leaders - idlest.leaders > tolerance) {
                List<Host> order = new ArrayList<>(part.hosts);
                Collections.swap(order, 0, order.indexOf(idlest));
                layout.place(part, order);
                planned.putIfAbsent(part, Cause.LEADER_COUNT);
                hasMoved = true;
            }
        }
        return hasMoved;
    }

    private int toleranceOf(ToIntFunction<Host> count) {
        return Math.max(
                1, (int) layout.open().stream().mapToInt(count).average().orElse(0) / 20);
    }

    private static boolean mayTake(Part part, Host giver, Host taker) {
        return part.hosts.contains(giver)
                && !part.hosts.contains(taker)
                && part.rackMates(taker, giver) <= part.rackMates(giver, giver)
                && fits(part, giver, taker);
    }

    private static boolean fits(Part part, Host giver, Host taker) {
        return Moves.fits(part.state, Layout.idsOf(part.replacing(giver, taker)));
    }

    private void move(Part part, Host giver, Host taker, Cause cause) {
        if (mayAfford(part)) {
            budget -= isUnderWay(part) ? 0 : 1;
            planned.putIfAbsent(part, cause);
            layout.place(part, part.replacing(giver, taker));
        }
    }

    private boolean mayAfford(Part part) {
        boolean isAffordable = budget > 0 || isUnderWay(part);
        isCutShort |= !isAffordable;
        return isAffordable;
    }

    private boolean isUnderWay(Part part) {
        return planned.containsKey(part) || part.state.move().isPresent();
    }
}
