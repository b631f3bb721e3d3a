package io.keelson.quorum.controller;

import static java.util.Objects.requireNonNull;

import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.NodeRegistration;
import io.keelson.quorum.image.PartitionState;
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
import java.util.stream.Stream;

/** Where the replicas will be once every move is over: a scratch copy, on which further moves are tried out. */
final class Layout {
    /** No move fills a disk beyond this share of what logs may take. */
    private static final double MAX_FILL = 0.9;

    /** A node, and what it will carry. */
    static final class Host {
        final NodeRegistration node;
        final long capacityBytes;
        final Map<TopicId, Integer> replicasByTopic = new HashMap<>();
        int replicas;
        int leaders;
        long bytes;

        Host(NodeRegistration node, long capacityBytes) {
            this.node = node;
            this.capacityBytes = capacityBytes;
        }

        int replicasOf(Part part) {
            return replicasByTopic.getOrDefault(part.id.topic(), 0);
        }

        boolean hasRoomFor(Part part) {
            return bytes + part.sizeBytes <= capacityBytes * MAX_FILL;
        }
    }

    /** A partition, and the hosts that it will have. */
    static final class Part {
        final PartitionId id;
        final PartitionState state;
        final long sizeBytes;
        List<Host> hosts = List.of();

        Part(PartitionId id, PartitionState state, long sizeBytes) {
            this.id = id;
            this.state = state;
            this.sizeBytes = sizeBytes;
        }

        List<Integer> nodeIds() {
            return idsOf(hosts);
        }

        /** How many of its hosts, apart from this one and the one that is left out, are in this one's rack. */
        long rackMates(Host host, Host leftOut) {
            return hosts.stream()
                    .filter(other -> !other.equals(host) && !other.equals(leftOut))
                    .filter(other ->
                            host.node.rack().isPresent() && other.node.rack().equals(host.node.rack()))
                    .count();
        }

        List<Host> replacing(Host old, Host next) {
            return hosts.stream().map(host -> host.equals(old) ? next : host).toList();
        }
    }

    private final SortedMap<Integer, Host> hosts = new TreeMap<>();
    private final List<Host> open;
    private final List<Part> parts = new ArrayList<>();

    Layout(MetadataImage image, Loads loads, Predicate<NodeRegistration> isUp) {
        image.nodes().forEach((id, node) -> hosts.put(id, new Host(node, loads.capacityBytes(id))));
        open = hosts.values().stream()
                .filter(host -> host.node.isActive() && isUp.test(host.node))
                .toList();
        image.forEachPartition((id, state) -> {
            Part part = new Part(id, state, loads.sizeBytes(id));
            place(
                    part,
                    state.target().stream()
                            .map(node -> requireNonNull(hosts.get(node)))
                            .toList());
            parts.add(part);
        });
        // A plan that is cut short then takes from every topic alike.
        parts.sort(Comparator.comparingInt(part -> part.id.index()));
    }

    static List<Integer> idsOf(List<Host> hosts) {
        return hosts.stream().map(host -> host.node.id()).toList();
    }

    /** The hosts that are up, and neither drained nor leaving. */
    List<Host> open() {
        return open;
    }

    List<Part> parts() {
        return parts;
    }

    /** The open hosts that could take a replica, in the place of the one given or besides; the best first. */
    Stream<Host> takers(Part part, Optional<Host> replaced) {
        return open.stream()
                .filter(host -> !part.hosts.contains(host) && host.hasRoomFor(part))
                .sorted(Comparator.<Host>comparingLong(host -> part.rackMates(host, replaced.orElse(host)))
                        .thenComparingInt(host -> host.replicas)
                        .thenComparingInt(host -> host.replicasOf(part))
                        .thenComparingLong(host -> host.bytes));
    }

    /** Adds or takes away hosts until there are that many, and says whether there were enough with room. */
    boolean resize(Part part, int factor) {
        List<Host> next = new ArrayList<>(part.hosts);
        while (next.size() != factor) {
            if (next.size() > factor) {
                next.remove(Collections.max(next, leastNeededLast(part)));
            } else {
                Optional<Host> taker = takers(part, Optional.empty()).findFirst();
                if (taker.isEmpty()) {
                    return false;
                }
                next.add(taker.get());
            }
            place(part, next);
        }
        return true;
    }

    void place(Part part, List<Host> next) {
        count(part, -1);
        part.hosts = List.copyOf(next);
        count(part, 1);
    }

    private static Comparator<Host> leastNeededLast(Part part) {
        return Comparator.<Host, Boolean>comparing(host -> !part.state.isInSync(host.node.id()))
                .thenComparing(host -> host.node.isLeaving())
                .thenComparing(host -> !host.equals(part.hosts.get(0)))
                .thenComparingLong(host -> part.rackMates(host, host))
                .thenComparingInt(host -> host.replicas);
    }

    private static void count(Part part, int sign) {
        for (Host host : part.hosts) {
            host.replicas += sign;
            host.leaders += host.equals(part.hosts.get(0)) ? sign : 0;
            host.bytes += sign * part.sizeBytes;
            host.replicasByTopic.merge(part.id.topic(), sign, Integer::sum);
        }
    }
}
