package io.keelson.broker;

import io.keelson.log.LogStore;
import io.keelson.loop.Loop;
import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.NodeLoad;
import io.keelson.quorum.ClusterView;
import io.keelson.quorum.ControlPlane;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.settings.ClusterSettings;
import io.keelson.settings.NodeSettings;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/** Tells the controller, for its balancer and its trash, how full this node's disk is. Runs on the control loop. */
final class LoadReports {
    private static final long URGENT_INTERVAL_MILLIS = 500;

    private final NodeConfig config;
    private final Loop loop;
    private final Shards shards;
    private final LogStore store;
    private final ControlPlane controlPlane;

    private OptionalLong reportedMillis = OptionalLong.empty();

    LoadReports(NodeConfig config, Loop loop, Shards shards, LogStore store, ControlPlane controlPlane) {
        this.config = config;
        this.loop = loop;
        this.shards = shards;
        this.store = store;
        this.controlPlane = controlPlane;
    }

    /** Each lease brings a view, so this needs no timer. */
    void onView(ClusterView view) {
        MetadataImage image = view.image();
        long intervalMillis = ClusterSettings.effective(image.cluster().settings(), config.settings())
                .get(ClusterSettings.BALANCE_INTERVAL_MS);
        if (wantedBytes() > 0 && !image.trash().isEmpty()) {
            intervalMillis = Math.min(intervalMillis, URGENT_INTERVAL_MILLIS);
        }
        boolean isDue = reportedMillis.isEmpty() || loop.nowMillis() - reportedMillis.getAsLong() >= intervalMillis;
        if (isDue && view.nodeEpoch().isPresent()) {
            reportedMillis = OptionalLong.of(loop.nowMillis());
            shards.askEach(shard -> shard.logs().sizesOf(any -> true), loop, answers -> report(image, answers));
        }
    }

    /** The trash must go before a write is refused, so it goes a whole reserve earlier. */
    private long wantedBytes() {
        long marginBytes = Math.max(config.settings().get(NodeSettings.DISK_RESERVE_BYTES), Limits.MAX_BATCH_BYTES);
        // In floating point, which saturates where a huge reserve would overflow.
        return (long) Math.max(0, (double) marginBytes - (double) store.spareBytes());
    }

    private void report(MetadataImage image, List<Map<PartitionId, Long>> answers) {
        Map<PartitionId, Long> sizes = new TreeMap<>();
        answers.forEach(sizes::putAll);
        NodeLoad.Builder load = NodeLoad.newBuilder()
                .setWantedBytes(wantedBytes())
                .setCapacityBytes(store.spareBytes()
                        + sizes.values().stream().mapToLong(Long::longValue).sum());
        sizes.forEach((id, sizeBytes) -> {
            if (image.partition(id)
                    .filter(state -> state.leader() == config.nodeId())
                    .isPresent()) {
                load.addSizesBuilder().setPartition(id.toProto()).setSizeBytes(sizeBytes);
            }
        });
        controlPlane.report(load.build());
    }
}
