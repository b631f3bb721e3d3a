package io.keelson.simulation.stories;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.FetchResult;
import io.keelson.simulation.ClusterShape;
import io.keelson.simulation.Machine;
import io.keelson.simulation.ReplicaFiles;
import io.keelson.simulation.SimulatedCluster;
import io.keelson.simulation.SimulatedPartition;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

/** The ISR shrinks to nothing, under controllers that stay up, and the question is who may lead next. */
class LastReplicaStoriesTest {
    private final SimulatedCluster cluster = SimulatedCluster.started(12, ClusterShape.separate(3, 3));
    private final SimulatedPartition orders = cluster.createPartition("orders", 3, 2);
    private final Machine last = orders.leader();
    private final Machine second = orders.followers().get(0);
    private final Machine stale = orders.followers().get(1);

    @Test
    void aLeaderThatReachesTheControllerButNoFollowerHandsOver() {
        cluster.separate(last.host(), second.host());
        cluster.separate(last.host(), stale.host());
        orders.produceOnceVia(last, Batches.of("stranded"));

        cluster.runUntil("another node leads", 5000, () -> orders.hasLeaderOtherThan(last));

        assertThat(orders.produceAndAwaitAck("paid")).isZero();
    }

    @Test
    void theLastReplicaStandingComesBackShortAndDoesNotDecideAlone() {
        dieOneByOne();
        loseItsTailUnnoticed(cluster.sacrifice(last));

        last.start();
        stale.start();
        cluster.runFor(20_000);
        assertThat(orders.state().hasLeader()).isFalse();

        second.start();
        cluster.runUntil("all are in sync", cluster::isHealthy);
        assertThat(orders.replicas())
                .allSatisfy(node -> assertThat(orders.logOn(node)).containsExactly("paid", "shipped"));
    }

    @Test
    void theLastReplicaStandingComesBackWipedAndIsNotElected() {
        dieOneByOne();
        cluster.sacrifice(last).wipe();

        last.start();
        cluster.runFor(20_000);
        assertThat(orders.state().hasLeader()).isFalse();

        second.start();
        cluster.runUntil("the wiped node is in sync", () -> orders.isInSync(last));
        assertThat(orders.logOn(last)).containsExactly("paid", "shipped");
    }

    @Test
    void anExplicitElectionGoesOnWithoutTheAbsentAndTellsAReaderWhatItLost() {
        int epochOfShipped = orders.state().leaderEpoch();
        dieOneByOne();
        stale.start();
        cluster.runFor(5000);

        cluster.electUncleanly(orders);
        second.start();
        cluster.runUntil("two are in sync", () -> orders.isInSync(second));
        orders.produceAndAwaitAck("cancelled");

        FetchResult reader = orders.fetchVia(orders.leader(), 2, OptionalInt.of(epochOfShipped));
        assertThat(reader.getFailure().getCode()).isEqualTo(ErrorCode.LOG_DIVERGED);
        assertThat(reader.getNextOffset()).isEqualTo(1);
        assertThat(orders.logOn(second)).containsExactly("paid", "cancelled");
    }

    @Test
    void aPartitionCreatedOnOneLiveNodeOutlivesThatNodesDisk() {
        second.kill();
        stale.kill();
        cluster.runFor(1000);
        SimulatedPartition payments = cluster.createPartition("payments", 3, 2);

        cluster.sacrifice(last).wipe();
        cluster.heal();

        assertThat(payments.produceAndAwaitAck("paid")).isZero();
    }

    /** Only the last two hold "shipped". */
    private void dieOneByOne() {
        orders.produceAndAwaitAck("paid");
        for (Machine node : List.of(stale, second, last)) {
            node.cutPower();
            cluster.runUntil(node + " is out of the ISR", () -> !orders.isInSync(node));
            if (node == stale) {
                orders.produceAndAwaitAck("shipped");
            }
        }
    }

    private void loseItsTailUnnoticed(Machine node) {
        ReplicaFiles files = orders.filesOn(node);
        node.disk().cut(files.segments().get(0), files.durableBatches().get(0).sizeBytes());
        node.disk().lose(Machine.DATA_DIR.resolve("checkpoint"));
    }
}
