package io.keelson.quorum.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.keelson.model.CannotRunException;
import io.keelson.model.Invariant;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.MetadataEntry;
import io.keelson.proto.peer.v1.MetadataRecord;
import io.keelson.proto.peer.v1.MetadataSnapshot;
import io.keelson.proto.peer.v1.NodeFencing;
import io.keelson.proto.peer.v1.NodeIdentity;
import io.keelson.proto.peer.v1.NodeRegistered;
import io.keelson.proto.peer.v1.ProducerIdsReserved;
import io.keelson.proto.peer.v1.TopicCreated;
import io.keelson.proto.peer.v1.TopicDeleted;
import io.keelson.proto.v1.Id;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MetadataFormatTest {
    private static final TopicId ORDERS = new TopicId(1, 1);
    private static final TopicId USERS = new TopicId(2, 2);

    private MetadataImage image = MetadataImage.EMPTY;

    @BeforeEach
    void fillImage() {
        replay(MetadataRecord.newBuilder()
                .setNodeRegistered(NodeRegistered.newBuilder()
                        .setNode(NodeIdentity.newBuilder()
                                .setId(1)
                                .setStorage(true)
                                .setController(true)
                                .setRack("a")
                                .setFormatVersion(1)
                                .setIncarnationId(Id.newBuilder().setHigh(-5).setLow(6))
                                .setDirectoryId(Id.newBuilder().setLow(7))
                                .setClientAddress("[::1]:7400")
                                .setPeerAddress("n1:7401")))
                .build());
        replay(created(ORDERS, "orders"), partition(ORDERS, 0, 0), partition(ORDERS, 1, 0));
        replay(created(USERS, "users"), partition(USERS, 0, 0));
    }

    @Test
    void whatAnEntryLeavesAloneKeepsItsIdentity() {
        MetadataImage before = image;

        replay(partition(ORDERS, 1, 1));

        assertSharesAllButTheSecondPartition(before, image);
        assertThat(image.nodes()).isSameAs(before.nodes());
        assertThat(before.topic("orders").orElseThrow().partitions().get(1).partitionEpoch())
                .isZero();
    }

    @Test
    void snapshotRestoresAnEqualImage() {
        replay(
                deleted(USERS),
                MetadataRecord.newBuilder()
                        .setNodeFencing(NodeFencing.newBuilder()
                                .setNodeId(1)
                                .setFenced(true)
                                .setStopping(true))
                        .build(),
                MetadataRecord.newBuilder()
                        .setProducerIdsReserved(ProducerIdsReserved.newBuilder().setNextProducerId(3000))
                        .build());

        MetadataImage restored = MetadataFormat.restore(MetadataImage.EMPTY, MetadataFormat.snapshot(image));

        assertThat(restored).isEqualTo(image);
        assertThat(MetadataFormat.snapshot(restored)).isEqualTo(MetadataFormat.snapshot(image));
    }

    @Test
    void restoredImageSharesWhatIsEqualWithThePreviousOne() {
        MetadataImage before = image;
        replay(partition(ORDERS, 1, 1));

        assertSharesAllButTheSecondPartition(before, MetadataFormat.restore(before, MetadataFormat.snapshot(image)));
    }

    @Test
    void onlyTheLatestDeletedTopicsAreRemembered() {
        replay(deleted(ORDERS));
        replay(deleted(USERS));

        replay(IntStream.range(1, MetadataImage.MAX_DELETED_TOPICS)
                .mapToObj(i -> new TopicId(9, i))
                .flatMap(id -> Stream.of(created(id, "brief"), deleted(id)))
                .toArray(MetadataRecord[]::new));

        assertThat(image.deletedTopics())
                .hasSize(MetadataImage.MAX_DELETED_TOPICS)
                .first()
                .isEqualTo(USERS);
        assertThat(image.topicsByName()).isEmpty();
    }

    @Test
    void whatANewerReleaseWroteHaltsTheNode() {
        ByteString entry = MetadataEntry.newBuilder().setVersion(2).build().toByteString();
        ByteString snapshot =
                MetadataSnapshot.newBuilder().setVersion(2).build().toByteString();

        assertThatThrownBy(() ->
                        MetadataFormat.replay(new ImageDraft(image, 99), entry).toImage())
                .isInstanceOf(CannotRunException.class)
                .hasMessageContainingAll("Entry 99", "version 2", "Upgrade");
        assertThatThrownBy(() -> MetadataFormat.restore(image, snapshot))
                .isInstanceOf(CannotRunException.class)
                .hasMessageContaining("version 2");
        assertThatThrownBy(() -> replay(MetadataRecord.getDefaultInstance()))
                .isInstanceOf(CannotRunException.class)
                .hasMessageContaining("unknown kind");
    }

    @Test
    void recordThatDoesNotFitTheStateBreaksAnInvariant() {
        assertThatThrownBy(() -> replay(partition(ORDERS, 0, 0))).isInstanceOf(Invariant.Violation.class);
        assertThatThrownBy(() -> replay(partition(ORDERS, 5, 0))).isInstanceOf(Invariant.Violation.class);
        assertThatThrownBy(() -> replay(created(new TopicId(3, 3), "orders"), partition(new TopicId(3, 3), 0, 0)))
                .isInstanceOf(Invariant.Violation.class);
    }

    private static void assertSharesAllButTheSecondPartition(MetadataImage before, MetadataImage after) {
        assertThat(after.topic("users")).containsSame(before.topic(USERS).orElseThrow());
        assertThat(after.partition(new PartitionId(ORDERS, 0)))
                .containsSame(before.partition(new PartitionId(ORDERS, 0)).orElseThrow());
        assertThat(after.partition(new PartitionId(ORDERS, 1)).orElseThrow().partitionEpoch())
                .isEqualTo(1);
    }

    private void replay(MetadataRecord... records) {
        image = MetadataFormat.replay(
                        new ImageDraft(image, image.offset() + 1), MetadataFormat.entry(1, List.of(records)))
                .toImage();
    }

    private static MetadataRecord created(TopicId id, String name) {
        return MetadataRecord.newBuilder()
                .setTopicCreated(TopicCreated.newBuilder()
                        .setId(id.toProto())
                        .setName(name)
                        .putSettings("segment.ms", "5"))
                .build();
    }

    private static MetadataRecord deleted(TopicId id) {
        return MetadataRecord.newBuilder()
                .setTopicDeleted(TopicDeleted.newBuilder().setId(id.toProto()))
                .build();
    }

    private static MetadataRecord partition(TopicId topic, int index, int partitionEpoch) {
        return MetadataRecords.partitionChanged(
                new PartitionId(topic, index),
                new PartitionState(
                        List.of(1, 2),
                        1,
                        0,
                        partitionEpoch,
                        2,
                        List.of(new Candidate(1, 1, false, "")),
                        List.of(new Candidate(2, 1, true, "A bit flipped.")),
                        Optional.of(new Move(List.of(1), List.of(2), 0)),
                        true));
    }
}
