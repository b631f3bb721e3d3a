package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.TopicRules.refuse;

import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import io.keelson.settings.VoterAddress;
import java.util.ArrayList;
import java.util.List;

/** How many copies a topic gets, and how many of them a write needs. */
final class ReplicationFactors {
    private static final int SAFE_FACTOR = 3;

    private final Settings nodeSettings;

    ReplicationFactors(Settings nodeSettings) {
        this.nodeSettings = nodeSettings;
    }

    /** The factor that was asked for, or else the default. */
    int choose(MetadataImage image, CreateTopicRequest request) {
        if (request.hasReplicationFactor()) {
            return request.getReplicationFactor();
        }
        if (request.getPlacementCount() > 0) {
            return request.getPlacement(0).getNodesCount();
        }
        // Counting the voters that are yet to register keeps a topic from getting one copy while the cluster starts.
        int expected = storageNodes(image) + unregisteredVoters(image).size();
        return nodeSettings
                .find(NodeSettings.DEFAULT_REPLICATION_FACTOR)
                .orElse(Math.max(1, Math.min(SAFE_FACTOR, expected)));
    }

    /** Refuses a factor for which there are too few storage nodes, up or down. */
    void requireNodesFor(MetadataImage image, int factor) {
        int registered = storageNodes(image);
        List<Integer> awaited = unregisteredVoters(image);
        if (factor <= registered) {
            return;
        }
        if (factor <= registered + awaited.size()) {
            throw refuse(
                    ErrorCode.UNAVAILABLE,
                    "A replication factor of %d needs nodes that have not joined the cluster yet: %s. Start"
                            + " them, or try again shortly.",
                    factor,
                    awaited);
        }
        if (registered == 0) {
            throw refuse(
                    ErrorCode.UNAVAILABLE,
                    "No storage node has joined the cluster yet. Start one, or try again shortly.");
        }
        throw refuse(
                ErrorCode.INVALID_REPLICATION_FACTOR,
                "A replication factor of %d needs as many storage nodes, and the cluster has %d. Lower"
                        + " the factor, or add nodes.",
                factor,
                registered);
    }

    /** The topic's own minimum, which must fit the factor, or else the default cut to fit. */
    int minInSync(Settings topic, int factor) {
        int minimum = TopicSettings.effective(topic, nodeSettings).get(TopicSettings.MIN_INSYNC_REPLICAS);
        if (minimum > factor && topic.isSet(TopicSettings.MIN_INSYNC_REPLICAS)) {
            throw refuse(
                    ErrorCode.INVALID_SETTING,
                    "min.insync.replicas cannot be %d with a replication factor of %d, since no write could"
                            + " commit. Give a number from 1 to %d.",
                    minimum,
                    factor,
                    factor);
        }
        return Math.min(minimum, factor);
    }

    List<String> warnings(CreateTopicRequest request, int factor) {
        List<String> warnings = new ArrayList<>();
        if (!request.hasReplicationFactor() && request.getPlacementCount() == 0 && factor < SAFE_FACTOR) {
            warnings.add("The topic has the default replication factor, which in this cluster is " + factor
                    + ". It takes 3 to keep both the records and the writes going when a node is lost.");
        }
        warnings.addAll(warnings(factor));
        return warnings;
    }

    static List<String> warnings(int factor) {
        return factor != 2
                ? List.of()
                : List.of("With a replication factor of 2, either writes stop while one node is down"
                        + " (min.insync.replicas=2) or an acknowledged record can have a single copy"
                        + " (min.insync.replicas=1). A factor of 3 avoids both.");
    }

    /** How many may be given replicas, up or down. */
    static int storageNodes(MetadataImage image) {
        return (int) image.nodes().values().stream().filter(Placement::mayHost).count();
    }

    private List<Integer> unregisteredVoters(MetadataImage image) {
        return nodeSettings.get(NodeSettings.CONTROLLER_QUORUM_VOTERS).stream()
                .map(VoterAddress::nodeId)
                .filter(id -> image.node(id).isEmpty()
                        && !image.cluster().removedNodes().containsKey(id))
                .toList();
    }
}
