package io.keelson.server.api;

import io.keelson.broker.ClusterCalls;
import io.keelson.broker.Lookup;
import io.keelson.broker.access.VisibleTopics;
import io.keelson.model.InternalTopic;
import io.keelson.proto.v1.ListDeletedTopicsResponse;
import io.keelson.proto.v1.Metadata;
import io.keelson.proto.v1.NodeInfo;
import io.keelson.proto.v1.PartitionInfo;
import io.keelson.proto.v1.SettingInfo;
import io.keelson.proto.v1.TopicInfo;
import io.keelson.quorum.ClusterView;
import io.keelson.quorum.image.Candidate;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.NodeRegistration;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import io.keelson.settings.Role;
import io.keelson.settings.Settings;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** A node's view of the cluster, in the client API's terms. */
final class Descriptions {
    private Descriptions() {}

    static Metadata metadata(ClusterCalls cluster, Collection<String> topics, Lookup lookup) {
        return metadata(cluster, topics, lookup, cluster::settingsOf);
    }

    /** The same with only these settings. */
    static Metadata metadata(ClusterCalls cluster, Collection<String> topics, Lookup lookup, Set<String> names) {
        return metadata(cluster, topics, lookup, topic -> {
            if (names.isEmpty()) {
                return Settings.NONE;
            }
            NavigableMap<String, String> wanted =
                    new TreeMap<>(cluster.settingsOf(topic).given());
            wanted.keySet().retainAll(names);
            return new Settings(wanted);
        });
    }

    private static Metadata metadata(
            ClusterCalls cluster, Collection<String> topics, Lookup lookup, Function<Topic, Settings> settings) {
        ClusterView view = cluster.view();
        // What a node restored from its own disk can be of any age, and may name topics that are long gone.
        MetadataImage image =
                view.nodeEpoch().isPresent() || lookup.staleness().isEmpty() ? view.image() : MetadataImage.EMPTY;
        Metadata.Builder metadata = Metadata.newBuilder()
                .setClusterId(view.clusterId())
                .setOffset(image.offset())
                .setFormatVersion(image.cluster().formatVersion());
        view.controllerId().ifPresent(metadata::setControllerId);
        image.nodes().values().forEach(node -> metadata.addNodes(describe(node, view)));
        view.voters().stream()
                .filter(id -> image.node(id).isEmpty())
                .forEach(id ->
                        metadata.addNodesBuilder().setId(id).setController(true).setVoter(true));
        VisibleTopics visible = new VisibleTopics(cluster.topics().access(), image);
        for (String name : new LinkedHashSet<>(topics)) {
            TopicInfo.Builder info = metadata.addTopicsBuilder().setName(name);
            visible.named(name)
                    .ifPresentOrElse(
                            topic -> describe(topic, settings.apply(topic), info),
                            () -> info.setFailure(visible.objectionTo(name)
                                    .orElseGet(() -> lookup.whyAbsent(name))
                                    .toProto()));
        }
        return metadata.build();
    }

    static ListDeletedTopicsResponse trash(ClusterCalls cluster, Lookup lookup) {
        ListDeletedTopicsResponse.Builder response = ListDeletedTopicsResponse.newBuilder();
        if (lookup.staleness().isPresent()) {
            return response.setFailure(lookup.staleness().get().toProto()).build();
        }
        cluster.topics()
                .trashed()
                .forEach(topic -> response.addTopicsBuilder()
                        .setName(topic.name())
                        .setId(topic.id().toProto())
                        .setPartitions(topic.partitions().size())
                        .setDeletedAtMillis(topic.trashedAtMillis().orElseThrow()));
        return response.build();
    }

    private static NodeInfo describe(NodeRegistration node, ClusterView view) {
        return NodeInfo.newBuilder()
                .setId(node.id())
                .setAddress(node.clientAddress().toString())
                .setRack(node.rack().orElse(""))
                .setMode(node.mode())
                .setFormatVersion(node.formatVersion())
                .setStorage(node.isStorage())
                .setController(node.roles().contains(Role.CONTROLLER))
                .setVoter(view.voters().contains(node.id()))
                .setUp(
                        view.controllerId().isPresent()
                                ? !node.fenced()
                                : view.reachable().contains(node.id()))
                .build();
    }

    private static void describe(Topic topic, Settings effective, TopicInfo.Builder info) {
        info.setId(topic.id().toProto())
                .setInternal(InternalTopic.named(topic.name()).isPresent());
        topic.partitions().forEach(state -> info.addPartitions(describe(state)));
        effective
                .given()
                .forEach((name, value) -> info.addSettings(SettingInfo.newBuilder()
                        .setName(name)
                        .setValue(value)
                        .setSetOnTopic(topic.settings().given().containsKey(name))));
    }

    private static PartitionInfo describe(PartitionState state) {
        PartitionInfo.Builder info = PartitionInfo.newBuilder()
                .setLeaderEpoch(state.leaderEpoch())
                .addAllReplicas(state.replicas())
                .setMinInSync(state.minInSync())
                .setPinned(state.pinned());
        state.move()
                .ifPresent(move -> info.getMoveBuilder().addAllFrom(move.from()).addAllTo(move.to()));
        if (state.hasLeader()) {
            info.setLeader(state.leader());
        } else {
            state.eligible().stream()
                    .filter(Candidate::lost)
                    .forEach(member ->
                            info.addDamageBuilder().setNodeId(member.nodeId()).setDescription(member.damage()));
        }
        state.isr().forEach(member -> info.addIsr(member.nodeId()));
        state.eligible().stream().filter(member -> !member.lost()).forEach(member -> info.addEligible(member.nodeId()));
        return info.build();
    }
}
