package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.ControllerStage.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.ControllerCall;
import io.keelson.proto.v1.BalanceRequest;
import io.keelson.proto.v1.BalanceResponse;
import io.keelson.proto.v1.ConfigureClusterRequest;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.ReplicaList;
import io.keelson.quorum.image.PartitionState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BalancerTest {
    private static final long GIB = 1L << 30;

    private final ControllerStage stage =
            new ControllerStage("balance.interval.ms=1000", "balance.rebuild.after.ms=60000", "balance.max.moves=4");
    private long capacityBytes = 1L << 50;
    private ToLongFunction<PartitionId> sizes = id -> 0;

    @Test
    void newNodesTakeTheirShareOfReplicasAndLeadersAFewAtATime() {
        stage.start(1, 2, 3);
        create(1, 20, 3);
        stage.start(4, 5);
        stage.reportLoads(capacityBytes, sizes);
        stage.pass(1500);
        assertThat(stage.image().partitionsWhere(state -> state.move().isPresent()))
                .hasSize(4);

        converge();

        assertThat(totals(PartitionState::replicas, id -> 1).values())
                .hasSize(5)
                .containsOnly(12L);
        assertThat(totals(state -> state.replicas().subList(0, 1), id -> 1).values())
                .containsOnly(4L);
    }

    @Test
    void aDeadNodesReplicasAreRebuiltOnlyAfterTheSetTime() {
        stage.start(1, 2, 3, 4);
        create(1, 8, 3);
        stage.kill(4);
        converge();
        assertThat(totals(PartitionState::replicas, id -> 1)).containsEntry(4, 6L);

        stage.pass(60_000);
        converge();

        assertThat(totals(PartitionState::replicas, id -> 1)).isEqualTo(Map.of(1, 8L, 2, 8L, 3, 8L));
    }

    @Test
    void nothingMovesOntoADiskThatHasNoRoom() {
        stage.start(1, 2, 3, 4);
        create(1, 4, 3);
        sizes = id -> GIB;
        capacityBytes = 4 * GIB;
        stage.kill(4);
        stage.pass(60_000);
        converge();

        assertThat(totals(PartitionState::replicas, id -> 1)).containsEntry(4, 3L);
        assertThat(dryRun().getObstacles(0)).contains("no other node has room", "t1-");
    }

    @Test
    void whenItIsOffOnlyADryRunShowsThePlan() {
        stage.start(1, 2, 3);
        create(1, 8, 3);
        stage.call(
                ORDERS,
                ControllerCall.newBuilder()
                        .setConfigureCluster(
                                ConfigureClusterRequest.newBuilder().putSet("balance.enable", "false")));
        stage.start(4);
        converge();

        assertThat(dryRun().getMovesList())
                .filteredOn(move -> move.getMove().getToList().contains(4))
                .hasSize(6);
        assertThat(totals(PartitionState::replicas, id -> 1)).doesNotContainKey(4);
    }

    @Test
    void aPartitionThatWasPlacedByHandStays() {
        stage.start(1, 2);
        ReplicaList first = ReplicaList.newBuilder().addNodes(1).build();
        stage.create(
                ORDERS,
                CreateTopicRequest.newBuilder().setName("orders").addAllPlacement(Collections.nCopies(4, first)));
        converge();

        assertThat(totals(PartitionState::replicas, id -> 1)).isEqualTo(Map.of(1, 4L));
    }

    @Test
    void largePartitionsAreTradedForSmallOnesUntilTheDisksAreEven() {
        stage.start(1, 2);
        create(1, 8, 1);
        List<PartitionId> large =
                stage.image().partitionsWhere(state -> state.replicas().contains(1));
        sizes = id -> large.contains(id) ? 10 * GIB : 0;
        converge();

        assertThat(totals(PartitionState::replicas, sizes).values()).containsExactly(20 * GIB, 20 * GIB);
        assertThat(totals(PartitionState::replicas, id -> 1).values()).containsExactly(4L, 4L);
    }

    @Test
    void racksComeBeforeCounts() {
        stage.startInRack("a", 1, 2, 3);
        create(1, 6, 3);
        stage.startInRack("b", 4);
        stage.startInRack("c", 5);
        converge();

        assertThat(totals(PartitionState::replicas, id -> 1)).isEqualTo(Map.of(1, 2L, 2, 2L, 3, 2L, 4, 6L, 5, 6L));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anyClusterComesToRestWithItsFactorsKept(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int racks = random.nextInt(4);
        Map<PartitionId, Long> drawn = new HashMap<>();
        sizes = id -> drawn.computeIfAbsent(id, absent -> (1L << random.nextInt(20, 36)));
        for (int node = 1; node <= 7; node++) {
            stage.startInRack(racks == 0 ? "" : "r" + random.nextInt(racks), node);
            if (node >= 3) {
                create(node, random.nextInt(1, 12), 1 + node % 3);
            }
        }
        stage.start(8);

        converge();

        assertThat(dryRun().getMovesList()).isEmpty();
        stage.image()
                .forEachPartition((id, state) -> assertThat(state.replicas())
                        .hasSize(1 + (int) id.topic().low() % 3));
        assertThat(totals(PartitionState::replicas, id -> 1)).containsKey(8);
    }

    static IntStream seeds() {
        return IntStream.range(0, 40);
    }

    /** Lets every move finish, until three looks of the balancer in a row have changed no replica. */
    private void converge() {
        int quiet = 0;
        for (int round = 0; quiet < 3; round++) {
            assertThat(round).as("rounds of moves").isLessThan(60);
            List<List<Integer>> before = placement();
            stage.reportLoads(capacityBytes, sizes);
            stage.pass(1100);
            stage.catchUp();
            quiet = placement().equals(before) ? quiet + 1 : 0;
        }
    }

    private List<List<Integer>> placement() {
        List<List<Integer>> placement = new ArrayList<>();
        stage.image().forEachPartition((id, state) -> placement.add(state.replicas()));
        return placement;
    }

    private void create(int number, int partitions, int factor) {
        stage.create(
                new TopicId(7, number),
                CreateTopicRequest.newBuilder()
                        .setName("t" + number)
                        .setPartitions(partitions)
                        .setReplicationFactor(factor));
    }

    private BalanceResponse dryRun() {
        ControllerCall call = ControllerCall.newBuilder()
                .setBalance(BalanceRequest.newBuilder().setDryRun(true))
                .build();
        return stage.decide(Optional.of(call)).reply().orElseThrow().getBalance();
    }

    private Map<Integer, Long> totals(
            Function<PartitionState, List<Integer>> nodes, ToLongFunction<PartitionId> weight) {
        Map<Integer, Long> totals = new TreeMap<>();
        stage.image()
                .forEachPartition((id, state) ->
                        nodes.apply(state).forEach(node -> totals.merge(node, weight.applyAsLong(id), Long::sum)));
        return totals;
    }
}
