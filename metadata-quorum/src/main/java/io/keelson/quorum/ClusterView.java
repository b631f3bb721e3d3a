package io.keelson.quorum;

import io.keelson.quorum.image.MetadataImage;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * The cluster as this node sees it at one moment. Any thread may read it.
 *
 * @param clusterId empty text until the node knows it
 * @param nodeEpoch this process's, once its registration is in the image
 * @param controllerId present only while a controller is in reach
 * @param leaseUntilMillis until this {@link Loop#nowMillis} no controller fences the node for silence; 0 for no lease
 * @param voters the nodes that have a vote in the quorum, in order; the configured ones until a cluster is known
 * @param reachable the nodes that this one hears from, itself included, in order
 */
public record ClusterView(
        String clusterId,
        MetadataImage image,
        OptionalLong nodeEpoch,
        OptionalInt controllerId,
        long leaseUntilMillis,
        List<Integer> voters,
        List<Integer> reachable) {
    /** What holds before the first view is published. */
    public static final ClusterView NONE = new ClusterView(
            "", MetadataImage.EMPTY, OptionalLong.empty(), OptionalInt.empty(), 0, List.of(), List.of());

    public ClusterView {
        voters = List.copyOf(voters);
        reachable = List.copyOf(reachable);
    }
}
