package io.keelson.broker;

import com.codahale.metrics.MetricRegistry;
import io.keelson.quorum.ClusterView;
import io.keelson.quorum.image.PartitionState;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Gauges of the partitions that this node holds, read from its latest view by whatever thread asks. */
final class ClusterGauges {
    private ClusterGauges() {}

    static void register(MetricRegistry metrics, int nodeId, Supplier<ClusterView> view) {
        Map<String, Predicate<PartitionState>> counts = Map.of(
                "broker.replicas",
                state -> state.replicas().contains(nodeId),
                "broker.leaders",
                state -> state.leader() == nodeId,
                "broker.partitions.under.replicated",
                state -> state.leader() == nodeId && !state.isFullyInSync(),
                "broker.partitions.moving",
                state -> state.leader() == nodeId && state.move().isPresent(),
                "broker.partitions.under.minimum",
                state -> state.leader() == nodeId && state.isr().size() < state.minInSync(),
                "broker.partitions.offline",
                state -> state.replicas().contains(nodeId) && !state.hasLeader());
        counts.forEach((name, rule) -> metrics.registerGauge(
                name,
                () -> view.get().image().topicsById().values().stream()
                        .flatMap(topic -> topic.partitions().stream())
                        .filter(rule)
                        .count()));
    }
}
