package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.TopicRules.refuse;

import io.keelson.model.TopicId;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.NodeRegistration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Chooses the replicas of one topic's new partitions. It takes nodes that are up and not drained before others, and
 * different racks before the same. Among those it evens out the topic first, and then the whole cluster.
 */
final class Placement {
    /** A storage node and what it carries. */
    private static final class Load {
        final NodeRegistration node;
        final boolean isUp;
        /** For each node: how many of its partitions fall to this one when it fails. */
        final Map<Integer, Integer> standsInFor = new HashMap<>();

        int leaders;
        int replicas;
        int topicLeaders;
        int topicReplicas;

        Load(NodeRegistration node, boolean isUp) {
            this.node = node;
            this.isUp = isUp;
        }

        void count(int rank, int preferredLeader, boolean isOfTopic) {
            int ofTopic = isOfTopic ? 1 : 0;
            replicas++;
            topicReplicas += ofTopic;
            if (rank == 0) {
                leaders++;
                topicLeaders += ofTopic;
            } else if (rank == 1) {
                standsInFor.merge(preferredLeader, 1, Integer::sum);
            }
        }
    }

    private static final Comparator<Load> FEWEST_REPLICAS =
            Comparator.<Load>comparingInt(load -> load.topicReplicas).thenComparingInt(load -> load.replicas);
    private static final Comparator<Load> FEWEST_LEADERS = Comparator.<Load>comparingInt(load -> load.topicLeaders)
            .thenComparingInt(load -> load.leaders)
            .thenComparing(FEWEST_REPLICAS);

    private final SortedMap<Integer, Load> loads = new TreeMap<>();

    Placement(MetadataImage image, TopicId topic, Predicate<NodeRegistration> isUp) {
        image.nodes().values().stream()
                .filter(Placement::mayHost)
                .forEach(node -> loads.put(node.id(), new Load(node, isUp.test(node))));
        image.forEachPartition(
                (id, state) -> countExisting(state.target(), id.topic().equals(topic)));
    }

    /** Whether the node may be given a replica, now or once it is up. */
    static boolean mayHost(NodeRegistration node) {
        return node.isStorage() && !node.isLeaving();
    }

    /** Refuses a node that has been chosen by hand, and may not be given a replica. */
    static NodeRegistration host(MetadataImage image, int id) {
        return image.node(id)
                .filter(Placement::mayHost)
                .orElseThrow(() -> refuse(
                        ErrorCode.INVALID_PLACEMENT,
                        "The cluster has no storage node %d, or it is leaving. `keelson node list` shows the nodes.",
                        id));
    }

    /** The replicas of each new partition, the preferred leader first. */
    List<List<Integer>> place(int partitions, int factor) {
        List<Load> up = loads.values().stream().filter(load -> load.isUp).toList();
        List<Load> active = up.stream().filter(load -> load.node.isActive()).toList();
        List<Load> pool = Stream.of(active, up)
                .filter(nodes -> nodes.size() >= factor)
                .findFirst()
                .orElse(List.copyOf(loads.values()));
        List<List<Load>> placed =
                Stream.<List<Load>>generate(ArrayList::new).limit(partitions).toList();
        // Rank by rank, so that the last replicas, which are free to go anywhere, make up for the first.
        for (int rank = 0; rank < factor; rank++) {
            for (List<Load> chosen : placed) {
                Load next = pool.stream()
                        .filter(load -> !chosen.contains(load))
                        .min(rank == 0 ? FEWEST_LEADERS : bestFollower(chosen))
                        .orElseThrow();
                chosen.add(next);
                next.count(rank, chosen.get(0).node.id(), true);
            }
        }
        return placed.stream()
                .map(chosen -> chosen.stream().map(load -> load.node.id()).toList())
                .toList();
    }

    private static Comparator<Load> bestFollower(List<Load> chosen) {
        int leader = chosen.get(0).node.id();
        return Comparator.<Load, Boolean>comparing(load -> !load.isUp)
                .thenComparingLong(load -> inSameRack(load, chosen))
                .thenComparingInt(load -> chosen.size() == 1 ? load.standsInFor.getOrDefault(leader, 0) : 0)
                .thenComparing(FEWEST_REPLICAS);
    }

    private void countExisting(List<Integer> replicas, boolean isOfTopic) {
        for (int rank = 0; rank < replicas.size(); rank++) {
            Load load = loads.get(replicas.get(rank));
            if (load != null) { // A node may since have given up the storage role.
                load.count(rank, replicas.get(0), isOfTopic);
            }
        }
    }

    private static long inSameRack(Load load, List<Load> chosen) {
        Optional<String> rack = load.node.rack();
        return rack.isEmpty()
                ? 0
                : chosen.stream()
                        .filter(other -> other.node.rack().equals(rack))
                        .count();
    }
}
