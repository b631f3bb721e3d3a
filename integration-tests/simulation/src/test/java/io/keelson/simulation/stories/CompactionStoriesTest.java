package io.keelson.simulation.stories;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.proto.v1.FetchResult;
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

/** A compacted topic gives the same table from every replica, whoever was away while it was cleaned. */
class CompactionStoriesTest {
    private static final long TOMBSTONE_MILLIS = 5000;

    private final SimulatedCluster cluster = SimulatedCluster.started(
            47,
            ClusterShape.separate(1, 3)
                    .with("log.segment.bytes", 1024)
                    .with("auto.leader.rebalance.enable", false)
                    .with("log.cleaner.backoff.ms", 100));
    private final SimulatedPartition stock = cluster.createPartition(
            "stock",
            3,
            2,
            Map.of("cleanup.policy", "compact", "delete.retention.ms", String.valueOf(TOMBSTONE_MILLIS)));
    private final Machine first = stock.leader();
    private final Machine second = stock.followers().get(0);
    private final Machine absent = stock.followers().get(1);

    @Test
    void aTombstoneWaitsForTheReplicaThatMissedIt() {
        stock.put("apples", "3");
        stock.put("pears", "5");
        leave(absent);
        stock.put("apples", null);
        stock.compact();
        cluster.runFor(10 * TOMBSTONE_MILLIS);

        assertThat(stock.storedOn(first).keyedRecords()).containsExactly("1:pears=5", "2:apples deleted");
        assertThat(stock.describeStorage().holds())
                .singleElement()
                .asString()
                .contains("at least 4", "nodes [" + absent.id() + "]");

        absent.start();
        stock.handOverTo(absent);
        cluster.runFor(2 * TOMBSTONE_MILLIS);

        assertEveryReplicaHolds("1:pears=5");
    }

    @Test
    void aTombstoneOnAQuietPartitionGoesWhenItIsDueThoughEveryNodeHasRestartedMeanwhile() {
        stock.put("apples", "3");
        stock.put("apples", null);
        cluster.runFor(2 * TOMBSTONE_MILLIS);
        stock.compact();
        cluster.runFor(TOMBSTONE_MILLIS / 2);
        stock.replicas().forEach(Machine::kill);
        cluster.heal();
        cluster.runFor(TOMBSTONE_MILLIS / 4);
        assertEveryReplicaHolds("1:apples deleted");

        cluster.runFor(TOMBSTONE_MILLIS / 2);
        assertEveryReplicaHolds();
    }

    @Test
    void aSlowReaderCanTellThatATombstoneWentBeforeItGotThere() {
        stock.put("apples", "3");
        FetchResult before = stock.fetchVia(first, 0, OptionalInt.empty());
        stock.put("apples", null);
        stock.compact();
        cluster.runFor(2 * TOMBSTONE_MILLIS);

        FetchResult after = stock.fetchVia(first, before.getNextOffset(), OptionalInt.empty());

        assertThat(before.getTombstoneEndOffset()).isZero();
        assertThat(after.getTombstoneEndOffset())
                .isGreaterThan(before.getNextOffset())
                .isGreaterThan(before.getCompactedEndOffset());
    }

    @Test
    void aReadFromAnywhereInAGapGetsPastIt() {
        IntStream.range(0, 50).forEach(count -> stock.put("apples", String.valueOf(count)));
        long last = stock.put("apples", null);
        stock.compact();
        cluster.runFor(2 * TOMBSTONE_MILLIS);
        assertEveryReplicaHolds();

        for (long offset = 0; offset <= last; offset++) {
            FetchResult result =
                    stock.fetchVia(first, offset, OptionalInt.of(stock.state().leaderEpoch()));
            assertThat(result.hasFailure()).isFalse();
            assertThat(result.getNextOffset()).isGreaterThan(offset).isLessThanOrEqualTo(last + 1);
        }
    }

    @Test
    void aFollowerThatEndsInsideAGapGoesOnFromThere() {
        IntStream.range(0, 5).forEach(count -> stock.put("apples", String.valueOf(count)));
        leave(absent);
        IntStream.range(5, 50).forEach(count -> stock.put("apples", String.valueOf(count)));
        stock.compact();

        absent.start();
        cluster.runFor(2000);

        assertEveryReplicaHolds("49:apples=49");
        assertThat(cluster.count("replication.fresh.starts")).isZero();
    }

    @Test
    void aReplicaKnowsAProducerWhoseOnlyBatchWasCompactedAwayBeforeItArrived() {
        leave(absent);
        long offset = stock.produceAndAwaitAck(idempotent(0, "3"));
        stock.put("apples", "4");
        stock.compact();
        absent.start();
        stock.handOverTo(absent);

        assertThat(stock.produceAndAwaitAck(idempotent(0, "3"))).isEqualTo(offset);
        assertEveryReplicaHolds("1:apples=4");
        assertThat(stock.produceAndAwaitAck(idempotent(1, "5"))).isEqualTo(2);
    }

    /** A clean stop leaves a snapshot, and a power cut only the batches. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReplicaThatCopiedACompactedLogAndLostItsManifestIsCopiedAgain(boolean stopsCleanly) {
        leave(absent);
        long offset = stock.produceAndAwaitAck(idempotent(0, "3"));
        stock.put("apples", "4");
        stock.compact();
        absent.start();
        cluster.runUntil("it is in sync", () -> stock.isInSync(absent));
        if (stopsCleanly) {
            absent.stop();
            cluster.runFor(5000);
        } else {
            leave(absent);
        }

        absent.disk().lose(stock.filesOn(absent).segments().get(0).resolveSibling("manifest"));
        assertThat(stock.filesOn(absent).stored()).isEmpty();
        absent.start();
        stock.handOverTo(absent);

        assertThat(stock.produceAndAwaitAck(idempotent(0, "3"))).isEqualTo(offset);
        assertEveryReplicaHolds("1:apples=4");
    }

    @Test
    void afterAnUncleanElectionTheOthersRegainTheValueThatALostRecordHadReplaced() {
        stock.put("apples", "3");
        stock.put("pears", "5");
        leave(absent);
        stock.put("apples", "lost");
        stock.compact();
        leave(second);
        leave(first);
        absent.start();
        cluster.runFor(5000);

        cluster.electUncleanly(stock);
        cluster.heal();
        stock.put("plums", "7");
        cluster.runUntil("all are in sync", cluster::isHealthy);

        assertEveryReplicaHolds("0:apples=3", "1:pears=5", "2:plums=7");
    }

    private void leave(Machine node) {
        node.cutPower();
        cluster.runUntil(node + " is out of the ISR", () -> !stock.isInSync(node));
    }

    private void assertEveryReplicaHolds(String... records) {
        assertThat(stock.replicas())
                .allSatisfy(
                        node -> assertThat(stock.storedOn(node).keyedRecords()).containsExactly(records));
    }

    private static RecordBatch idempotent(int sequence, String apples) {
        return new BatchBuilder(128)
                .add(Batches.TIMESTAMP_MILLIS, "apples".getBytes(UTF_8), apples.getBytes(UTF_8), List.of())
                .build(Compression.NONE, 0, (short) 0, sequence);
    }
}
