package io.keelson.client.admin;

import io.keelson.client.ClusterDescription;
import io.keelson.client.NodeDescription;
import io.keelson.client.TopicDescription;
import io.keelson.client.TopicSetting;
import io.keelson.client.session.TopicView;
import io.keelson.proto.v1.Metadata;
import io.keelson.proto.v1.NodeInfo;
import io.keelson.proto.v1.TopicInfo;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;

/** Translates metadata into the SDK's own types. */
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
                        .toList());
    }

    private static NodeDescription nodeOf(NodeInfo node) {
        return new NodeDescription(
                node.getId(),
                node.getAddress(),
                Optional.of(node.getRack()).filter(rack -> !rack.isEmpty()),
                node.getStorage(),
                node.getController(),
                node.getVoter(),
                node.getUp());
    }
}
