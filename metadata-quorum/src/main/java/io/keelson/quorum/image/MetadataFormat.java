package io.keelson.quorum.image;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import io.keelson.model.CannotRunException;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.MetadataEntry;
import io.keelson.proto.peer.v1.MetadataRecord;
import io.keelson.proto.peer.v1.MetadataSnapshot;
import io.keelson.proto.peer.v1.PartitionRecord;
import io.keelson.proto.peer.v1.TopicCreated;
import io.keelson.proto.peer.v1.TopicSnapshot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** The bytes of the metadata log's entries and snapshots. What this release cannot read halts the node. */
public final class MetadataFormat {

    private MetadataFormat() {}

    /** The version is the one that the cluster has finalized, before these records. */
    public static ByteString entry(int version, List<MetadataRecord> records) {
        return MetadataEntry.newBuilder()
                .setVersion(version)
                .addAllRecords(records)
                .build()
                .toByteString();
    }

    /** Applies to the draft the entry that it has begun, and returns the draft. */
    public static ImageDraft replay(ImageDraft draft, ByteString bytes) {
        String what = "Entry " + draft.index() + " of the metadata log";
        MetadataEntry entry = parse(MetadataEntry.parser(), bytes, what);
        requireKnown(entry.getVersion(), what);
        entry.getRecordsList().forEach(draft::replay);
        return draft;
    }

    /** Equal images give equal bytes. */
    public static ByteString snapshot(MetadataImage image) {
        MetadataSnapshot.Builder snapshot = MetadataSnapshot.newBuilder()
                .setVersion(image.cluster().formatVersion())
                .setOffset(image.offset())
                .setNextProducerId(image.nextProducerId())
                .setSecurity(image.security().toProto());
        image.nodes().values().forEach(node -> snapshot.addNodes(MetadataRecords.toProto(node)));
        for (Topic topic : image.topicsById().values()) {
            TopicSnapshot.Builder each = snapshot.addTopicsBuilder();
            topic.trashedAtMillis().ifPresent(each::setTrashedAtMillis);
            each.setTopic(TopicCreated.newBuilder()
                            .setId(topic.id().toProto())
                            .setName(topic.name())
                            .putAllSettings(topic.settings().given()))
                    .addAllPartitions(topic.partitions().stream()
                            .map(MetadataRecords::toProto)
                            .toList());
        }
        image.cluster().addTo(snapshot);
        image.deletedTopics().forEach(id -> snapshot.addDeletedTopics(id.toProto()));
        return snapshot.build().toByteString();
    }

    /** The image that a snapshot holds. It shares with the previous image the topics and partitions that are equal. */
    public static MetadataImage restore(MetadataImage previous, ByteString bytes) {
        String what = "The metadata snapshot";
        MetadataSnapshot snapshot = parse(MetadataSnapshot.parser(), bytes, what);
        requireKnown(snapshot.getVersion(), what);
        SortedMap<Integer, NodeRegistration> nodes = new TreeMap<>();
        snapshot.getNodesList().forEach(node -> nodes.put(node.getNode().getId(), MetadataRecords.node(node)));
        SortedMap<TopicId, Topic> byId = new TreeMap<>();
        SortedMap<String, Topic> byName = new TreeMap<>();
        for (TopicSnapshot each : snapshot.getTopicsList()) {
            Topic topic = restoreTopic(previous, each);
            byId.put(topic.id(), topic);
            if (!topic.isTrashed()) {
                byName.put(topic.name(), topic);
            }
        }
        Set<TopicId> deleted = new LinkedHashSet<>();
        snapshot.getDeletedTopicsList().forEach(id -> deleted.add(TopicId.from(id)));
        SecurityImage security = SecurityImage.EMPTY.after(List.of(snapshot.getSecurity()));
        return new MetadataImage(
                snapshot.getOffset(),
                Collections.unmodifiableSortedMap(nodes),
                Collections.unmodifiableSortedMap(byId),
                Collections.unmodifiableSortedMap(byName),
                Collections.unmodifiableSet(deleted),
                snapshot.getNextProducerId(),
                security.equals(previous.security()) ? previous.security() : security,
                ClusterState.from(snapshot));
    }

    static CannotRunException tooNew(String cause) {
        return new CannotRunException(cause + ", which a newer release of Keelson wrote. Upgrade this node.");
    }

    private static Topic restoreTopic(MetadataImage previous, TopicSnapshot snapshot) {
        TopicCreated header = snapshot.getTopic();
        TopicId id = TopicId.from(header.getId());
        List<PartitionState> partitions = new ArrayList<>();
        for (PartitionRecord record : snapshot.getPartitionsList()) {
            PartitionState state = MetadataRecords.partition(record);
            partitions.add(previous.partition(new PartitionId(id, partitions.size()))
                    .filter(state::equals)
                    .orElse(state));
        }
        Topic topic = new Topic(
                id,
                header.getName(),
                MetadataRecords.settings(header.getSettingsMap()),
                partitions,
                snapshot.hasTrashedAtMillis() ? OptionalLong.of(snapshot.getTrashedAtMillis()) : OptionalLong.empty());
        return previous.topic(id).filter(topic::equals).orElse(topic);
    }

    static void requireKnown(int version, String what) {
        if (version > Release.newestFormat()) {
            throw tooNew(what + " has format version " + version);
        }
    }

    private static <T> T parse(Parser<T> parser, ByteString bytes, String what) {
        try {
            return parser.parseFrom(bytes);
        } catch (InvalidProtocolBufferException cause) {
            throw new CannotRunException(
                    what + " cannot be read. If other nodes run a newer release, upgrade this one.", cause);
        }
    }
}
