package io.keelson.log;

import static io.keelson.log.LoneLeader.PAD;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.RecordBatch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionalLogTest {
    private final TestNode node = new TestNode(1);
    private LoneLeader leader;

    @Test
    void retentionStopsAtAnOpenTransactionAndSaysWhy() {
        leader = LoneLeader.start(node, "retention.ms=1000");
        leader.write("old" + PAD);
        write(7, 0, "open" + PAD);
        leader.write("later" + PAD);

        leader.reviewAfter(5000);
        leader = leader.afterPowerCut();
        assertThat(leader.records()).containsExactly("1:open", "2:later");
        assertThat(leader.holds()).contains("A transaction has been open since offset 1");

        end(7, 0, true);
        leader.reviewAfter(5000);
        assertThat(leader.records()).isEmpty();
    }

    @Test
    void neitherAnOpenNorAnAbortedRecordWinsCompactionAndItsMarkerOutlivesIt() {
        leader = LoneLeader.start(node, "cleanup.policy=compact", "delete.retention.ms=1000");
        leader.write("k=1" + PAD);
        write(7, 0, "k=2" + PAD);
        write(8, 0, "j=3" + PAD);
        write(7, 0, "k=");
        leader.compact();
        assertThat(leader.records()).containsExactly("0:k=1", "1:k=2", "2:j=3", "3:k=");

        end(7, 0, false);
        end(8, 0, true);
        leader.compact();
        assertThat(leader.records()).containsExactly("0:k=1", "2:j=3");
        assertThat(markerOffsets()).containsExactly(4L, 5L);

        leader.reviewAfter(2000);
        assertThat(markerOffsets()).containsExactly(5L);
        leader.write("j=4");
        leader.compact();
        assertThat(markerOffsets()).containsExactly(5L);
        leader.write("i=5");
        leader.compact();
        assertThat(markerOffsets()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"lost", "cut", "flipped"})
    void aDamagedIndexOfAbortsIsRebuiltAndShowsNothingThatWasAborted(String harm) {
        leader = LoneLeader.start(node);
        for (int epoch = 0; epoch < 3; epoch++) {
            write(7, epoch, "v" + epoch);
            end(7, epoch, epoch == 1);
        }
        node.stop();
        Path index = node.files(".aborts").get(0);
        switch (harm) {
            case "lost" -> node.disk.lose(index);
            case "cut" -> node.disk.cut(index, 40);
            default -> node.disk.flipBit(index, 23, 2);
        }

        leader = new LoneLeader(node.start(), TestNode.ORDERS);

        assertThat(committed()).containsExactly("2:v1");
        assertThat(node.heard.faults).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"its next records", "its next marker", "another's marker"})
    void aSalvageGivesUpAndReportsTheRecordsOfATransactionWhoseMarkerIsLost(String evidence) throws IOException {
        writeAnAbortAloneInItsSegment();
        switch (evidence) {
            case "its next records" -> write(7, 1, "open");
            case "its next marker" -> end(7, 1, true);
            default -> end(8, 0, false);
        }
        leader.write("last");

        Salvage.Outcome outcome = loseTheAbortAndSalvage();

        assertThat(outcome.lost()).containsExactly(new Salvage.Range(2, 3), new Salvage.Range(4, 5));
        assertThat(committed()).startsWith("0:paid", "3:plain", "5:after");
        assertThat(leader.records()).contains("7:last").doesNotContain("2:aborted");
    }

    @Test
    void aSalvageLeavesOpenATransactionThatMayBeAndItsAbortThenHidesIt() throws IOException {
        writeAnAbortAloneInItsSegment();

        assertThat(loseTheAbortAndSalvage().lost()).containsExactly(new Salvage.Range(4, 5));
        assertThat(committed()).containsExactly("0:paid");

        end(7, 1, true);
        assertThat(committed()).containsExactly("0:paid", "3:plain", "5:after");
    }

    private void writeAnAbortAloneInItsSegment() {
        leader = LoneLeader.start(node);
        write(9, 0, "paid");
        end(9, 0, true);
        write(7, 0, "aborted");
        leader.write("plain");
        leader.log.seal();
        end(7, 0, false);
        leader.log.seal();
        leader.write("after");
    }

    private Salvage.Outcome loseTheAbortAndSalvage() throws IOException {
        node.stop();
        node.disk.lose(node.files("04.log").get(0));
        Salvage.Outcome outcome;
        try (Salvage salvage = new Salvage(node.disk, TestNode.DATA, 1)) {
            outcome = salvage.rebuild("orders", 0, node.loop.wallClockMillis());
        }
        node.start().failToOpen();
        node.setAside();
        leader = new LoneLeader(node, TestNode.ORDERS);
        return outcome;
    }

    private void write(long producerId, int epoch, String record) {
        leader.write(Keyed.inTransaction(producerId, epoch, record));
    }

    private void end(long producerId, int epoch, boolean commits) {
        leader.write(Keyed.marker(leader.log, producerId, epoch, commits));
    }

    private List<String> committed() {
        return node.committedEntriesOf(leader.log, 1).stream()
                .map(Keyed.Entry::toString)
                .toList();
    }

    private List<Long> markerOffsets() {
        return node.batchesOf(leader.log).stream()
                .filter(RecordBatch::isMarker)
                .map(RecordBatch::baseOffset)
                .toList();
    }
}
