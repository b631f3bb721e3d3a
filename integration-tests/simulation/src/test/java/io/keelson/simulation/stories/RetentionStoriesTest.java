package io.keelson.simulation.stories;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.chaos.workload.ClientContext;
import io.keelson.client.admin.AdminCore;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.FetchResult;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import io.keelson.simulation.ClusterShape;
import io.keelson.simulation.Machine;
import io.keelson.simulation.SimulatedCluster;
import io.keelson.simulation.SimulatedPartition;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Old records go when they are due and no sooner, and the partition goes on from where it was. */
class RetentionStoriesTest {
    private static final long RETENTION_MILLIS = 20_000;
    private static final long YEAR_MILLIS = 365L * 24 * 3_600_000;

    private final SimulatedCluster cluster = SimulatedCluster.started(
            24,
            ClusterShape.separate(1, 3)
                    .with("log.segment.bytes", 1024)
                    .with("auto.leader.rebalance.enable", false)
                    .with("log.retention.check.interval.ms", 100));
    private final SimulatedPartition orders =
            cluster.createPartition("orders", 3, 2, Map.of("retention.ms", String.valueOf(RETENTION_MILLIS)));
    private final Machine first = orders.leader();
    private final Machine second = orders.followers().get(0);
    private final Machine third = orders.followers().get(1);

    @Test
    void aLogWhoseEveryRecordHasExpiredGoesOnFromItsEndAfterAPowerCut() {
        write(30);
        letAllExpire();
        cluster.nodes().forEach(Machine::cutPower);
        cluster.heal();
        cluster.runFor(5000);

        assertThat(orders.produceAndAwaitAck("next")).isEqualTo(30);
        assertThat(orders.fetchVia(orders.leader(), 3, OptionalInt.empty())
                        .getFailure()
                        .getMessage())
                .contains("now starts at offset 30");
    }

    @Test
    void aFollowerBehindTheLeadersStartBeginsAfreshAndCanLeadAtOnceWithEveryProducer() {
        write(2);
        leave(third);
        long offset = orders.produceAndAwaitAck(Batches.fromProducer(0, 0, "paid"));
        write(27);
        letAllExpire();

        third.start();
        orders.handOverTo(third);

        assertThat(third.count("replication.fresh.starts")).isEqualTo(1);
        assertThat(orders.latestOffsetVia(third).getOffset()).isEqualTo(30);
        assertThat(orders.produceAndAwaitAck(Batches.fromProducer(0, 0, "paid")))
                .isEqualTo(offset);
        assertThat(orders.produceAndAwaitAck(Batches.fromProducer(0, 1, "shipped")))
                .isEqualTo(30);
        assertThat(orders.replicas())
                .allSatisfy(node -> assertThat(orders.logOn(node)).containsExactly("shipped"));
    }

    @Test
    void aFreshStartThatIsCutShortAtAnyStepIsMadeAgain() {
        for (int operation = 1; operation <= 60; operation++) {
            leave(third);
            write(1);
            orders.trim(orders.produceAndAwaitAck("trimmed") + 1);
            cluster.runFor(100);
            third.start();
            third.dieInDisk(operation, true);
            cluster.runFor(500);
            cluster.heal();
            cluster.runUntil("it is back", () -> cluster.isHealthy() && orders.replicasAgree());
        }

        assertThat(third.count("replication.fresh.starts")).isGreaterThan(60);
        assertThat(cluster.count("replication.repairs")).isZero();
    }

    @ParameterizedTest
    @ValueSource(longs = {1_800_000_000L, 1_800_000_000_000_000L})
    void aProducersClockNeitherHastensNorDelaysExpiry(long timestamp) {
        orders.produceAndAwaitAck(new BatchBuilder(128)
                .add(timestamp, null, "paid".getBytes(UTF_8), List.of())
                .build(Compression.NONE));

        assertExpiresOnTime();
    }

    @ParameterizedTest
    @ValueSource(longs = {YEAR_MILLIS, -YEAR_MILLIS})
    void aLeadersClockThatIsWrongForAWhileNeitherHastensNorDelaysExpiry(long errorMillis) {
        orders.produceAndAwaitAck("before");
        first.host().stepWallClock(errorMillis);
        cluster.runFor(500);
        orders.produceAndAwaitAck("during");
        first.host().stepWallClock(-errorMillis);
        orders.produceAndAwaitAck("after");

        assertExpiresOnTime();
    }

