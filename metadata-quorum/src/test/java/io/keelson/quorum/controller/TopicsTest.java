package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.ControllerStage.ORDERS;
import static io.keelson.quorum.controller.ControllerStage.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.ControllerCall;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.ReplicaList;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import io.keelson.settings.Settings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TopicsTest {
    private static final TopicId OTHER = new TopicId(2, 2);

    private ControllerStage stage = ControllerStage.withOrders();

    @ParameterizedTest
    @CsvSource({
        "'..', 1, 3, segment.ms=1, INVALID_TOPIC_NAME, folder",
        "orders, 1, 3, segment.ms=1, TOPIC_EXISTS, already exists",
        "t, 0, 3, segment.ms=1, INVALID_PARTITIONS, 1 to 10000",
        "t, 2000000000, 3, segment.ms=1, INVALID_PARTITIONS, 1 to 10000",
        "t, 1, 0, segment.ms=1, INVALID_REPLICATION_FACTOR, cannot be 0",
        "t, 1, 4, segment.ms=1, INVALID_REPLICATION_FACTOR, the cluster has 3",
        "t, 1, 3, segmnt.ms=1, INVALID_SETTING, segment.ms",
        "t, 1, 2, min.insync.replicas=3, INVALID_SETTING, 1 to 2"
    })
    void badRequestIsRefusedWithNothingWritten(
            String name, int partitions, int factor, String setting, ErrorCode code, String hint) {
        MetadataImage before = stage.image();

        Failure failure = stage.create(
                        OTHER,
                        named(name)
                                .setPartitions(partitions)
                                .setReplicationFactor(factor)
                                .putAllSettings(ControllerStage.pairs(setting)))
                .getFailure();

        assertThat(failure.getCode()).isEqualTo(code);
        assertThat(failure.getMessage()).contains(hint);
        assertThat(stage.image()).isSameAs(before);
    }

    @Test
    void clusterHoldsALimitedNumberOfPartitions() {
        List<ErrorCode> outcomes = IntStream.range(0, 10)
                .mapToObj(i -> stage.create(
                        new TopicId(3, i), named("t" + i).setPartitions(10_000).setReplicationFactor(1)))
                .map(response -> response.getFailure().getCode())
                .toList();

        assertThat(outcomes.indexOf(ErrorCode.INVALID_PARTITIONS)).isEqualTo(9);
    }

    @Test
    void repeatedCreationAndDeletionLeaveALaterNamesakeAlone() {
        ControllerCall.Builder delete = ControllerCall.newBuilder()
                .setDeleteTopic(DeleteTopicRequest.newBuilder().setName("orders"));
        assertThat(stage.create(ORDERS, named("orders")).hasFailure()).isFalse();
        stage.call(ORDERS, delete);
        stage.create(OTHER, named("orders"));

        assertThat(stage.call(ORDERS, delete).hasFailure()).isFalse();
        assertThat(stage.create(ORDERS, named("orders")).hasFailure()).isFalse();
        assertThat(stage.alterOrders(AlterTopicRequest.newBuilder().setPartitions(2))
                        .getFailure()
                        .getCode())
                .isEqualTo(ErrorCode.UNKNOWN_TOPIC);
        assertThat(stage.image().topicsByName().values()).map(Topic::id).containsExactly(OTHER);
        assertThat(stage.image().trash()).map(Topic::id).containsExactly(ORDERS);
    }

    @Test
    void factorThreeCanBeCreatedWhileNodesAreDownWhichAreEligibleUntilAWriteCanCommit() {
        stage.kill(1, 2);

        stage.create(OTHER, named("t").setPartitions(3));

        assertThat(stage.image().topic("t").orElseThrow().partitions()).allSatisfy(partition -> {
            assertThat(partition.replicas()).containsExactlyInAnyOrder(1, 2, 3);
            assertThat(partition.leader()).isEqualTo(3);
            assertThat(ids(partition.isr())).containsExactly(3);
            assertThat(ids(partition.eligible())).containsExactlyInAnyOrder(1, 2);
        });
    }

    @Test
    void creationWaitsUntilANewControllerKnowsWhoIsUp() {
        stage.failOver();
        stage.resume(1, 2);
        Optional<ControllerCall> call = Optional.of(
                ControllerCall.newBuilder().setCreateTopic(named("t")).build());
        assertThat(stage.decide(call).reply()).isEmpty();

        stage.resume(3);

        assertThat(stage.decide(call).reply()).isPresent();
    }

    @Test
    void defaultFactorWaitsForVotersThatHaveNeverRegistered() {
        stage = new ControllerStage("controller.quorum.voters=1@n1:1,2@n2:1,3@n3:1");
        stage.start(1, 2);
        assertThat(stage.create(ORDERS, named("orders")).getFailure().getCode()).isEqualTo(ErrorCode.UNAVAILABLE);

        stage.start(3);

        assertThat(stage.create(ORDERS, named("orders")).getWarningsList()).isEmpty();
        assertThat(stage.orders().replicas()).hasSize(3);
    }

    @Test
    void smallFactorsGetAWarningAndCapTheDefaultMinimum() {
        assertThat(stage.create(OTHER, named("t").setReplicationFactor(2)).getWarnings(0))
                .contains("factor of 2");

        stage = new ControllerStage();
        stage.start(1);

        assertThat(stage.create(ORDERS, named("orders")).getWarnings(0)).contains("default replication factor");
        assertThat(stage.orders().minInSync()).isEqualTo(1);
    }

    @Test
    void partitionsAreAddedWithAWarningAndNeverRemoved() {
        PartitionState first = stage.orders();

        assertThat(stage.alterOrders(AlterTopicRequest.newBuilder().setPartitions(3))
                        .getWarnings(0))
                .contains("keys move");
        assertThat(stage.alterOrders(
                                AlterTopicRequest.newBuilder().setPartitions(2).putSet("segment.ms", "5"))
                        .getFailure()
                        .getCode())
                .isEqualTo(ErrorCode.INVALID_PARTITIONS);

        Topic topic = stage.image().topic(ORDERS).orElseThrow();
        assertThat(topic.partitions()).extracting(PartitionState::leader).containsExactlyInAnyOrder(1, 2, 3);
        assertThat(topic.settings()).isEqualTo(Settings.NONE);
        assertThat(stage.orders()).isSameAs(first);
    }

    @Test
    void changedMinimumIsWrittenToThePartitionAndEndsEligibilityWhenItIsMet() {
        stage.kill(2, 3);

        stage.alterOrders(AlterTopicRequest.newBuilder().putSet("min.insync.replicas", "1"));
        assertThat(stage.orders().minInSync()).isEqualTo(1);
        assertThat(stage.orders().eligible()).isEmpty();

        stage.alterOrders(AlterTopicRequest.newBuilder().addReset("min.insync.replicas"));
        assertThat(stage.orders().minInSync()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"3,3,1,60", "5,3,1,60", "5,3,60,1", "4,2,5,12", "6,3,7,30"})
    void placementEvensOutLeadersReplicasAndFailover(int nodes, int factor, int topics, int partitions) {
        stage = new ControllerStage();
        stage.start(IntStream.rangeClosed(1, nodes).toArray());

        for (int i = 0; i < topics; i++) {
            stage.create(
                    new TopicId(3, i), named("t" + i).setPartitions(partitions).setReplicationFactor(factor));
        }

        List<List<Integer>> placed = placed();
        assertEven(placed.stream().map(replicas -> replicas.get(0)), nodes, 1);
        assertEven(placed.stream().flatMap(List::stream), nodes, 2);
        assertEven(
                placed.stream().filter(replicas -> replicas.get(0) == 1).map(replicas -> replicas.get(1)),
                nodes - 1,
                1);
    }

    @Test
    void replicasGoToDifferentRacksAndAvoidNodesThatAreDown() {
        stage = new ControllerStage();
        stage.startInRack("a", 1, 2, 3);
        stage.startInRack("b", 4, 5);
        stage.startInRack("c", 6);
        stage.kill(2);

        stage.create(ORDERS, named("orders").setPartitions(20));

        assertThat(placed()).hasSize(20).allSatisfy(replicas -> {
            assertThat(replicas).doesNotContain(2);
            assertThat(replicas.stream().map(id -> stage.node(id).rack()))
                    .hasSize(3)
                    .doesNotHaveDuplicates();
        });
    }

    @Test
    void dryRunAnswersAsTheChangeWouldAndWritesNothing() {
        MetadataImage before = stage.image();

        ChangeResponse dry = stage.create(OTHER, named("t").setDryRun(true));
        AlterTopicRequest.Builder growth =
                AlterTopicRequest.newBuilder().setDryRun(true).setPartitions(2);
        assertThat(stage.alterOrders(growth.putSet("segment.ms", "5")).hasFailure())
                .isFalse();
        assertThat(stage.alterOrders(growth.putSet("min.insync.replicas", "4")).hasFailure())
                .isTrue();

        assertThat(stage.image()).isSameAs(before);
        assertThat(dry.getCreated().getReplicationFactor()).isEqualTo(3);
        assertThat(stage.create(OTHER, named("t"))).isEqualTo(dry);
    }

    @Test
    void partitionsGoWhereTheyArePlacedAndARepeatChangesNothing() {
        stage = new ControllerStage();
        stage.start(1, 2, 3);
        stage.kill(3);
        stage.create(ORDERS, named("orders").addAllPlacement(placement("3 2;2 1")));
        AlterTopicRequest.Builder growth =
                AlterTopicRequest.newBuilder().setPartitions(3).addAllPlacement(placement("1 3"));

        assertThat(stage.alterOrders(growth).hasFailure()).isFalse();
        assertThat(stage.alterOrders(growth).hasFailure()).isFalse();
        assertThat(stage.alterOrders(growth.clearPlacement().addAllPlacement(placement("1 2")))
                        .getFailure()
                        .getCode())
                .isEqualTo(ErrorCode.INVALID_PARTITIONS);

        assertThat(placed()).containsExactly(List.of(3, 2), List.of(2, 1), List.of(1, 3));
        assertThat(stage.orders().leader()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"1 1, different", "1 -2, different", "1 9, no storage node 9", "1 2;1, same number", "3, no leader"})
    void placementThatCannotHoldThePartitionsIsRefused(String nodes, String hint) {
        stage.kill(3);

        Failure failure = stage.create(OTHER, named("t").addAllPlacement(placement(nodes)))
                .getFailure();

        assertThat(failure.getCode()).isEqualTo(ErrorCode.INVALID_PLACEMENT);
        assertThat(failure.getMessage()).contains(hint);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1 2", "1 2 3;3 2 1"})
    void placementOfAddedPartitionsMustMatchTheirNumberAndTheFactor(String nodes) {
        ChangeResponse response = stage.alterOrders(
                AlterTopicRequest.newBuilder().setPartitions(2).addAllPlacement(placement(nodes)));

        assertThat(response.getFailure().getMessage()).contains("Place the 1 new ones, on 3 nodes each");
    }

    @Test
    void elementsAreAppendedToTheDefaultAndSubtractedAndEachIsSafeToRepeat() {
        for (int time = 0; time < 2; time++) {
            stage.alterOrders(AlterTopicRequest.newBuilder().putAppend("cleanup.policy", "compact"));
            assertThat(ordersSettings()).isEqualTo(Map.of("cleanup.policy", "delete,compact"));
        }
        for (int time = 0; time < 2; time++) {
            stage.alterOrders(AlterTopicRequest.newBuilder().putSubtract("cleanup.policy", "Delete"));
            assertThat(ordersSettings()).isEqualTo(Map.of("cleanup.policy", "compact"));
        }
    }

    @Test
    void oneWrongEditUndoesTheRest() {
        Stream<UnaryOperator<AlterTopicRequest.Builder>> wrong = Stream.of(
                request -> request.putAppend("cleanup.policy", "shred"),
                request -> request.putAppend("retention.ms", "1"),
                request -> request.putAppend("cleanup.policy", "compact").putSubtract("cleanup.policy", "delete"),
                request -> request.addReset("segment.ms"));

        assertThat(wrong.map(edit -> stage.alterOrders(
                        edit.apply(AlterTopicRequest.newBuilder().putSet("segment.ms", "5")))))
                .allMatch(response -> response.getFailure().getCode() == ErrorCode.INVALID_SETTING);
        assertThat(ordersSettings()).isEmpty();
    }

    @Test
    void allSettingsCanBeReplacedAtOnce() {
        stage = ControllerStage.withOrders("min.insync.replicas=3", "segment.ms=5");

        stage.alterOrders(AlterTopicRequest.newBuilder().setResetOthers(true).putSet("flush.ms", "7"));

        assertThat(ordersSettings()).isEqualTo(Map.of("flush.ms", "7"));
        assertThat(stage.orders().minInSync()).isEqualTo(2);
    }

    @Test
    void batchLimitAboveKeelsonsIsLoweredWithAWarning() {
        ChangeResponse response =
                stage.alterOrders(AlterTopicRequest.newBuilder().putSet("max.message.bytes", "10485760"));

        assertThat(response.getWarnings(0)).contains("lowered to 8388608");
        assertThat(ordersSettings()).isEqualTo(Map.of("max.message.bytes", "8388608"));
    }

    private Map<String, String> ordersSettings() {
        return stage.image().topic(ORDERS).orElseThrow().settings().given();
    }

    /** Semicolons part the partitions, and spaces their nodes. */
    private static List<ReplicaList> placement(String text) {
        return Stream.of(text.split(";"))
                .map(nodes -> ReplicaList.newBuilder()
                        .addAllNodes(Stream.of(nodes.split(" "))
                                .map(Integer::valueOf)
                                .toList())
                        .build())
                .toList();
    }

    private List<List<Integer>> placed() {
        List<List<Integer>> placed = new ArrayList<>();
        stage.image().forEachPartition((id, state) -> placed.add(state.replicas()));
        return placed;
    }

    private static void assertEven(Stream<Integer> nodeIds, int nodes, long tolerance) {
        Collection<Long> counts = nodeIds.collect(Collectors.groupingBy(id -> id, Collectors.counting()))
                .values();
        assertThat(counts).hasSize(nodes);
        assertThat(Collections.max(counts) - Collections.min(counts))
                .as("spread of %s", counts)
                .isLessThanOrEqualTo(tolerance);
    }

    private static CreateTopicRequest.Builder named(String name) {
        return CreateTopicRequest.newBuilder().setName(name);
    }
}
