package io.keelson.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.keelson.client.Admin;
import io.keelson.client.ClusterDescription;
import io.keelson.client.NodeDescription;
import io.keelson.client.PartitionDescription;
import io.keelson.client.TopicPartition;
import io.keelson.tools.Listing;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** A cluster is healthy when it has a quorum, every node is up, and every partition is led and fully in sync. */
record Health(ClusterDescription cluster, List<PartitionDescription> partitions) {
    /** They are long, and `topic describe` has the rest. */
    private static final int MAX_DAMAGE_NOTICES = 8;

    static Health of(Admin admin) {
        // The nodes are read last: one that died meanwhile must not pass for up.
        List<PartitionDescription> partitions = admin.describeAllTopics(List.of()).stream()
                .flatMap(topic -> topic.partitions().stream())
                .toList();
        return new Health(admin.describeCluster(), partitions);
    }

    /** One sentence for each thing that is wrong. */
    List<String> problems() {
        List<String> problems = new ArrayList<>();
        if (cluster.controller().isEmpty()) {
            problems.add("There is no quorum: most of the voters are down or cut off. The rest may be out of date.");
        } else if (cluster.nodes().stream().noneMatch(NodeDescription::isStorage)) {
            problems.add("No storage node has joined.");
        }
        cluster.nodes().stream()
                .filter(node -> !node.isUp())
                .forEach(node -> problems.add("Node " + node.id() + " is down."));
        List<TopicPartition> leaderless = where(partition -> !isLed(partition));
        if (!leaderless.isEmpty()) {
            problems.add("No leader: " + Listing.of(leaderless) + ".");
        }
        partitions.stream()
                .flatMap(partition -> partition.damage().stream())
                .limit(MAX_DAMAGE_NOTICES)
                .forEach(problems::add);
        List<TopicPartition> behind = where(partition -> isLed(partition) && !partition.isFullyInSync());
        if (!behind.isEmpty()) {
            problems.add("Not every replica is in sync: " + Listing.of(behind) + ".");
        }
        return problems;
    }

    boolean isHealthy() {
        return problems().isEmpty();
    }

    String text() {

        String verdict = isHealthy()
                ? "Cluster healthy: every node is up, and every partition that you may see (%s) is led and in sync."
                        .formatted(partitions.size())
                : "Cluster not healthy.\n  " + String.join("\n  ", problems());
        return verdict + "\n\n" + new NodeReport(cluster, partitions).text();
    }

    String json() {
        ObjectNode json = verdict(problems())
                .put("clusterId", cluster.id())
                .put(
                        "controller",
                        cluster.controller().isPresent() ? cluster.controller().getAsInt() : null)
                .put("partitions", partitions.size());
        return Json.text(json.set("nodes", new NodeReport(cluster, partitions).json()));
    }

    /** The fields that a script finds even when no node answers. */
    static ObjectNode verdict(List<String> problems) {
        ObjectNode json = JsonNodeFactory.instance.objectNode().put("healthy", problems.isEmpty());
        problems.forEach(json.putArray("problems")::add);
        return json;
    }

    /** With no quorum nobody replaces a dead leader, so the metadata still names it. */
    private boolean isLed(PartitionDescription partition) {
        return partition.leader().isPresent()
                && cluster.nodes().stream()
                        .anyMatch(node -> node.id() == partition.leader().getAsInt() && node.isUp());
    }

    private List<TopicPartition> where(Predicate<PartitionDescription> rule) {
        return partitions.stream()
                .filter(rule)
                .map(PartitionDescription::topicPartition)
                .toList();
    }
}
