package io.keelson.simulation.stories;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.proto.v1.ConfigureClusterRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.OffsetAnswer;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.simulation.ClusterShape;
import io.keelson.simulation.Machine;
import io.keelson.simulation.ReplicaFiles;
import io.keelson.simulation.SimulatedCluster;
import io.keelson.simulation.SimulatedPartition;
import io.keelson.wire.Route;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nodes die, freeze and lose touch, while their disks stay whole. */
class FailoverStoriesTest {
    private final SimulatedCluster cluster = SimulatedCluster.started(7, ClusterShape.combined(3));
    private final SimulatedPartition orders = cluster.createPartition("orders", 3, 2);
    private final Machine oldLeader = orders.leader();

    @Test
    void returningLeaderDiscardsTheWriteThatOnlyItHeld() {
        orders.produceAndAwaitAck("paid");

        cluster.isolate(oldLeader);
        var stranded = orders.produceOnceVia(oldLeader, Batches.of("refunded"));
        cluster.runUntil(
                "the old leader stores it", () -> orders.logOn(oldLeader).contains("refunded"));
        cluster.runUntil("another node leads", () -> orders.hasLeaderOtherThan(oldLeader));
        orders.produceAndAwaitAck("shipped");

        cluster.heal();
        cluster.runUntil("the old leader is back in sync", () -> orders.isInSync(oldLeader));

        assertThat(stranded.await().getFailure().getCode()).isEqualTo(ErrorCode.OUTCOME_UNKNOWN);
        assertThat(orders.logOn(oldLeader)).containsExactly("paid", "shipped");
    }

