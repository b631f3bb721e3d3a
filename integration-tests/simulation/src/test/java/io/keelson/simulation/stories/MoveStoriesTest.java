package io.keelson.simulation.stories;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.v1.ConfigureClusterRequest;
import io.keelson.simulation.ClusterShape;
import io.keelson.simulation.Machine;
import io.keelson.simulation.SimulatedCluster;
import io.keelson.simulation.SimulatedPartition;
import io.keelson.wire.Route;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MoveStoriesTest {
    private static final String KILOBYTE = "x".repeat(1000);

    private final SimulatedCluster cluster = SimulatedCluster.started(
            7, ClusterShape.separate(1, 6).with("log.cleaner.backoff.ms", 100).with("move.max.bytes.per.second", 2000));

    @Test
    void aMoveKeepsEveryOldCopyUntilAllTheNewOnesAreInSync() {
        var orders = cluster.createPartition("orders", 3, 2);
        var old = orders.replicas();
        var next = sparesFor(orders);
        orders.produceAndAwaitAck("paid");
        next.get(2).kill();

        orders.moveTo(next);
        cluster.runUntil(
                "two new replicas are in sync", () -> orders.state().isr().size() == 5);
        cluster.runFor(5000);
        assertThat(old).allMatch(orders::isInSync);

        next.get(2).start();
        orders.awaitMove();
        cluster.runUntilSeen(
                "the old copies are deleted",
                () -> old.stream().allMatch(node -> orders.logOn(node).isEmpty()));
        orders.leader().kill();
        orders.produceAndAwaitAck("shipped");
        assertThat(orders.readVia(orders.leader())).containsExactly("paid", "shipped");
    }

    @Test
    void theThrottleHoldsBackOnlyTheNewReplicaAndCanChangeMidway() {
        var orders = cluster.createPartition("orders", 3, 2);
        var spare = sparesFor(orders).get(0);
        orders.produceAndAwaitAck("paid");

        IntStream.range(0, 100).forEach(any -> orders.produceAndAwaitAck(KILOBYTE));

        orders.moveTo(List.of(orders.leader(), orders.followers().get(0), spare));
        long startMillis = cluster.timeline().nowMillis();
        IntStream.range(0, 50).forEach(any -> orders.produceAndAwaitAck(KILOBYTE));
        cluster.runFor(startMillis + 10_000 - cluster.timeline().nowMillis());
        assertThat(orders.logOn(spare)).hasSizeBetween(17, 22);

        var faster = ConfigureClusterRequest.newBuilder()
                .putSet("move.max.bytes.per.second", "1000000")
                .build();
        cluster.administer((admin, reply) -> admin.change(Route.CONFIGURE_CLUSTER, faster, reply));
        cluster.runUntil("the move is over", 2000, () -> orders.state().move().isEmpty());
        assertThat(orders.logOn(spare)).hasSize(151);
    }

    @Test
    void aNodeThatWasDownDeletesWhatHasMovedAway() {
        var orders = cluster.createPartition("orders", 3, 2);
        var absent = orders.followers().get(0);
        orders.produceAndAwaitAck("paid");
        absent.kill();
        orders.moveTo(sparesFor(orders));
        orders.awaitMove();
        assertThat(orders.logOn(absent)).containsExactly("paid");

        absent.start();

        cluster.runUntilSeen("its copy is deleted", () -> orders.logOn(absent).isEmpty());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReplicaThatIsAddedAgainDoesNotBringBackADeletedKey(boolean isKilled) {
        var users =
                cluster.createPartition("users", 3, 2, Map.of("cleanup.policy", "compact", "delete.retention.ms", "0"));
        var home = users.replicas();
        var absent = users.followers().get(0);
        users.put("ada", "here");
        if (isKilled) {
            absent.kill();
        } else {
            absent.pause(30_000);
        }
        users.moveTo(home.stream().filter(node -> node != absent).toList());
        users.awaitMove();
        users.put("ada", null);
        users.put("bob", "here");
        users.compact();
        cluster.runUntilSeen(
                "the tombstone is gone", () -> !users.storedOn(users.leader()).hasTombstones());

        users.moveTo(home);
        absent.start();
        users.awaitMove();

        assertThat(users.storedOn(absent).keyedRecords()).containsExactly("2:bob=here");
    }

    @Test
    void aPartialCopyIsKeptWhileThereIsNoLeaderButLeadsOnlyIfAnOperatorSaysSo() {
        var orders = cluster.createPartition("orders", 1, 1, Map.of("unclean.leader.election.enable", "true"));
        var source = orders.leader();
        var spare = sparesFor(orders).get(0);
        IntStream.range(0, 50).forEach(any -> orders.produceAndAwaitAck(KILOBYTE));
        orders.moveTo(List.of(spare));
        cluster.runFor(5000);

        source.kill();
        spare.kill();
        cluster.runFor(100);
        spare.start();
        cluster.runFor(10_000);
        assertThat(orders.state().hasLeader()).isFalse();
        assertThat(orders.logOn(spare)).hasSizeBetween(5, 15);

        source.start();
        orders.awaitMove();
        assertThat(orders.logOn(spare)).hasSize(50);
    }

    private List<Machine> sparesFor(SimulatedPartition partition) {
        return cluster.nodes().stream()
                .skip(1)
                .filter(node -> !partition.replicas().contains(node))
                .toList();
    }
}
