package io.keelson.quorum;

import com.codahale.metrics.MetricRegistry;
import io.keelson.quorum.image.NodeRegistration;
import java.util.OptionalInt;
import java.util.function.ToLongFunction;

/** Gauges over the latest view, for any thread to read. */
final class ViewMetrics {
    private volatile ClusterView view = ClusterView.NONE;

    ViewMetrics(int nodeId, MetricRegistry metrics) {
        gauge(metrics, "controller.active", each -> each.controllerId().equals(OptionalInt.of(nodeId)) ? 1 : 0);
        gauge(metrics, "metadata.offset", each -> each.image().offset());
        gauge(metrics, "metadata.topics", each -> each.image().topicsByName().size());
        gauge(metrics, "metadata.partitions", each -> each.image().partitionCount());
        gauge(
                metrics,
                "metadata.partitions.leaderless",
                each -> each.image().topicsById().values().stream()
                        .flatMap(topic -> topic.partitions().stream())
                        .filter(partition -> !partition.hasLeader())
                        .count());
        gauge(
                metrics,
                "metadata.nodes.fenced",
                each -> each.image().nodes().values().stream()
                        .filter(NodeRegistration::fenced)
                        .count());
        gauge(metrics, "mesh.nodes.reachable", each -> each.reachable().size());
    }

    void onView(ClusterView latest) {
        view = latest;
    }

    private void gauge(MetricRegistry metrics, String name, ToLongFunction<ClusterView> reading) {
        metrics.remove(name);
        metrics.registerGauge(name, () -> reading.applyAsLong(view));
    }
}
