package io.keelson.tools.doctor;

import io.keelson.client.NodeActivity;
import io.keelson.client.NodeDescription;
import io.keelson.client.TopicPartition;
import io.keelson.tools.Amounts;
import io.keelson.tools.Listing;
import io.keelson.tools.doctor.Finding.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/** Looks at the quorum, the nodes and their disks. */
final class NodeChecks {
    private NodeChecks() {}

    static List<Finding> ofMembers(Chart chart) {
        List<Finding> findings = new ArrayList<>();
        if (!chart.hasQuorum()) {
            List<Integer> voters = chart.cluster().nodes().stream()
                    .filter(NodeDescription::isVoter)
                    .map(NodeDescription::id)
                    .toList();
            findings.add(Finding.of(
                            Kind.NO_QUORUM,
                            "There is no controller, so no leader can be elected and no topic can change.",
                            "Most of the voters (%s) are down or cut off.".formatted(Listing.ofNodes(voters)),
                            "Bring them back on their own data folders. If they are gone for good,"
                                    + " read about the last resort:")
                    .run("quorum recover --help"));
        }
        for (NodeDescription node : chart.cluster().nodes()) {
            if (!node.isUp()) {
                findings.add(down(chart, node));
            } else if (node.mode() == NodeDescription.Mode.DRAINED) {
                findings.add(Finding.of(
                                Kind.NODE_DRAINED,
                                "Node %d leaves its leaderships to the others.".formatted(node.id()),
                                "It was drained, as for a restart.",
                                "If that work is done, return it to service:")
                        .run("node undrain %s", node.id()));
            }
        }
        return findings;
    }

    static List<Finding> ofDisks(Chart chart, List<NodeActivity> nodes) {
        return nodes.stream()
                .filter(node -> node.freeBytes() <= node.reserveBytes())
                .map(node -> fullDisk(chart, node))
                .toList();
    }

    private static Finding down(Chart chart, NodeDescription node) {
        String what = "Node %d is down.".formatted(node.id());
        String why = "Its process has stopped, or the others cannot reach it. Its log says which.";
        return chart.hasQuorum()
                ? Finding.of(
                                Kind.NODE_DOWN,
                                what,
                                why,
                                "Start it again. If it will never return, add another node and remove this one:")
                        .run("node decommission %s", node.id())
                : Finding.of(Kind.NODE_DOWN, what, why, "Start it again.");
    }

    private static Finding fullDisk(Chart chart, NodeActivity node) {
        List<TopicPartition> led =
                chart.partitions(partition -> partition.leader().equals(OptionalInt.of(node.nodeId())));
        Finding finding = Finding.of(
                Kind.DISK_FULL,
                "Node %d refuses writes%s.".formatted(node.nodeId(), led.isEmpty() ? "" : " to " + Listing.of(led)),
                "Its disk has %s free, and disk.reserve.bytes keeps %s from records."
                        .formatted(Amounts.size(node.freeBytes()), Amounts.size(node.reserveBytes())),
                "Enlarge the disk, shorten a retention, or trim or delete a topic. Writes then resume by themselves.");
        return led.isEmpty()
                ? finding
                : finding.run("topic describe --storage -- %s", led.get(0).topic());
    }
}
