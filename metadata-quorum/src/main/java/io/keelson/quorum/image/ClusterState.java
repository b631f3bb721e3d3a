package io.keelson.quorum.image;

import io.keelson.proto.peer.v1.ClusterConfigured;
import io.keelson.proto.peer.v1.FormatFinalized;
import io.keelson.proto.peer.v1.MetadataSnapshot;
import io.keelson.proto.peer.v1.NodeIdentity;
import io.keelson.proto.peer.v1.NodeRegistered;
import io.keelson.proto.peer.v1.NodeRemoved;
import io.keelson.settings.Settings;
import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;

/**
 * What the image holds about the cluster as a whole.
 *
 * @param settings only what is set on the cluster itself
 * @param removedNodes the data folder of each node that was decommissioned, until its id is used again
 * @param formatVersion what every node must be able to read
 */
public record ClusterState(Settings settings, SortedMap<Integer, UUID> removedNodes, int formatVersion) {
    static final ClusterState EMPTY = new ClusterState(Settings.NONE, new TreeMap<>(), 1);

    public ClusterState {
        removedNodes = Collections.unmodifiableSortedMap(new TreeMap<>(removedNodes));
    }

    public boolean hasRemoved(NodeIdentity node) {
        return MetadataRecords.uuid(node.getDirectoryId()).equals(removedNodes.get(node.getId()));
    }

    ClusterState after(ClusterConfigured record) {
        return new ClusterState(MetadataRecords.settings(record.getSettingsMap()), removedNodes, formatVersion);
    }

    ClusterState after(NodeRemoved record) {
        SortedMap<Integer, UUID> more = new TreeMap<>(removedNodes);
        more.put(record.getNodeId(), MetadataRecords.uuid(record.getDirectoryId()));
        return new ClusterState(settings, more, formatVersion);
    }

    ClusterState after(NodeRegistered record) {
        SortedMap<Integer, UUID> fewer = new TreeMap<>(removedNodes);
        return fewer.remove(record.getNode().getId()) == null ? this : new ClusterState(settings, fewer, formatVersion);
    }

    ClusterState after(FormatFinalized record) {
        MetadataFormat.requireKnown(record.getVersion(), "The cluster's data");
        return new ClusterState(settings, removedNodes, record.getVersion());
    }

    static ClusterState from(MetadataSnapshot snapshot) {
        ClusterState state =
                new ClusterState(Settings.NONE, EMPTY.removedNodes, snapshot.getVersion()).after(snapshot.getCluster());
        for (NodeRemoved node : snapshot.getRemovedNodesList()) {
            state = state.after(node);
        }
        return state;
    }

    void addTo(MetadataSnapshot.Builder snapshot) {
        snapshot.getClusterBuilder().putAllSettings(settings.given());
        removedNodes.forEach((id, folder) ->
                snapshot.addRemovedNodesBuilder().setNodeId(id).setDirectoryId(MetadataRecords.toProto(folder)));
    }
}
