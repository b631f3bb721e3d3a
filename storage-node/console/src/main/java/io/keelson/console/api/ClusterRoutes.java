package io.keelson.console.api;

import io.keelson.client.Admin;
import io.keelson.client.ClusterDescription;
import io.keelson.client.PartitionDescription;
import io.keelson.tools.doctor.Doctor;
import io.keelson.tools.doctor.Finding;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the overview shows. */
final class ClusterRoutes {
    /** The counts are of the partitions that the user may see. The maps go by node. */
    record Overview(
            ClusterDescription cluster,
            Soundness partitions,
            Map<Integer, Long> replicas,
            Map<Integer, Long> leaders) {}

    record Shown(Finding.Kind kind, boolean error, String what, String why, String remedy, Optional<String> command) {}

    private ClusterRoutes() {}

    static Overview overview(Admin admin) {
        List<PartitionDescription> partitions = admin.describeAllTopics(List.of()).stream()
                .flatMap(topic -> topic.partitions().stream())
                .toList();
        ClusterDescription cluster = admin.describeCluster();
        return new Overview(
                cluster,
                Soundness.of(partitions, cluster),
                countOf(partitions.stream().flatMap(partition -> partition.replicas().stream())),
                countOf(partitions.stream()
                        .flatMap(partition -> partition.leader().stream().boxed())));
    }

    static List<Shown> findings(Admin admin) {
        return Doctor.examine(admin, Doctor.DEFAULT_PATIENCE).stream()
                .map(each -> new Shown(
                        each.kind(), each.kind().isError(), each.what(), each.why(), each.remedy(), each.command()))
                .toList();
    }

    private static Map<Integer, Long> countOf(Stream<Integer> nodes) {
        return nodes.collect(Collectors.groupingBy(Function.identity(), TreeMap::new, Collectors.counting()));
    }
}
