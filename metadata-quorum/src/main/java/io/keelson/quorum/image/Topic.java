package io.keelson.quorum.image;

import io.keelson.model.TopicId;
import io.keelson.settings.Settings;
import java.util.List;
import java.util.Optional;

/**
 * A topic and its partitions, by index.
 *
 * @param settings only what is set on the topic itself
 */
public record Topic(TopicId id, String name, Settings settings, List<PartitionState> partitions) {
    public Topic {
        partitions = List.copyOf(partitions);
    }

    public int replicationFactor() {
        return partitions.get(0).replicas().size();
    }

    /** The same for each of its partitions. */
    public int minInSync() {
        return partitions.get(0).minInSync();
    }

    public Optional<PartitionState> partition(int index) {
        return index >= 0 && index < partitions.size() ? Optional.of(partitions.get(index)) : Optional.empty();
    }
}