    @Test
    void aFollowersClockDeletesNothing() {
        orders.produceAndAwaitAck("paid");
        third.kill();
        third.host().stepWallClock(YEAR_MILLIS);
        third.start();

        assertExpiresOnTime();
    }

    @Test
    void aSizeLimitDeletesNothingThatIsNotCommitted() {
        SimulatedPartition tiny = cluster.createPartition("tiny", 3, 3, Map.of("retention.bytes", "0"));
        Machine leader = tiny.leader();
        tiny.produceAndAwaitAck("committed");
        tiny.followers().forEach(node -> node.pause(1000));
        List<SimulatedPartition.Pending<ProduceResult>> writes = IntStream.range(0, 10)
                .mapToObj(count -> tiny.produceOnceVia(leader, Batches.of("x".repeat(1000))))
                .toList();
        cluster.runFor(900);

        assertThat(tiny.filesOn(leader).segments()).hasSize(10);
        assertThat(tiny.storedOn(leader).startOffset()).isEqualTo(1);
        assertThat(writes).allMatch(write -> write.await().hasBaseOffset());
        cluster.runFor(1000);
        assertThat(tiny.storedLogs()).hasSize(3).allMatch(log -> log.startOffset() >= 10);
    }

    @Test
    void aConfirmedTrimOutlivesItsLeaderAndIsNotUndoneByAReplicaThatMissedIt() {
        write(30);
        leave(third);
        orders.trim(17);
        first.cutPower();
        second.cutPower();
        second.start();
        third.start();
        cluster.runFor(3000);
        first.start();
        orders.handOverTo(third);

        FetchResult result = orders.fetchVia(third, 16, OptionalInt.empty());
        assertThat(result.getFailure().getCode()).isEqualTo(ErrorCode.OFFSET_OUT_OF_RANGE);
        assertThat(result.getLogStartOffset()).isEqualTo(17);
    }

    @Test
    void aLeaderElectedWhileItsDiskRecordsATrimPassesThatOnToTheFollowerThatMissedIt() {
        write(3);
        leave(third);
        second.slowDisk(1000, 50);
        ClientContext client = cluster.newClient("trimmer");
        ClusterSession session = cluster.openSession(client);
        client.loop()
                .execute(() ->
                        new AdminCore(session).trim(Map.of(orders.name(), 2L), Reply.of(done -> {}, failure -> {})));
        cluster.runUntil("the leader has trimmed", () -> orders.storedOn(first).startOffset() == 2);
        client.loop().execute(session::close);
        cluster.runFor(10);
        first.kill();
        cluster.runUntil("its follower leads", () -> orders.state().leader() == second.id());
        cluster.runFor(10);
        assertThat(orders.storedOn(second).startOffset()).isZero();
        cluster.runUntil("its disk has the trim", () -> orders.storedOn(second).startOffset() == 2);

        third.start();

        cluster.runUntil("the follower is in sync", 3000, () -> orders.isInSync(third));
    }

    @Test
    void retentionMakesRoomOnDisksThatAreFullThroughARestart() {
        write(30);
        long reserveBytes = Settings.NONE.get(NodeSettings.DISK_RESERVE_BYTES);
        orders.replicas().forEach(node -> node.fillDisk(reserveBytes - 500));
        orders.replicas().forEach(Machine::kill);
        orders.replicas().forEach(Machine::start);
        cluster.runFor(3000);
        assertThat(orders.produceOnceVia(orders.leader(), Batches.of("refused"))
                        .await()
                        .getFailure()
                        .getCode())
                .isEqualTo(ErrorCode.DISK_FULL);

        letAllExpire();

        assertThat(orders.produceAndAwaitAck("accepted")).isEqualTo(30);
    }

    private void write(int count) {
        IntStream.range(0, count).forEach(number -> orders.produceAndAwaitAck("order " + number));
    }

    private void leave(Machine node) {
        node.kill();
        cluster.runUntil(node + " is out of the ISR", () -> !orders.isInSync(node));
    }

    private void letAllExpire() {
        cluster.runFor(RETENTION_MILLIS + 1000);
        assertThat(orders.filesOn(orders.leader()).durableBatches()).isEmpty();
    }

    private void assertExpiresOnTime() {
        cluster.runFor(RETENTION_MILLIS - 1000);
        assertThat(orders.storedLogs()).hasSize(3).allMatch(log -> log.startOffset() == 0);
        cluster.runFor(2000);
        assertThat(orders.storedLogs()).hasSize(3).allMatch(log -> log.batches().isEmpty());
    }
}
