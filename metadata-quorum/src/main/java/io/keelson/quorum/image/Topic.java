package io.keelson.quorum.image;

import io.keelson.model.TopicId;
import io.keelson.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A topic and its partitions, by index.
 *
 * @param settings only what is set on the topic itself
 * @param trashedAtMillis when it was deleted, by the wall clock, while it can still be brought back
 */
public record Topic(
        TopicId id, String name, Settings settings, List<PartitionState> partitions, OptionalLong trashedAtMillis) {
    public Topic {
        partitions = List.copyOf(partitions);
    }

    public boolean isTrashed() {
        return trashedAtMillis.isPresent();
    }

    /** That of its first partition, once any move is over. Only moves by hand can make the others differ. */
    public int replicationFactor() {
        return partitions.get(0).target().size();
    }

    /** That of its first partition. It is the same for each that has as many replicas. */
    public int minInSync() {
        return partitions.get(0).minInSync();
    }

    public Optional<PartitionState> partition(int index) {
        return index >= 0 && index < partitions.size() ? Optional.of(partitions.get(index)) : Optional.empty();
    }
}
