package io.keelson.tools.doctor;

import io.keelson.client.PartitionDescription;
import io.keelson.client.ReplicaMove;
import io.keelson.client.TopicPartition;
import io.keelson.tools.Listing;
import io.keelson.tools.doctor.Finding.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/** Finds the partitions that refuse writes, or are one failure nearer to that. Those with one cause share a finding. */
final class PartitionChecks {
    /** {@code mayPass} says that an election waits only for time or for a quorum, so that none should be forced. */
    private record Cause(Kind kind, String why, boolean mayPass) {
        Cause(Kind kind, String why) {
            this(kind, why, true);
        }
    }

    private PartitionChecks() {}

    static List<Finding> of(Chart chart) {
        Map<Cause, List<TopicPartition>> victims = new LinkedHashMap<>();
        chart.partitions()
                .forEach(partition -> causeOf(chart, partition)
                        .ifPresent(cause -> victims.computeIfAbsent(cause, first -> new ArrayList<>())
                                .add(partition.topicPartition())));
        return victims.entrySet().stream()
                .map(each -> findingOf(each.getKey(), each.getValue()))
                .toList();
    }

    private static Optional<Cause> causeOf(Chart chart, PartitionDescription partition) {
        if (!chart.isLed(partition)) {
            return Optional.of(new Cause(
                    Kind.NO_LEADER,
                    partition.damage().orElseGet(() -> whyUnled(chart, partition)),
                    !chart.hasQuorum()
                            || (partition.damage().isEmpty()
                                    && partition.replicas().stream().allMatch(chart::isUp))));
        }
        List<Integer> inSync = chart.liveIsrOf(partition);
        List<Integer> missing = partition.move().map(ReplicaMove::from).orElse(partition.replicas()).stream()
                .filter(id -> !inSync.contains(id))
                .toList();
        if (!chart.takesWrites(partition)) {
            return Optional.of(new Cause(
                    Kind.TOO_FEW_IN_SYNC,
                    "min.insync.replicas is %d, and the ISR is down to %d. %s"
                            .formatted(partition.minInSync(), inSync.size(), absenceOf(chart, missing))));
        }
        return missing.isEmpty()
                ? Optional.empty()
                : Optional.of(new Cause(Kind.UNDER_REPLICATED, absenceOf(chart, missing)));
    }

    private static String whyUnled(Chart chart, PartitionDescription partition) {
        List<Integer> down = partition.replicas().stream()
                .filter(id -> !chart.isUp(id))
                .sorted()
                .toList();
        return !chart.hasQuorum()
                ? "There is no controller to elect one."
                : down.isEmpty()
                        ? "The replicas have yet to report what they hold."
                        : "No replica that is up is known to have every acknowledged record. Down: %s."
                                .formatted(Listing.ofNodes(down));
    }

    private static String absenceOf(Chart chart, List<Integer> missing) {
        StringJoiner text = new StringJoiner(" ");
        missing.stream()
                .sorted()
                .forEach(id -> text.add((chart.isUp(id) ? "Node %d is up, and its copy is behind." : "Node %d is down.")
                        .formatted(id)));
        return text.toString();
    }

    private static Finding findingOf(Cause cause, List<TopicPartition> partitions) {
        String names = Listing.of(partitions);
        TopicPartition first = partitions.get(0);
        return switch (cause.kind) {
            case NO_LEADER -> {
                String what = "There is no leader for %s, so nothing can be written or read.".formatted(names);
                yield cause.mayPass
                        ? Finding.of(cause.kind, what, cause.why, "Bring back any node that is down, and wait:")
                                .run("cluster health --wait")
                        : Finding.of(
                                        cause.kind,
                                        what,
                                        cause.why,
                                        "Bring the nodes back. Only if their copies are gone for"
                                                + " good, accept the loss of records:")
                                .run("topic elect --partition %s --unclean -- %s", first.partition(), first.topic());
            }
            case TOO_FEW_IN_SYNC ->
                Finding.of(
                                cause.kind,
                                "Writes with acks=all to %s are refused.".formatted(names),
                                cause.why,
                                "Bring back a node that is down, and check the disk and the network"
                                        + " of one that is behind. Then wait for it:")
                        .run("cluster health --wait");
            default ->
                Finding.of(
                                cause.kind,
                                "Not every replica of %s is in sync.".formatted(names),
                                cause.why,
                                "Stop no other node until they are. One that stays behind has a"
                                        + " slow, full or failed disk, or a slow network.")
                        .run("topic describe -- %s", first.topic());
        };
    }
}
