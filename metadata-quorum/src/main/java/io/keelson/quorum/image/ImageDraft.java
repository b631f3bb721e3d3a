package io.keelson.quorum.image;

import static io.keelson.model.Invariant.check;
import static io.keelson.model.Invariant.checkAtMost;

import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.MetadataRecord;
import io.keelson.proto.peer.v1.NodeFencing;
import io.keelson.proto.peer.v1.NodeModeChanged;
import io.keelson.proto.peer.v1.NodeRegistered;
import io.keelson.proto.peer.v1.NodeRemoved;
import io.keelson.proto.peer.v1.NodeSnapshot;
import io.keelson.proto.peer.v1.PartitionChanged;
import io.keelson.proto.peer.v1.SecurityChanged;
import io.keelson.proto.peer.v1.TopicCreated;
import io.keelson.proto.v1.NodeMode;
import io.keelson.settings.Settings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * An image with the records of later entries applied to it, one by one. Nothing else makes a new image out of an old
 * one, and the old one never changes. A record that does not fit the state breaks an invariant.
 */
public final class ImageDraft {
    private final MetadataImage base;

    private final SortedMap<TopicId, TopicDraft> changedTopics = new TreeMap<>();
    private final Set<TopicId> deleted = new LinkedHashSet<>();
    /** The ids that the image will remember as deleted. It is the base's own set until the first deletion. */
    private Set<TopicId> remembered;

    private final List<SecurityChanged> securityChanges = new ArrayList<>();
    private long index;
    private long nextProducerId;
    private ClusterState cluster;

    /** The base's own map until the first change. */
    private SortedMap<Integer, NodeRegistration> nodes;

    /** Starts the image of the entry at that index. */
    public ImageDraft(MetadataImage base, long index) {
        check(index > base.offset(), "entries are replayed in order", index);
        this.base = base;
        this.index = index;
        this.remembered = base.deletedTopics();
        this.nextProducerId = base.nextProducerId();
        this.cluster = base.cluster();
        this.nodes = base.nodes();
    }

    /** Goes on to a later entry. */
    void begin(long nextIndex) {
        check(nextIndex > index, "entries are replayed in order", nextIndex);
        index = nextIndex;
    }

    long index() {
        return index;
    }

    public void replay(MetadataRecord record) {
        switch (record.getKindCase()) {
            case NODE_REGISTERED -> register(record.getNodeRegistered());
            case NODE_FENCING -> fence(record.getNodeFencing());
            case NODE_MODE_CHANGED -> changeMode(record.getNodeModeChanged());
            case NODE_REMOVED -> remove(record.getNodeRemoved());
            case CLUSTER_CONFIGURED -> cluster = cluster.after(record.getClusterConfigured());
            case TOPIC_CREATED -> create(record.getTopicCreated());
            case TOPIC_CONFIGURED ->
                edit(TopicId.from(record.getTopicConfigured().getId())).settings =
                        MetadataRecords.settings(record.getTopicConfigured().getSettingsMap());
            case TOPIC_TRASHED ->
                edit(TopicId.from(record.getTopicTrashed().getId())).trashedAtMillis =
                        OptionalLong.of(record.getTopicTrashed().getAtMillis());
            case TOPIC_RESTORED ->
                edit(TopicId.from(record.getTopicRestored().getId())).trashedAtMillis = OptionalLong.empty();
            case FORMAT_FINALIZED -> cluster = cluster.after(record.getFormatFinalized());
            case TOPIC_DELETED -> delete(TopicId.from(record.getTopicDeleted().getId()));
            case PARTITION_CHANGED -> change(record.getPartitionChanged());
            case PRODUCER_IDS_RESERVED ->
                reserve(record.getProducerIdsReserved().getNextProducerId());
            case SECURITY_CHANGED -> securityChanges.add(record.getSecurityChanged());
            case KIND_NOT_SET ->
                throw MetadataFormat.tooNew("Entry " + index + " of the metadata log has a record of an unknown kind");
        }
    }

    public Optional<NodeRegistration> node(int id) {
        return Optional.ofNullable(nodes.get(id));
    }

    public Optional<PartitionState> partition(PartitionId id) {
        TopicDraft topic = changedTopics.get(id.topic());
        if (topic == null) {
            return deleted.contains(id.topic()) ? Optional.empty() : base.partition(id);
        }
        boolean exists = id.index() >= 0 && id.index() < topic.partitions.size();
        return exists ? Optional.of(topic.partitions.get(id.index())) : Optional.empty();
    }

    /** The image after the records so far. */
    public MetadataImage toImage() {

        SecurityImage security = base.security().after(securityChanges);
        if (changedTopics.isEmpty() && deleted.isEmpty()) {
            return new MetadataImage(
                    index,
                    nodes,
                    base.topicsById(),
                    base.topicsByName(),
                    base.deletedTopics(),
                    nextProducerId,
                    security,
                    cluster);
        }
        NavigableMap<TopicId, Topic> byId = new TreeMap<>(base.topicsById());
        SortedMap<String, Topic> byName = new TreeMap<>(base.topicsByName());
        Stream.concat(deleted.stream(), changedTopics.keySet().stream())
                .map(byId::remove)
                .filter(topic -> topic != null && !topic.isTrashed())
                .forEach(topic -> byName.remove(topic.name()));
        changedTopics.forEach((id, draft) -> {
            check(!draft.partitions.isEmpty(), "a topic has partitions", draft.name);
            Topic topic = new Topic(id, draft.name, draft.settings, draft.partitions, draft.trashedAtMillis);
            byId.put(id, topic);
            check(topic.isTrashed() || byName.put(topic.name(), topic) == null, "no two topics share a name", index);
        });
        return new MetadataImage(
                index,
                nodes,
                Collections.unmodifiableSortedMap(byId),
                Collections.unmodifiableSortedMap(byName),
                deletedTopics(),
                nextProducerId,
                security,
                cluster);
    }

