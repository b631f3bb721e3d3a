package io.keelson.client.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.EmptyBatches;
import io.keelson.client.Position;
import io.keelson.client.Reason;
import io.keelson.client.Trouble;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reading a log that retention and compaction are at work on. */
class CleanedLogTest extends Reading {
    @Test
    void fallingOutOfRangeResetsAndIsCounted() {
        cluster.append(orders, "gone");
        cluster.append(orders, "kept");
        orders.startOffset = 1;
        connect();
        assignment.seek(ORDERS, Position.at(0));

        assertThat(readAll()).containsExactly("kept");
        assertThat(stage.metrics.counter("consumer.offset.resets").getCount()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"earliest, 3, 2", "latest, 4, 3"})
    void aResetSaysHowManyRecordsWereMissed(String reset, long offset, long missed) {
        cluster.append(orders, "a", "b", "c", "d");
        orders.startOffset = 3;
        connect("auto.offset.reset=" + reset);
        assignment.seek(ORDERS, Position.at(1));

        readAll();

        assertThat(stage.troubles).hasSize(1);
        assertThat(stage.troubles.get(0).message()).contains("to offset " + offset, "Up to " + missed + " records");
    }

    @Test
    void aReaderThatAskedForTheBeginningGetsItEvenIfItMovesMeanwhile() {
        cluster.append(orders, "gone");
        cluster.append(orders, "kept");
        cluster.nodes.get(1).beforeFetch = () -> orders.startOffset = 1;
        connect("auto.offset.reset=none");

        assignment.seek(List.of(ORDERS), OffsetTarget.BEGINNING);

        assertThat(readAll()).containsExactly("kept");
        assertThat(stage.troubles).isEmpty();
    }

    @Test
    void gapsAreReadThroughAndOneAtTheTailLeavesNoLag() {
        orders.append(EmptyBatches.gap(0, 5, 0));
        cluster.append(orders, "a");
        orders.append(EmptyBatches.gap(0, 7, 0));
        connect("max.partition.fetch.bytes=1");
        assignment.seek(ORDERS, Position.at(2));

        assertThat(readAll()).containsExactly("a");
        assertThat(assignment.position(ORDERS).orElseThrow().offset()).isEqualTo(13);
        assertThat(assignment.lag(ORDERS)).hasValue(0);
    }

    @Test
    void aSlowReaderIsToldOnceThatTombstonesWereRemovedAheadOfIt() {
        beginSlowRead();
        orders.compactedEndOffset = 9;
        orders.tombstoneEndOffset = 8;

        assertThat(readAll()).hasSize(9);

        assertThat(stage.troubles).extracting(Trouble::reason).containsExactly(Reason.TOMBSTONES_MISSED);
        assertThat(stage.metrics.counter("consumer.tombstones.missed").getCount())
                .isOne();
    }

    @Test
    void tombstonesWhoseValuesAReaderCannotHaveSeenAreNoLossToIt() {
        orders.compactedEndOffset = 8;
        beginSlowRead();
        orders.compactedEndOffset = 10;
        orders.tombstoneEndOffset = 8;

        assignment.seek(ORDERS, Position.at(2));
        assertThat(readAll()).hasSize(8);
        restartAt(Position.at(0));
        assertThat(readAll()).hasSize(10);
        restartAt(Position.at(8));
        assertThat(readAll()).hasSize(2);

        assertThat(stage.troubles).isEmpty();
    }

    @Test
    void aReaderThatResumesBehindRemovedTombstonesCanAskToFail() {
        beginSlowRead("fail.on.missed.tombstones=true");
        Position stored = assignment.position(ORDERS).orElseThrow();
        orders.compactedEndOffset = 8;
        orders.tombstoneEndOffset = 8;

        restartAt(stored);

        assertThat(nextFailure().reason()).isEqualTo(Reason.TOMBSTONES_MISSED);
        assertThat(nextFailure().offset()).hasValue(1);
        assignment.seek(ORDERS, stored);
        assertThat(readAll()).hasSize(9);
        assignment.seek(List.of(ORDERS), OffsetTarget.BEGINNING);
        assertThat(readAll()).hasSize(10);
    }

    /** Reads the first of ten batches, with no more than the second fetched ahead. */
    private void beginSlowRead(String... settings) {
        for (int i = 0; i < 10; i++) {
            cluster.append(orders, "value " + i);
        }
        connect(Stream.concat(Stream.of("max.partition.fetch.bytes=1"), Stream.of(settings))
                .toArray(String[]::new));
        assertThat(nextPoll()).containsExactly("value 0");
    }
}
