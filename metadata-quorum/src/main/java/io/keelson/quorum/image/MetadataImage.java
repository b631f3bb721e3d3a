package io.keelson.quorum.image;

import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The cluster's metadata after one entry of the log. Any thread may read it. A topic, a partition or a whole map that
 * an entry leaves alone is the same object in the next image, so {@code ==} finds what changed.
 *
 * <p>The collections are not copied, since images share them: pass only ones that nothing can change.
 *
 * @param offset the index of the last entry replayed, or 0
 * @param topicsById with those in the trash, whose partitions are kept up like any other
 * @param topicsByName without them
 * @param deletedTopics the last {@link #MAX_DELETED_TOPICS} that were deleted for good, oldest first
 * @param nextProducerId the lowest that no node has been given
 */
public record MetadataImage(
        long offset,
        SortedMap<Integer, NodeRegistration> nodes,
        SortedMap<TopicId, Topic> topicsById,
        SortedMap<String, Topic> topicsByName,
        Set<TopicId> deletedTopics,
        long nextProducerId,
        SecurityImage security,
        ClusterState cluster) {
    public static final int MAX_DELETED_TOPICS = 10_000;

    public static final MetadataImage EMPTY = new MetadataImage(
            0,
            Collections.emptySortedMap(),
            Collections.emptySortedMap(),
            Collections.emptySortedMap(),
            Set.of(),
            0,
            SecurityImage.EMPTY,
            ClusterState.EMPTY);

    public Optional<NodeRegistration> node(int id) {
        return Optional.ofNullable(nodes.get(id));
    }

    public Optional<Topic> topic(TopicId id) {
        return Optional.ofNullable(topicsById.get(id));
    }

    /** The same, unless it is in the trash. */
    public Optional<Topic> liveTopic(TopicId id) {
        return topic(id).filter(topic -> !topic.isTrashed());
    }

    /** Oldest first. */
    public List<Topic> trash() {
        return topicsById.size() == topicsByName.size()
                ? List.of()
                : topicsById.values().stream()
                        .filter(Topic::isTrashed)
                        .sorted(Comparator.comparingLong(
                                topic -> topic.trashedAtMillis().orElseThrow()))
                        .toList();
    }

    public Set<TopicId> trashIds() {
        return trash().stream().map(Topic::id).collect(Collectors.toSet());
    }

    public Optional<Topic> topic(String name) {
        return Optional.ofNullable(topicsByName.get(name));
    }

    public Optional<PartitionState> partition(PartitionId id) {
        return topic(id.topic()).flatMap(topic -> topic.partition(id.index()));
    }

    /** Such as {@code orders-0}, for a partition that exists. */
    public String nameOf(PartitionId id) {
        Topic topic = topic(id.topic()).orElseThrow();
        return topic.name() + "-" + id.index() + (topic.isTrashed() ? " (deleted)" : "");
    }

    /** The partitions that meet the rule, in the order of their ids. */
    public List<PartitionId> partitionsWhere(Predicate<PartitionState> rule) {
        List<PartitionId> found = new ArrayList<>();
        forEachPartition((id, state) -> {
            if (rule.test(state)) {
                found.add(id);
            }
        });
        return found;
    }

    /** The same, leaving out the trash. */
    public List<PartitionId> livePartitionsWhere(Predicate<PartitionState> rule) {
        return partitionsWhere(rule).stream()
                .filter(id -> liveTopic(id.topic()).isPresent())
                .toList();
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
