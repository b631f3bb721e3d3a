package io.keelson.client.fetch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.client.FakePartition;
import io.keelson.client.Position;
import io.keelson.client.ReadException;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.proto.v1.FetchPacing;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReadingTest extends Reading {
    @Test
    void byDefaultOnlyLaterRecordsAreRead() {
        cluster.append(orders, "old");
        connect("auto.offset.reset=latest", "fetch.min.bytes=7", "fetch.max.wait.ms=9");
        assertThat(readAll()).isEmpty();

        cluster.append(orders, "new");

        assertThat(readAll()).containsExactly("new");
        assertThat(cluster.nodes.get(1).pacing)
                .isEqualTo(FetchPacing.newBuilder()
                        .setMinBytes(7)
                        .setMaxWaitMillis(9)
                        .build());
    }

    @Test
    void aSeekDropsWhatWasFetchedAndMayLandInMidBatch() {
        cluster.append(orders, "a", "b", "c", "d");
        connect("max.poll.records=1");
        assertThat(nextPoll()).containsExactly("a");
        assertThat(assignment.position(ORDERS)).contains(new Position(1, OptionalInt.of(0), ordersId()));
        assertThat(assignment.lag(ORDERS)).hasValue(3);

        assignment.seek(ORDERS, Position.at(2));

        assertThat(readAll()).containsExactly("c", "d");
    }

    @Test
    void aSeekByTimeFindsTheRecordOrElseTheEnd() {
        cluster.append(orders, "early");
        orders.append(new BatchBuilder(64)
                .add(Batches.TIMESTAMP_MILLIS + 5, null, "late".getBytes(UTF_8), List.of())
                .build(Compression.GZIP));
        connect();

        assignment.seek(List.of(ORDERS), OffsetTarget.time(Batches.TIMESTAMP_MILLIS + 1));
        assertThat(readAll()).containsExactly("late");

        assignment.seek(List.of(ORDERS), OffsetTarget.time(Long.MAX_VALUE));
        assertThat(readAll()).isEmpty();
        assertThat(assignment.position(ORDERS)).contains(new Position(2, OptionalInt.empty(), ordersId()));
    }

    @Test
    void readingFollowsTheLeaderAndNamesTheEpochItHasSeen() {
        cluster.elect(orders, 1);
        cluster.append(orders, "a");
        connect();
        assertThat(readAll()).containsExactly("a");

        stage.kill(1);
        cluster.append(orders, "b");
        stage.loop.advance(1500);
        cluster.elect(orders, 2);

        assertThat(readAll()).containsExactly("b");
        assertThat(cluster.nodes.get(2).subscriptions)
                .singleElement()
                .matches(asked -> asked.getOffset() == 1 && asked.getLastEpoch() == 1);
        assertThat(stage.troubles).extracting(Trouble::reason).containsExactly(Reason.NO_LEADER);
    }

    @Test
    void aDivergedLogIsAnErrorUntilTheCallerSeeks() {
        cluster.append(orders, "a", "b");
        connect();
        readAll();
        cluster.nodes.get(2).divergesAt = 1L;
        cluster.elect(orders, 2);

        ReadException failure = nextFailure();

        assertThat(failure.reason()).isEqualTo(Reason.LOG_DIVERGED);
        assertThat(nextFailure().offset()).hasValue(1);
        assignment.seek(ORDERS, Position.at(1));
        assertThat(readAll()).containsExactly("b");
    }

    @Test
    void withNoResetAMissingOrWrongPositionIsAnError() {
        connect("auto.offset.reset=none");
        assertThat(nextFailure().reason()).isEqualTo(Reason.NO_POSITION);

        assignment.seek(ORDERS, Position.at(9));

        assertThat(nextFailure().reason()).isEqualTo(Reason.OFFSET_OUT_OF_RANGE);
    }

    @Test
    void aRecordThatCannotBeDeserializedIsNamedAndNotSkipped() {
        cluster.append(orders, "a", "poison", "c");
        connect();
        assertThat(nextPoll()).containsExactly("a");

        assertThat(nextFailure()).hasMessageContainingAll("orders-0", "offset 1");
        assertThat(nextFailure().offset()).hasValue(1);

        assignment.seek(ORDERS, Position.at(2));
        assertThat(readAll()).containsExactly("c");
    }

    @Test
    void aBatchThatFailsItsChecksumIsNotHandedOver() {
        cluster.append(orders, "sound");
        cluster.append(orders, "damaged");
        RecordBatch damaged = orders.log.get(1);
        damaged.bytes().put(damaged.sizeBytes() - 2, (byte) 'X');
        connect();

        assertThat(nextPoll()).containsExactly("sound");
        assertThat(nextFailure().reason()).isEqualTo(Reason.CORRUPT_DATA);
    }

    @Test
    void aRecreatedTopicIsReadOnlyAfterItsDeletionHasBeenReported() {
        connect();
        readAll();
        cluster.append(cluster.create("orders", 1).partitions().get(0), "successor");
        stage.loop.advance(100);

        assignment.seek(ORDERS, Position.at(0));
        assertThat(nextFailure().reason()).isEqualTo(Reason.TOPIC_DELETED);

        assignment.seek(ORDERS, Position.at(0));
        assertThat(readAll()).containsExactly("successor");
    }

    @Test
    void aStoredPositionResumesItsOwnTopicAndSkipsNothingOfASuccessor() {
        cluster.append(orders, "a", "b");
        connect();
        assignment.poll();
        stage.loop.advance(100);
        Position stored = assignment.poll().get(0).nextPosition();
        restartAt(stored);
        assertThat(readAll()).containsExactly("b");

        cluster.append(cluster.create("orders", 1).partitions().get(0), "c", "d");
        stage.loop.advance(100);
        restartAt(stored);

        assertThat(nextFailure().reason()).isEqualTo(Reason.TOPIC_DELETED);
        assertThat(assignment.position(ORDERS)).contains(stored);
        assignment.seek(List.of(ORDERS), OffsetTarget.BEGINNING);
        assertThat(readAll()).containsExactly("c", "d");
        assertThat(assignment.position(ORDERS).orElseThrow().topicId()).isEqualTo(ordersId());
    }

    @Test
    void aPollStaysBoundedThoughItsRecordsWereTinyToFetch() {
        BatchBuilder zeros = new BatchBuilder(0);
        IntStream.range(0, 10).forEach(i -> zeros.add(0, null, new byte[40_000], List.of()));
        orders.append(zeros.build(Compression.GZIP));
        connect("fetch.max.bytes=100000");

        assertThat(nextPoll()).hasSize(3);
        assertThat(readAll()).hasSize(7);
    }

    @Test
    void aMissingTopicIsReportedAndReadOnceItExists() {
        cluster.delete("orders");
        connect();
        assertThat(nextFailure().reason()).isEqualTo(Reason.UNKNOWN_TOPIC);

        cluster.append(cluster.create("orders", 1).partitions().get(0), "a");

        assertThat(readAll()).containsExactly("a");
    }

    @Test
    void partitionsTakeTurns() {
        for (int i = 0; i < 3; i++) {
            cluster.append(orders, "a" + i);
            cluster.append(cluster.partition("orders", 1), "b" + i);
        }
        connect("max.poll.records=2");
        assignment.assign(List.of(ORDERS, SECOND));

        assertThat(readAll()).containsExactly("a0", "b0", "a1", "b1", "a2", "b2");
    }

    @Test
    void prefetchStaysBoundedThoughEveryPartitionOvershootsItsCredit() {
        List<FakePartition> many = cluster.create("many", 300).partitions();
        many.forEach(partition -> IntStream.range(0, 2).forEach(i -> partition.append(Batches.of("x".repeat(2000)))));
        connect("fetch.max.bytes=20000");
        assignment.assign(IntStream.range(0, 300)
                .mapToObj(i -> new TopicPartition("many", i))
                .toList());
        assignment.poll();

        stage.loop.advance(10_000);

        assertThat(fetcher.prefetch().heldBytes()).isBetween(20_000L, 25_000L);
        assertThat(readAll()).hasSize(600);
        assertThat(cluster.nodes.get(1).subscriptions)
                .as("a paused link is not taken for a silent one")
                .hasSize(300);
        assertThat(fetcher.prefetch().heldBytes()).isZero();
    }

    @Test
    void aPartitionReadsAheadByItsCreditOnly() {
        IntStream.range(0, 50).forEach(i -> cluster.append(orders, "x".repeat(1000)));
        connect("max.partition.fetch.bytes=5000");
        assignment.poll();
        stage.loop.advance(100);

        assertThat(fetcher.prefetch().heldBytes()).isBetween(5000L, 6100L);
        assertThat(readAll()).hasSize(50);
    }

    @Test
    void aPausedPartitionKeepsItsPlaceAndDoesNotStarveTheOthers() {
        cluster.append(orders, "x".repeat(2000));
        connect("fetch.max.bytes=1000");
        assignment.assign(List.of(ORDERS, SECOND));
        assignment.poll();
        stage.loop.advance(100);

        assignment.setPaused(List.of(ORDERS), true);
        cluster.append(cluster.partition("orders", 1), "other");
        assertThat(readAll()).containsExactly("other");

        assignment.setPaused(List.of(ORDERS), false);
        assertThat(readAll()).containsExactly("x".repeat(2000));
    }

    @Test
    void aPartitionThatIsPausedFromTheStartMissesNothing() {
        connect("auto.offset.reset=latest");
        assignment.setPaused(List.of(ORDERS), true);
        readAll();
        cluster.append(orders, "meanwhile");

        assignment.setPaused(List.of(ORDERS), false);

        assertThat(readAll()).containsExactly("meanwhile");
    }

    @Test
    void withNoQuorumTheLogCanBeReadUpToALowerBoundOfItsEnd() {
        cluster.append(orders, "a", "b");
        cluster.hasQuorum = false;
        cluster.nodes.get(1).vouchesForEnd = false;
        connect("default.api.timeout.ms=5000");

        Map<TopicPartition, FoundOffset> ends =
                stage.await(reply -> fetcher.findOffsets(Map.of(ORDERS, OffsetTarget.KNOWN_END), reply));

        assertThat(ends).containsExactly(Map.entry(ORDERS, new FoundOffset(2, 0, false)));
        assertThat(stage.loop.nowMillis()).isBetween(2000L, 2300L);
        assertThat(readAll()).containsExactly("a", "b");
        assertThat(stage.<Map<TopicPartition, FoundOffset>>failureOf(
                        reply -> fetcher.findOffsets(Map.of(ORDERS, OffsetTarget.END), reply)))
                .hasMessageContaining("leader not ready");
    }

    @Test
    void aNewLeaderIsGivenTimeToVouchForTheEnd() {
        cluster.nodes.get(1).vouchesForEnd = false;
        stage.loop.schedule(500, () -> cluster.nodes.get(1).vouchesForEnd = true);
        connect();

        Map<TopicPartition, FoundOffset> ends = stage.await(reply ->
                fetcher.findOffsets(Map.of(ORDERS, OffsetTarget.KNOWN_END, SECOND, OffsetTarget.KNOWN_END), reply));

        assertThat(ends.values()).hasSize(2).allMatch(FoundOffset::isExact);
    }

    private Optional<String> ordersId() {
        return Optional.of(cluster.topics.get("orders").id().toString());
    }
}
