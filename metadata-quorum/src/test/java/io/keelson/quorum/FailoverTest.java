package io.keelson.quorum;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.model.Address;
import io.keelson.model.CannotRunException;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.proto.peer.v1.ProposeIsr;
import io.keelson.quorum.ControlCluster.Node;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nodes die, stop and fall silent. Times are those of the manual loop, where a message takes 1 ms and a sync 2 ms. */
class FailoverTest {
    private ControlCluster cluster;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void partitionsOfAKilledNodeMoveAtOnceWhetherOrNotItWasTheController(int seed) {
        startWithOrders(seed, 3, 0);
        Node victim = seed % 2 == 0
                ? cluster.controller()
                : cluster.allBut(cluster.controller()).get(0);

        victim.kill();

        awaitLeadersOtherThan(victim, 200);
        assertThat(cluster.running().get(0).partitions("orders"))
                .allMatch(partition -> partition.isr().size() == 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void silentNodeIsReplacedAfterItsLeaseEndsAndRejoinsInTheSameEpoch(int seed) {
        startWithOrders(seed, 3, 0);
        Node victim = seed % 2 == 0
                ? cluster.controller()
                : cluster.allBut(cluster.controller()).get(0);
        OptionalLong epoch = victim.view.nodeEpoch();

        cluster.isolate(victim);
        awaitLeadersOtherThan(victim, 2600);
        assertThat(victim.hasLease()).isFalse();
        assertThat(victim.view.controllerId()).isEmpty();

        cluster.network.heal();
        cluster.loop.runUntil("it holds a lease again", 3000, victim::hasLease);
        assertThat(victim.partitions("orders")).noneMatch(partition -> partition.leader() == victim.id);
        assertThat(victim.view.nodeEpoch()).isEqualTo(epoch);
    }

    @Test
    void pauseOfEveryProcessFencesNobody() {
        startWithOrders(1, 3, 0);

        cluster.loop.freeze(60_000);
        cluster.loop.advance(5000);

        assertThat(cluster.node(1).partitions("orders")).allMatch(partition -> partition.partitionEpoch() == 0);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void twoOfThreeBringEveryPartitionBackAfterAllWereKilled(int absent) {
        startWithOrders(absent, 3, 0);
        List<Node> returning = cluster.allBut(cluster.node(absent));
        cluster.running().forEach(Node::kill);

        for (Node node : returning) {
            cluster.loop.advance(700);
            node.start();
        }
        cluster.awaitReady();
        returning.forEach(Node::reportLogs);

        awaitLeadersOtherThan(cluster.node(absent), 100);
    }

    @Test
    void storageNodesKilledTogetherAllStayCandidates() {
        startWithOrders(1, 3, 3);

        for (int id = 4; id <= 6; id++) {
            cluster.node(id).kill();
            cluster.loop.advance(5);
        }
        cluster.loop.advance(100);

        assertThat(cluster.node(1).partitions("orders"))
                .hasSize(6)
                .allMatch(partition -> partition.eligible().size() == 3);
    }

    @Test
    void requestThatWasLostWithTheControllerReachesTheNextWithoutARepeat() {
        startWithOrders(1, 3, 3);
        Topic topic = cluster.node(4).view.image().topic("orders").orElseThrow();
        Node leader = cluster.node(topic.partitions().get(0).leader());

        cluster.controller().kill();
        leader.plane.request(List.of(PartitionRequest.newBuilder()
                .setPartition(new PartitionId(topic.id(), 0).toProto())
                .setProposeIsr(ProposeIsr.getDefaultInstance())
                .build()));

        cluster.loop.runUntil(
                "the ISR shrinks",
                200,
                () -> leader.partitions("orders").get(0).isr().size() == 1);
    }

    @Test
    void stoppingControllerHandsOverItsPartitionsAndTheQuorumFirst() {
        startWithOrders(1, 3, 0);
        Node stopping = cluster.controller();

        cluster.<Boolean>await(200, reply -> stopping.plane.handOver(() -> reply.accept(true)));

        assertThat(stopping.partitions("orders"))
                .allMatch(partition -> partition.hasLeader() && !partition.isInSync(stopping.id));
        assertThat(stopping.view.controllerId()).isPresent().isNotEqualTo(OptionalInt.of(stopping.id));
    }

    @ParameterizedTest
    @CsvSource({"1,0,0", "3,0,0", "3,0,10", "3,0,25", "3,0,40", "5,0,7", "3,3,0", "3,3,15"})
    void nodesThatStopTogetherStopPromptlyAndComeBack(int voters, int storageOnly, int apartMillis) {
        startWithOrders(apartMillis, voters, storageOnly);
        List<Node> all = cluster.running();

        for (Node node : all) {
            node.terminate();
            cluster.loop.advance(apartMillis);
        }
        cluster.loop.runUntil("all have stopped", 700, () -> cluster.running().isEmpty());

        cluster.loop.advance(10);
        cluster.start();
        all.forEach(Node::reportLogs);
        cluster.loop.advance(100);
        assertThat(all.get(0).partitions("orders")).hasSize(6).allMatch(PartitionState::hasLeader);
    }

    @Test
    void isolatedNodeStopsWithoutAQuorum() {
        startWithOrders(1, 3, 0);
        cluster.isolate(cluster.node(2));

        cluster.node(2).terminate();

        cluster.loop.runUntil("it stops", 1500, () -> !cluster.node(2).running);
    }

    @Test
    void wipedNodeCatchesUpFromASnapshotAndIsNoLongerACandidate() {
        startWithOrders(1, 3, 0);
        Node wiped = cluster.node(3);
        wiped.kill();
        IntStream.range(0, 10).forEach(i -> cluster.create(cluster.node(1), "t" + i, 10));
        wiped.wipe();

        wiped.start();
        cluster.awaitReady();

        assertThat(wiped.view.image()).isEqualTo(cluster.node(1).view.image());
        assertThat(wiped.view.image().topicsById()).hasSize(11);
        assertThat(wiped.partitions("orders"))
                .allMatch(partition -> partition.candidate(3).isEmpty());
    }

    @Test
    void processThatFindsItselfSupersededHalts() {
        startWithOrders(1, 1, 1);
        Node first = cluster.node(2);
        cluster.isolate(first);
        cluster.loop.advance(1500);
        Node second = cluster.new Node(2, first.roles, new Address("elsewhere", 1));
        second.start();
        cluster.loop.runUntil("the second process registers", 2000, second::hasLease);
        second.kill();

        cluster.network.heal();

        assertThatThrownBy(() -> cluster.loop.advance(5000))
                .isInstanceOf(CannotRunException.class)
                .hasMessageContainingAll("duplicate node.id", "elsewhere:1");
    }

    @Test
    void nodeThatCannotFollowTheMetadataLosesItsPartitionsUntilItCan() {
        startWithOrders(1, 3, 0);
        Node controller = cluster.controller();
        Node victim = cluster.allBut(controller).get(0);

        victim.isDiskStalled = true;
        IntStream.range(0, 100).forEach(number -> cluster.create(controller, "t" + number, 3));
        assertThat(victim.partitions("t99")).isEmpty();
        cluster.loop.advance(6000);
        assertThat(controller.partitions("t99"))
                .hasSize(3)
                .allMatch(partition -> partition.hasLeader() && !partition.isInSync(victim.id));

        victim.isDiskStalled = false;
        cluster.loop.runUntil("it holds a lease again", 1000, victim::hasLease);
        assertThat(victim.partitions("t99")).hasSize(3);
    }

    private void startWithOrders(long seed, int voters, int storageOnly) {
        cluster = new ControlCluster(seed, voters, storageOnly).start();
        assertThat(cluster.create(cluster.node(1), "orders", 6).hasFailure()).isFalse();
        cluster.loop.advance(1500);
    }

    private void awaitLeadersOtherThan(Node gone, long limitMillis) {
        cluster.loop.runUntil(
                "other nodes lead",
                limitMillis,
                () -> cluster.allBut(gone).stream()
                        .flatMap(node -> node.partitions("orders").stream())
                        .allMatch(partition -> partition.hasLeader() && partition.leader() != gone.id));
    }
}
