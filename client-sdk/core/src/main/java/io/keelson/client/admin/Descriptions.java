package io.keelson.client.admin;

import io.keelson.client.ClusterDescription;
import io.keelson.client.FollowerDescription;
import io.keelson.client.NodeActivity;
import io.keelson.client.NodeDescription;
import io.keelson.client.SegmentDescription;
import io.keelson.client.StorageDescription;
import io.keelson.client.TopicDescription;
import io.keelson.client.TopicPartition;
import io.keelson.client.TopicSetting;
import io.keelson.client.session.TopicView;
import io.keelson.model.UserText;
import io.keelson.proto.v1.DescribeActivityResponse;
import io.keelson.proto.v1.FollowerStorage;
import io.keelson.proto.v1.Metadata;
import io.keelson.proto.v1.NodeInfo;
import io.keelson.proto.v1.PartitionStorage;
import io.keelson.proto.v1.TopicInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;

/** Translates what nodes say into the SDK's own types. */
final class Descriptions {
    private Descriptions() {}

    static NavigableMap<String, TopicDescription> topicsOf(Metadata metadata) {
        NavigableMap<String, TopicDescription> topics = new TreeMap<>();
        for (TopicInfo info : metadata.getTopicsList()) {
            TopicView view = TopicView.from(info);
            List<TopicSetting> settings = info.getSettingsList().stream()
                    .map(setting -> new TopicSetting(setting.getName(), setting.getValue(), !setting.getSetOnTopic()))
                    .toList();
            topics.put(
                    view.name(),
                    new TopicDescription(
                            view.name(),
                            view.id().toString(),
                            view.describePartitions(),
                            settings,
                            !metadata.hasControllerId()));
        }
        return topics;
    }

    static ClusterDescription clusterOf(Metadata metadata) {
        return new ClusterDescription(
                metadata.getClusterId(),
                metadata.hasControllerId() ? OptionalInt.of(metadata.getControllerId()) : OptionalInt.empty(),
                metadata.getNodesList().stream()
                        .map(Descriptions::nodeOf)
                        .sorted(Comparator.comparingInt(NodeDescription::id))
                        .toList(),
                metadata.getFormatVersion());
    }

    static List<StorageDescription> storageOf(SortedMap<TopicPartition, PartitionStorage> partitions) {
        return partitions.entrySet().stream()
                .map(entry -> storageOf(entry.getKey(), entry.getValue()))
                .toList();
    }

    private static StorageDescription storageOf(TopicPartition partition, PartitionStorage storage) {
        return new StorageDescription(
                partition,
                storage.getLeader(),
                storage.getLeaderEpoch(),
                storage.getLogStartOffset(),
                storage.getHighWatermark(),
                storage.getSizeBytes(),
                storage.getSegments(),
                storage.getDirtyBytes(),
                storage.getCompactedEndOffset(),
                storage.getCompactionTargetOffset(),
                storage.hasCompactionProgress()
                        ? OptionalDouble.of(storage.getCompactionProgress())
                        : OptionalDouble.empty(),
                storage.getReclaimedBytes(),
                storage.getFollowersList().stream()
                        .map(Descriptions::followerOf)
                        .toList(),
                storage.getHoldsList().stream().map(UserText::escape).toList(),
                storage.getObstaclesList().stream().map(UserText::escape).toList());
    }

    static List<SegmentDescription> segmentsOf(PartitionStorage storage) {
        return storage.getSegmentRunsList().stream()
                .map(run -> new SegmentDescription(
                        run.getBaseOffset(),
                        run.getEndOffset(),
                        run.getSegments(),
                        run.getSizeBytes(),
                        run.getRecords(),
                        Instant.ofEpochMilli(run.getLastAppendMillis()),
                        run.getSizeBytes() > 0 && run.getEndOffset() <= storage.getCompactedEndOffset()))
                .toList();
    }

    static NodeActivity activityOf(DescribeActivityResponse node) {
        return new NodeActivity(
                node.getNodeId(),
                node.getFreeBytes(),
                node.getReserveBytes(),
                node.getBytesIn(),
                node.getRecordsIn(),
                node.getBytesOut(),
                node.getWriteLatenciesList().stream()
                        .map(bucket ->
                                new NodeActivity.Bucket(Duration.ofNanos(bucket.getMaxNanos()), bucket.getCount()))
                        .toList());
    }

    private static FollowerDescription followerOf(FollowerStorage follower) {
        return new FollowerDescription(
                follower.getNodeId(),
                follower.getInSync(),
                follower.hasLogStartOffset() ? OptionalLong.of(follower.getLogStartOffset()) : OptionalLong.empty(),
                follower.hasCompactedEndOffset()
                        ? OptionalLong.of(follower.getCompactedEndOffset())
                        : OptionalLong.empty(),
                follower.hasSyncedEndOffset() ? OptionalLong.of(follower.getSyncedEndOffset()) : OptionalLong.empty());
    }

    private static NodeDescription nodeOf(NodeInfo node) {
        return new NodeDescription(
                node.getId(),
                node.getAddress(),
                Optional.of(node.getRack()).filter(rack -> !rack.isEmpty()),
                node.getStorage(),
                node.getController(),
                node.getVoter(),
                node.getUp(),
                switch (node.getMode()) {
                    case NODE_MODE_ACTIVE, UNRECOGNIZED -> NodeDescription.Mode.ACTIVE;
                    case NODE_MODE_DRAINED -> NodeDescription.Mode.DRAINED;
                    case NODE_MODE_LEAVING -> NodeDescription.Mode.LEAVING;
                },
                node.getFormatVersion());
    }
}
