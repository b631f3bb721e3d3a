package io.keelson.quorum.controller;

import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.NodeLoad;
import io.keelson.quorum.image.MetadataImage;
import java.util.HashMap;
import java.util.Map;

/** What the storage nodes have told this controller about their disks. It is soft state. */
final class Loads {
    private final Map<Integer, Long> capacities = new HashMap<>();
    private final Map<PartitionId, Long> sizes = new HashMap<>();

    void add(MetadataImage image, int nodeId, NodeLoad load) {
        capacities.put(nodeId, load.getCapacityBytes());
        load.getSizesList().forEach(each -> sizes.put(PartitionId.from(each.getPartition()), each.getSizeBytes()));
        if (sizes.size() > image.partitionCount()) {
            sizes.keySet().removeIf(id -> image.partition(id).isEmpty());
        }
    }

    boolean hasReported(int nodeId) {
        return capacities.containsKey(nodeId);
    }

    /** It is 0 until the node has reported. */
    long capacityBytes(int nodeId) {
        return capacities.getOrDefault(nodeId, 0L);
    }

    long sizeBytes(PartitionId id) {
        return sizes.getOrDefault(id, 0L);
    }
}
