package io.keelson.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.keelson.client.ClusterDescription;
import io.keelson.client.NodeDescription;
import io.keelson.client.PartitionDescription;
import io.keelson.settings.Role;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** The nodes of a cluster, for people and for scripts. It counts only the partitions that the caller may see. */
record NodeReport(ClusterDescription cluster, List<PartitionDescription> partitions) {
    String text() {
        Table nodes = new Table("NODE", "ADDRESS", "STATE", "ROLES", "QUORUM", "RACK", "MODE", "REPLICAS", "LEADERS");
        for (NodeDescription node : cluster.nodes()) {
            String vote = cluster.controller().equals(OptionalInt.of(node.id()))
                    ? "leader"
                    : node.isVoter() ? "voter" : "observer";
            nodes.add(
                    node.id(),
                    node.address(),
                    node.isUp() ? "up" : "down",
                    rolesOf(node),
                    vote,
                    node.rack(),
                    modeOf(node),
                    replicasOn(node),
                    leadersOn(node));
        }
        return nodes.toString();
    }

    ArrayNode json() {
        ArrayNode nodes = JsonNodeFactory.instance.arrayNode();
        for (NodeDescription node : cluster.nodes()) {
            ObjectNode row = nodes.addObject()
                    .put("id", node.id())
                    .put("address", node.address())
                    .put("up", node.isUp())
                    .put("voter", node.isVoter())
                    .put("rack", node.rack().orElse(null))
                    .put("mode", modeOf(node))
                    .put("replicas", replicasOn(node))
                    .put("leaders", leadersOn(node));
            rolesOf(node).forEach(row.putArray("roles")::add);
        }
        return nodes;
    }

    private long replicasOn(NodeDescription node) {
        return partitions.stream()
                .filter(partition -> partition.replicas().contains(node.id()))
                .count();
    }

    private long leadersOn(NodeDescription node) {
        return partitions.stream()
                .filter(partition -> partition.leader().equals(OptionalInt.of(node.id())))
                .count();
    }

    private static String modeOf(NodeDescription node) {
        return node.mode().name().toLowerCase(Locale.ROOT);
    }

    private static List<String> rolesOf(NodeDescription node) {
        return Stream.of(Role.values())
                .filter(role -> role == Role.STORAGE ? node.isStorage() : node.isController())
                .map(Role::toString)
                .toList();
    }
}
