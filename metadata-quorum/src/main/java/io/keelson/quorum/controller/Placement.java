package io.keelson.quorum.controller;

import io.keelson.model.TopicId;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.NodeRegistration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Chooses the replicas of one topic's new partitions. It takes nodes that are up before those that are down, and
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
    }

    private static final Comparator<Load> FEWEST_REPLICAS =
            Comparator.<Load>comparingInt(load -> load.topicReplicas).thenComparingInt(load -> load.replicas);
    private static final Comparator<Load> FEWEST_LEADERS = Comparator.<Load>comparingInt(load -> load.topicLeaders)
            .thenComparingInt(load -> load.leaders)
            .thenComparing(FEWEST_REPLICAS);

    private final SortedMap<Integer, Load> loads = new TreeMap<>();

    Placement(MetadataImage image, TopicId topic, Predicate<NodeRegistration> isUp) {
        image.nodes().values().stream()
                .filter(NodeRegistration::isStorage)
                .forEach(node -> loads.put(node.id(), new Load(node, isUp.test(node))));
        image.forEachPartition((id, state) -> count(state.replicas(), id.topic().equals(topic)));
    }

    /** The replicas of the next partition, the preferred leader first. */
    List<Integer> next(int factor) {
        List<Load> up = loads.values().stream().filter(load -> load.isUp).toList();
        List<Load> free = new ArrayList<>(up.size() >= factor ? up : loads.values());
        Load leader = Collections.min(free, FEWEST_LEADERS);
        List<Load> chosen = new ArrayList<>(List.of(leader));
        free.remove(leader);
        while (chosen.size() < factor) {
            Load follower = Collections.min(
                    free,
                    Comparator.<Load, Boolean>comparing(load -> !load.isUp)
                            .thenComparingLong(load -> inSameRack(load, chosen))
                            .thenComparingInt(
                                    load -> chosen.size() == 1 ? load.standsInFor.getOrDefault(leader.node.id(), 0) : 0)
                            .thenComparing(FEWEST_REPLICAS));
            chosen.add(follower);
            free.remove(follower);
        }
        List<Integer> replicas = chosen.stream().map(load -> load.node.id()).toList();
        count(replicas, true);
        return replicas;
    }

    private void count(List<Integer> replicas, boolean isOfTopic) {
        int ofTopic = isOfTopic ? 1 : 0;
        for (int rank = 0; rank < replicas.size(); rank++) {
            Load load = loads.get(replicas.get(rank));
            if (load == null) {
                continue; // The node has since given up the storage role.
            }
            load.replicas++;
            load.topicReplicas += ofTopic;
            if (rank == 0) {
                load.leaders++;
                load.topicLeaders += ofTopic;
            } else if (rank == 1) {
                load.standsInFor.merge(replicas.get(0), 1, Integer::sum);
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