    @Test
    void followersThatRestartBeforeLearningTheWatermarkKeepTheAcknowledgedRecord() {
        orders.produceAndAwaitAck("paid");

        cluster.nodes().forEach(Machine::cutPower);
        orders.followers().forEach(Machine::start);
        cluster.runUntil("another node leads", () -> orders.hasLeaderOtherThan(oldLeader));
        orders.produceAndAwaitAck("shipped");

        assertThat(orders.readVia(orders.leader())).containsExactly("paid", "shipped");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void anyTwoNodesAreEnoughAfterAPowerCutOnAll(int staysDown) {
        orders.produceAndAwaitAck("paid");

        cluster.nodes().forEach(Machine::cutPower);
        cluster.nodes().stream().filter(node -> node.id() != staysDown).forEach(Machine::start);
        cluster.runFor(5000);

        assertThat(orders.produceAndAwaitAck("shipped")).isEqualTo(1);
        assertThat(orders.readVia(orders.leader())).containsExactly("paid", "shipped");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aKilledNodeIsReplacedWithoutWaitingForATimeout(int killed) {
        orders.produceAndAwaitAck("paid");

        cluster.node(killed).kill();

        cluster.runUntil(
                "the others carry on", 500, () -> orders.state().hasLeader() && !orders.isInSync(cluster.node(killed)));
        assertThat(orders.produceAndAwaitAck("shipped")).isEqualTo(1);
    }

    @Test
    void aRetryOnTheNewLeaderGetsItsOriginalOffset() {
        for (int sequence = 0; sequence < 5; sequence++) {
            orders.produceOnceVia(oldLeader, Batches.fromProducer(9, sequence, "v" + sequence))
                    .await();
        }

        oldLeader.kill();
        cluster.runUntil("another node leads", () -> orders.hasLeaderOtherThan(oldLeader));
        cluster.runFor(100);

        for (int sequence = 0; sequence < 6; sequence++) {
            ProduceResult retry = orders.produceOnceVia(
                            orders.leader(), Batches.fromProducer(9, sequence, "v" + sequence))
                    .await();
            assertThat(retry.hasFailure()).isFalse();
            assertThat(retry.getBaseOffset()).isEqualTo(sequence);
            assertThat(retry.getLeaderEpoch()).as("epoch that wrote it").isEqualTo(sequence < 5 ? 0 : 1);
        }
        assertThat(orders.logOn(orders.leader())).containsExactly("v0", "v1", "v2", "v3", "v4", "v5");
    }

    @Test
    void withBothFollowersDeadAWriteIsRefusedBeforeItIsAppendedAndReadsGoOn() {
        orders.produceAndAwaitAck("paid");

        orders.followers().forEach(Machine::kill);
        cluster.runFor(100);
        ProduceResult refused =
                orders.produceOnceVia(oldLeader, Batches.of("shipped")).await();
        cluster.runFor(100);

        assertThat(refused.getFailure().getCode()).isEqualTo(ErrorCode.NOT_ENOUGH_REPLICAS);
        assertThat(orders.logOn(oldLeader)).containsExactly("paid");
        assertThat(orders.readVia(oldLeader)).containsExactly("paid");
    }

    @Test
    void aCutOffLeaderDoesNotClaimToKnowWhereTheLogEnds() {
        orders.produceAndAwaitAck("paid");

        cluster.isolate(oldLeader);
        cluster.runUntil("another node leads", () -> orders.hasLeaderOtherThan(oldLeader));
        cluster.runFor(500);
        orders.produceAndAwaitAck("shipped");

        OffsetAnswer stale = orders.latestOffsetVia(oldLeader);
        assertThat(stale.hasOffset()).isFalse();
        assertThat(stale.getKnownHighWatermark()).isEqualTo(1);
        assertThat(orders.fetchVia(oldLeader, 2, OptionalInt.empty())
                        .getFailure()
                        .getCode())
                .isEqualTo(ErrorCode.LEADER_NOT_READY);
    }

    @Test
    void aFrozenLeaderThatWakesAcknowledgesNothingInItsOldEpoch() {
        orders.produceAndAwaitAck("paid");

        oldLeader.pause(6000);
        var late = orders.produceOnceVia(oldLeader, Batches.of("refunded"));
        cluster.runUntil("another node leads", 3000, () -> orders.hasLeaderOtherThan(oldLeader));
        orders.produceAndAwaitAck("shipped");

        assertThat(late.await().hasFailure()).isTrue();
        cluster.runUntil("the replicas agree", () -> cluster.isHealthy() && orders.replicasAgree());
        assertThat(orders.logOn(oldLeader)).containsExactly("paid", "shipped");
    }

    @Test
    void aLeaderWhoseDiskStallsHandsOverAndBlamesNoFollower() {
        List<Machine> followers = orders.followers();
        oldLeader.slowDisk(10_000_000, 60_000);

        orders.produceOnceVia(oldLeader, Batches.of("paid"));

        cluster.runUntil("another node leads", 7000, () -> orders.hasLeaderOtherThan(oldLeader));
        assertThat(followers).allMatch(orders::isInSync);
    }

    @Test
    void aStoppingLeaderHandsOverFirstAndLeadsAgainOnceItIsBackInSync() {
        oldLeader.stop();
        cluster.runUntil("it has stopped", () -> !oldLeader.isRunning());
        assertThat(orders.hasLeaderOtherThan(oldLeader)).isTrue();
        orders.produceAndAwaitAck("paid");

        oldLeader.start();

        cluster.runUntil("it leads again", () -> orders.state().leader() == oldLeader.id());
        assertThat(orders.logOn(oldLeader)).containsExactly("paid");
    }

    @Test
    void aTopicCreatedAgainWhileANodeIsDownNeverShowsItsOldRecords() {
        orders.produceAndAwaitAck("old");
        ReplicaFiles oldFiles = orders.filesOn(oldLeader);
        oldLeader.kill();

        var noGrace = ConfigureClusterRequest.newBuilder()
                .putSet("topic.delete.grace.ms", "0")
                .build();
        cluster.administer((admin, reply) -> admin.change(Route.CONFIGURE_CLUSTER, noGrace, reply));
        cluster.administer((admin, reply) -> admin.deleteTopic("orders", reply));
        cluster.createPartition("orders", 3, 2).produceAndAwaitAck("new");
        oldLeader.start();
        cluster.runUntil("the node is back in sync", cluster::isHealthy);

        assertThat(orders.logOn(oldLeader)).containsExactly("new");
        assertThat(oldFiles.segments()).isEmpty();
    }
}
