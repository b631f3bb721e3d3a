package io.keelson.simulation.stories;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.simulation.ClusterShape;
import io.keelson.simulation.Machine;
import io.keelson.simulation.SimulatedCluster;
import io.keelson.simulation.SimulatedPartition;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One node's disk goes bad, and the cluster mends it unasked. */
class DiskStoriesTest {
    private static final long SCRUB_INTERVAL_MILLIS = 300_000;
    private static final List<String> WRITTEN =
            IntStream.range(0, 40).mapToObj(i -> "order " + i).toList();

    private final SimulatedCluster cluster = SimulatedCluster.started(
            18,
            ClusterShape.combined(3)
                    .with("log.segment.bytes", 1024)
                    .with("log.scrub.interval.ms", SCRUB_INTERVAL_MILLIS));
    private final SimulatedPartition orders = cluster.createPartition("orders", 3, 2);
    private final Machine victim = cluster.sacrifice(orders.leader());

    @BeforeEach
    void write() {
        WRITTEN.forEach(orders::produceAndAwaitAck);
        cluster.runFor(2000);
    }

    @Test
    void aFlippedBitOnTheLeaderIsNeverServedAndLeadershipMovesToAnIntactCopy() {
        victim.stop();
        cluster.runUntil("it has stopped", () -> !victim.isRunning());
        victim.disk().flipBit(orders.filesOn(victim).segments().get(0), 70, 3);
        victim.start();
        cluster.runUntil("it leads again", () -> orders.state().leader() == victim.id());
        cluster.runFor(100);

        Failure failure = orders.fetchVia(victim, 0, OptionalInt.empty()).getFailure();

        assertThat(Refusal.from(failure).isRetriable()).isTrue();
        assertThat(failure.getMessage()).contains("orders-0", "00000000000000000000.log");
        cluster.runUntil("another node leads", 1000, () -> orders.hasLeaderOtherThan(victim));
        assertMended();
    }

    @Test
    void theLastLeaderComesBackWithAShortenedFileAfterAllWentDown() {
        cluster.nodes().forEach(Machine::cutPower);
        List<Path> segments = orders.filesOn(victim).segments();
        victim.disk().cut(segments.get(segments.size() - 1), 0);

        victim.start();
        cluster.runFor(3000);
        cluster.heal();

        assertMended();
    }

    @Test
    void aFailedSyncIsNotRetriedIntoAnAcknowledgement() {
        victim.disk().failNextForce(file -> file.toString().endsWith(".log"));

        // Too large for the redo log, so that the segment is forced.
        ProduceResult result = orders.produceOnceVia(victim, Batches.of("doubtful".repeat(30_000)))
                .await();

        assertThat(result.getFailure().getCode()).isEqualTo(ErrorCode.OUTCOME_UNKNOWN);
        cluster.runUntil("another node leads", 1000, () -> orders.hasLeaderOtherThan(victim));
        cluster.runUntil("it is mended", () -> cluster.isHealthy() && orders.replicasAgree());
        assertThat(orders.logOn(victim)).startsWith(WRITTEN.toArray(String[]::new));
    }

    @Test
    void aFullDiskRefusesWritesAndStillServesReadsAndRestartsUntilThereIsRoomAgain() {
        cluster.nodes().forEach(node -> node.fillDisk(1_000_000));
        cluster.nodes().forEach(Machine::kill);
        cluster.nodes().forEach(Machine::start);
        cluster.runUntil("the cluster is back", cluster::isHealthy);
        cluster.runFor(2000);

        Failure failure = orders.produceOnceVia(orders.leader(), Batches.of("refused"))
                .await()
                .getFailure();
        assertThat(failure.getCode()).isEqualTo(ErrorCode.DISK_FULL);
        assertThat(orders.readVia(orders.leader())).isEqualTo(WRITTEN);

        cluster.nodes().forEach(Machine::freeDisk);
        assertThat(orders.produceAndAwaitAck("accepted")).isEqualTo(WRITTEN.size());
    }

    @Test
    void theScrubMendsAFollowerThatNobodyReads() {
        Machine follower = cluster.sacrifice(orders.followers().get(0));

        follower.disk().flipBit(orders.filesOn(follower).segments().get(1), 70, 3);

        cluster.runUntil(
                "it is copied afresh", 2 * SCRUB_INTERVAL_MILLIS, () -> cluster.count("replication.repairs") == 1);
        assertMended();
    }

    @Test
    void aWipedNodeRejoinsAndRegainsItsVote() {
        victim.wipe();
        victim.start();
        assertMended();
        cluster.runFor(3000);

        // With another voter gone, the quorum needs the one that was wiped.
        cluster.nodes().stream()
                .filter(node -> node != victim)
                .findFirst()
                .orElseThrow()
                .kill();
        cluster.runFor(1000);

        assertThat(cluster.createPartition("payments", 2, 2).produceAndAwaitAck("paid"))
                .isZero();
    }

    @Test
    void aNodeThatLostItsMetadataKeepsItsPartitions() {
        victim.loseRaftStore();

        victim.start();

        assertMended();
        assertThat(cluster.count("replication.repairs")).isZero();
    }

    @Test
    void recoveryThatIsCutShortAgainAndAgainLosesNothing() {
        for (int operation = 1; operation <= 25; operation++) {
            victim.cutPower();
            victim.dieInDisk(operation, operation % 2 == 0);
            victim.start();
            cluster.runFor(300);
        }

        cluster.heal();

        assertMended();
        assertThat(cluster.count("log.faults")).isZero();
    }

    private void assertMended() {
        cluster.runFor(100);
        cluster.runUntil("every copy is whole", () -> cluster.isHealthy() && orders.replicasAgree());
        cluster.runFor(100);
        assertThat(orders.logOn(victim)).isEqualTo(WRITTEN);
        assertThat(orders.readVia(orders.leader())).isEqualTo(WRITTEN);
        assertThat(victim.disk().filesUnder(Machine.DATA_DIR))
                .noneMatch(file -> file.toString().contains(".aside"));
    }
}