    private Set<TopicId> deletedTopics() {
        return deleted.isEmpty() ? remembered : Collections.unmodifiableSet(new LinkedHashSet<>(remembered));
    }

    private void register(NodeRegistered record) {
        NodeRegistration node = MetadataRecords.node(NodeSnapshot.newBuilder()
                .setNode(record.getNode())
                .setEpoch(index)
                .setCleanSinceEpoch(record.hasCleanSinceEpoch() ? record.getCleanSinceEpoch() : index)
                .setFenced(true)
                .setMode(node(record.getNode().getId())
                        .map(NodeRegistration::mode)
                        .orElse(NodeMode.NODE_MODE_ACTIVE))
                .build());
        check(node(node.id()).map(NodeRegistration::fenced).orElse(true), "the previous run is fenced", node);
        editNodes(all -> all.put(node.id(), node));
        cluster = cluster.after(record);
    }

    private void fence(NodeFencing record) {
        Optional<NodeRegistration> node = node(record.getNodeId());
        check(node.isPresent(), "the node is registered", record.getNodeId());
        check(record.getStopping() || !node.get().stopping(), "a stopping node stays so", node);
        check(record.getFenced() || !record.getStopping(), "a stopping node is fenced", node);
        editNodes(all -> all.put(
                record.getNodeId(),
                node.get()
                        .with(
                                record.getFenced(),
                                record.getStopping(),
                                node.get().mode())));
    }

    private void changeMode(NodeModeChanged record) {
        NodeRegistration node = node(record.getNodeId()).orElseThrow();
        editNodes(all -> all.put(node.id(), node.with(node.fenced(), node.stopping(), record.getMode())));
    }

    private void remove(NodeRemoved record) {
        check(node(record.getNodeId()).filter(NodeRegistration::isLeaving).isPresent(), "the node is leaving", record);
        editNodes(all -> all.remove(record.getNodeId()));
        cluster = cluster.after(record);
    }

    private void editNodes(Consumer<SortedMap<Integer, NodeRegistration>> edit) {
        SortedMap<Integer, NodeRegistration> next = new TreeMap<>(nodes);
        edit.accept(next);
        nodes = Collections.unmodifiableSortedMap(next);
    }

    private void create(TopicCreated record) {
        TopicId id = TopicId.from(record.getId());
        check(!exists(id) && !remembered.contains(id), "a topic's id is new", id);
        changedTopics.put(
                id,
                new TopicDraft(
                        record.getName(),
                        MetadataRecords.settings(record.getSettingsMap()),
                        List.of(),
                        OptionalLong.empty()));
    }

    private void delete(TopicId id) {
        check(exists(id), "the topic exists", id);
        changedTopics.remove(id);
        if (deleted.isEmpty()) {
            remembered = new LinkedHashSet<>(remembered);
        }
        deleted.add(id);
        remembered.add(id);
        if (remembered.size() > MetadataImage.MAX_DELETED_TOPICS) {
            remembered.remove(remembered.iterator().next());
        }
    }

    private void change(PartitionChanged record) {
        PartitionId id = PartitionId.from(record.getPartition());
        PartitionState next = MetadataRecords.partition(record.getState());
        check(!next.hasLeader() || next.isInSync(next.leader()), "the leader is in the ISR", id);
        List<PartitionState> partitions = edit(id.topic()).partitions;
        checkAtMost("partition", id.index(), "partition count", partitions.size(), id);
        if (id.index() == partitions.size()) {
            partitions.add(next);
            return;
        }
        PartitionState previous = partitions.set(id.index(), next);
        check(next.partitionEpoch() > previous.partitionEpoch(), "the partition epoch rises", id);
        int lowestLeaderEpoch = previous.leaderEpoch() + (next.leader() == previous.leader() ? 0 : 1);
        check(next.leaderEpoch() >= lowestLeaderEpoch, "the leader epoch rises with a change of leader", id);
        check(
                next.leaderEpoch() > previous.leaderEpoch() || next.replicas().containsAll(previous.replicas()),
                "the leader epoch rises when a replica is dropped",
                id);
    }

    private void reserve(long next) {
        checkAtMost("nextProducerId", nextProducerId, "its new value", next, index);
        nextProducerId = next;
    }

    private boolean exists(TopicId id) {
        return changedTopics.containsKey(id) || (base.topicsById().containsKey(id) && !deleted.contains(id));
    }

    private TopicDraft edit(TopicId id) {
        check(exists(id), "the topic exists", id);
        return changedTopics.computeIfAbsent(id, unchanged -> {
            Topic topic = base.topic(id).orElseThrow();
            return new TopicDraft(topic.name(), topic.settings(), topic.partitions(), topic.trashedAtMillis());
        });
    }

    private static final class TopicDraft {
        final String name;
        final List<PartitionState> partitions;
        Settings settings;
        OptionalLong trashedAtMillis;

        TopicDraft(String name, Settings settings, List<PartitionState> partitions, OptionalLong trashedAtMillis) {
            this.trashedAtMillis = trashedAtMillis;
            this.name = name;
            this.settings = settings;
            this.partitions = new ArrayList<>(partitions);
        }
    }
}
