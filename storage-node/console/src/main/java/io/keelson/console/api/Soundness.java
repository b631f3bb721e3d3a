package io.keelson.console.api;

import io.keelson.client.ClusterDescription;
import io.keelson.client.NodeDescription;
import io.keelson.client.PartitionDescription;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** How many partitions there are, and how many are in each kind of trouble. One counts only under its worst. */
record Soundness(int all, int offline, int refusingWrites, int underReplicated) {
    /** It goes by the nodes that are up, since with no quorum the metadata still counts on the others. */
    static Soundness of(List<PartitionDescription> partitions, ClusterDescription cluster) {
        Set<Integer> up = cluster.nodes().stream()
                .filter(NodeDescription::isUp)
                .map(NodeDescription::id)
                .collect(Collectors.toSet());
        int offline = 0;
        int refusing = 0;
        int behind = 0;
        for (PartitionDescription partition : partitions) {
            if (partition.leader().stream().noneMatch(up::contains)) {
                offline++;
            } else if (partition.isr().stream().filter(up::contains).count() < partition.minInSync()) {
                refusing++;
            } else if (!partition.isFullyInSync() || !up.containsAll(partition.isr())) {
                behind++;
            }
        }
        return new Soundness(partitions.size(), offline, refusing, behind);
    }
}
