package io.keelson.coordinator.journal;

import io.keelson.model.InternalTopic;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.AclEntry;
import io.keelson.proto.v1.Enrolment;
import io.keelson.security.Permissions;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The cluster's topics, as far as coordinators care. */
public final class Topics {
    public static final Topics NONE = new Topics(List.of(), Set.of(), Set.of(), Permissions.NONE);

    /** One topic. */
    public record Shape(TopicId id, String name, int partitions) {}

    private final SortedMap<String, Shape> byName = new TreeMap<>();
    private final Map<TopicId, Shape> byId = new HashMap<>();
    private final Set<TopicId> trashed;
    private final Set<TopicId> deleted;
    private final Permissions permissions;

    /** Keeps the sets of topics that are in the trash and deleted for good, which must never change. */
    public Topics(Collection<Shape> shapes, Set<TopicId> trashed, Set<TopicId> deleted, Permissions permissions) {
        for (Shape shape : shapes) {
            byName.put(shape.name, shape);
            byId.put(shape.id, shape);
        }
        this.trashed = trashed;
        this.deleted = deleted;
        this.permissions = permissions;
    }

    /** In the order of their names. */
    public Stream<Shape> stream() {
        return byName.values().stream();
    }

    /** Whether the ACLs let the member see the topic, if they bind it. */
    public boolean isVisibleTo(Enrolment member, Shape topic) {
        return member.getPrincipal().isEmpty()
                || permissions.allow(
                        member.getPrincipal(),
                        member.getClientHost(),
                        AclEntry.Operation.DESCRIBE,
                        AclEntry.Resource.TOPIC,
                        topic.name);
    }

    public Optional<Shape> named(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    /** Empty text for a topic that is not known. */
    public String nameOf(TopicId id) {
        Shape shape = byId.get(id);
        return shape == null ? "" : shape.name;
    }

    /** For a message, such as {@code orders-0}. */
    public String nameOf(PartitionId partition) {
        return has(partition) ? nameOf(partition.topic()) + "-" + partition.index() : partition.toString();
    }

    public boolean has(PartitionId partition) {
        Shape shape = byId.get(partition.topic());
        return shape != null && partition.index() >= 0 && partition.index() < shape.partitions;
    }

    /** A topic that is merely absent may be one that this node has yet to hear of. */
    public boolean isDeleted(TopicId id) {
        return deleted.contains(id);
    }

    /** Such a topic may come back, so it keeps its offsets and is owed its markers. */
    public boolean isTrashed(TopicId id) {
        return trashed.contains(id);
    }

    /** The partition whose leader coordinates the group or the transactional id, if the topic exists. */
    public Optional<PartitionId> coordinatorOf(InternalTopic topic, String id) {
        return named(topic.topicName())
                .map(shape -> new PartitionId(shape.id, InternalTopic.partitionOf(id, shape.partitions)));
    }

    public boolean isSameAs(Topics other) {
        return byName.equals(other.byName)
                && trashed.equals(other.trashed)
                && deleted.equals(other.deleted)
                && permissions.equals(other.permissions);
    }
}
