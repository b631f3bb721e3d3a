package io.keelson.quorum.image;

import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.BiConsumer;

/**
 * The cluster's metadata after one entry of the log. Any thread may read it. A topic, a partition or a whole map that
 * an entry leaves alone is the same object in the next image, so {@code ==} finds what changed.
 *
 * <p>The collections are not copied, since images share them: pass only ones that nothing can change.
 *
 * @param offset the index of the last entry replayed, or 0
 * @param deletedTopics the last {@link #MAX_DELETED_TOPICS} that were deleted, oldest first
 * @param nextProducerId the lowest that no node has been given
 */
public record MetadataImage(
        long offset,
        SortedMap<Integer, NodeRegistration> nodes,
        SortedMap<TopicId, Topic> topicsById,
        SortedMap<String, Topic> topicsByName,
        Set<TopicId> deletedTopics,
        long nextProducerId,
        SecurityImage security) {
    public static final int MAX_DELETED_TOPICS = 10_000;

    public static final MetadataImage EMPTY = new MetadataImage(
            0,
            Collections.emptySortedMap(),
            Collections.emptySortedMap(),
            Collections.emptySortedMap(),
            Set.of(),
            0,
            SecurityImage.EMPTY);

    public Optional<NodeRegistration> node(int id) {
        return Optional.ofNullable(nodes.get(id));
    }

    public Optional<Topic> topic(TopicId id) {
        return Optional.ofNullable(topicsById.get(id));
    }

    public Optional<Topic> topic(String name) {
        return Optional.ofNullable(topicsByName.get(name));
    }

    public Optional<PartitionState> partition(PartitionId id) {
        return topic(id.topic()).flatMap(topic -> topic.partition(id.index()));
    }

    /** Visits every partition, in the order of their ids. */
    public void forEachPartition(BiConsumer<PartitionId, PartitionState> visitor) {
        for (Topic topic : topicsById.values()) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                visitor.accept(
                        new PartitionId(topic.id(), index), topic.partitions().get(index));
            }
        }
    }

    public int partitionCount() {
        return topicsById.values().stream()
                .mapToInt(topic -> topic.partitions().size())
                .sum();
    }
}
