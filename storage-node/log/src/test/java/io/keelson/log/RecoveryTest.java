package io.keelson.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.replication.log.Admission;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.LogFault;
import io.keelson.replication.log.Sequencing;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecoveryTest {
    /** Two of these fill a small segment. */
    private static final String HALF = "x".repeat(400);

    private final TestNode node = new TestNode(1);

    @Test
    void aCleanStopKeepsEverythingAndTheNextStartReadsNoBatch() {
        PartitionLog log = node.start().open();
        node.write(log, "x".repeat(100_000));
        log.advanceHighWatermark(1);
        node.append(log, 3, Batches.of("not yet synced"));
        assertThat(node.stop()).isTrue();
        long readBefore = node.disk.readBytes();
        node.cutPowerAndRestart();
        log = node.open();

        assertThat(node.disk.readBytes() - readBefore).isLessThan(1000);
        assertThat(node.folder.cleanStopEpoch()).hasValue(42);
        assertThat(log.highWatermark()).isEqualTo(1);
        assertThat(log.epochs().lastEpoch()).isEqualTo(3);
        assertThat(node.valuesOf(log)).endsWith("not yet synced");
    }

    @Test
    void recoveryOfALargeSegmentReadsOnlyItsTail() {
        PartitionLog log = node.start().open();
        for (int i = 0; i < 33; i++) {
            node.write(log, "x".repeat(1 << 20));
        }
        node.pass(250);
        node.write(log, "tail");
        long readBefore = node.disk.readBytes();
        node.killAndRestart();

        assertThat(node.open().endOffset()).isEqualTo(34);
        assertThat(node.disk.readBytes() - readBefore).isLessThan(1000);
    }

    @Test
    void aTornTailPastTheCheckpointIsCut() {
        node.nodeSettings.put("log.redo.bytes", "0");
        PartitionLog log = node.start().open();
        node.write(log, "recorded");
        node.checkpoint();
        node.write(log, "torn");
        Path segment = node.files(".log").get(0);
        node.disk.cut(segment, node.disk.sizeOf(segment) - 1);
        node.killAndRestart();
        log = node.open();
        node.write(log, "next");

        assertThat(node.valuesOf(log)).containsExactly("recorded", "next");
    }

    @Test
    void aTailThatAFailedForceLeftInThePageCacheIsWrittenAgain() {
        node.nodeSettings.put("log.redo.bytes", "0");
        PartitionLog log = node.start().open();
        node.write(log, "safe");
        node.disk.failNextForce(path -> true);
        node.write(log, "only in memory");
        node.killAndRestart();
        assertThat(node.open().syncedEndOffset()).isEqualTo(2);
        node.cutPowerAndRestart();

        assertThat(node.valuesOf(node.open())).containsExactly("safe", "only in memory");
    }

    @ParameterizedTest
    @ValueSource(strings = {"first lost", "middle lost", "last lost", "sealed cut", "last cut", "flipped", "no folder"})
    void lossBeforeTheCheckpointIsDamageThatChangesNothingAndLasts(String harm) {
        writeThreeSegments();
        List<Path> segments = node.files(".log");
        long batchBytes = node.disk.sizeOf(segments.get(0)) / 2;
        switch (harm) {
            case "first lost" -> node.disk.lose(segments.get(0));
            case "middle lost" -> node.disk.lose(segments.get(1));
            case "last lost" -> node.disk.lose(segments.get(2));
            case "sealed cut" -> node.disk.cut(segments.get(1), batchBytes);
            case "last cut" -> node.disk.cut(segments.get(2), batchBytes);
            case "flipped" -> node.disk.flipBit(segments.get(2), 100, 3);
            default -> node.disk.lose(node.logFolder());
        }

        for (int run = 0; run < 2; run++) {
            node.killAndRestart();
            long operations = node.disk.operations();
            assertThat(node.store.stored()).containsExactly(TestNode.ORDERS);
            assertThat(node.failToOpen().kind()).isEqualTo(LogFault.Kind.DAMAGED);
            assertThat(node.stop()).isFalse();
            assertThat(node.disk.operations()).isEqualTo(operations);
        }
    }

    @Test
    void lostSnapshotsAreRebuiltFromTheBatches() {
        EpochHistory epochs = writeThreeSegments().epochs();
        node.files(".snapshot").forEach(node.disk::lose);
        node.killAndRestart();
        PartitionLog log = node.open();

        assertThat(log.epochs()).isEqualTo(epochs);
        assertThat(log.producers().admit(Batches.fromProducer(9, 1, HALF), Sequencing.CONTINUOUS, 10, 0))
                .isEqualTo(new Admission.Repeat(1));
        assertThat(node.offsetsOf(".snapshot")).containsExactly(2L, 4L, 6L);
    }

    @Test
    void aLostEpochFileIsRebuiltFromASnapshotThatCoversEveryBatch() {
        EpochHistory epochs = writeThreeSegments().epochs();
        node.stop();
        node.files("epochs").forEach(node.disk::lose);

        assertThat(node.start().open().epochs()).isEqualTo(epochs);
        assertThat(node.files("epochs")).hasSize(1);
    }

    @Test
    void anEpochThatNoChecksumVouchesForIsNotBelieved() {
        writeThreeSegments();
        node.files(".snapshot").forEach(node.disk::lose);
        node.files("epochs").forEach(node.disk::lose);
        Path last = node.files(".log").get(2);
        int epochPosition = 12;
        node.disk.flipBit(last, Batches.fromProducer(9, 4, HALF).sizeBytes() + epochPosition, 2);
        node.killAndRestart();

        assertThat(node.failToOpen().description()).contains("has lost the epochs");
    }

    @Test
    void withoutACheckpointTheStopIsUncleanAndSnapshotsStillRevealLoss() {
        writeThreeSegments();
        node.stop();
        node.disk.flipBit(TestNode.DATA.resolve("checkpoint"), 12, 0);
        node.disk.lose(node.files(".log").get(2));
        node.start();

        assertThat(node.folder.cleanStopEpoch()).isEmpty();
        assertThat(node.failToOpen().description()).contains("ends at offset 4", "synced up to 6");
    }

    @Test
    void aCrashAnywhereInATruncationLeavesAPrefixThatReachesItsOffset() {
        TestNode.atEveryOperation(
                other -> writeThreeSegments(other),
                other -> other.truncate(other.open(), 1),
                other -> assertThat(other.valuesOf(other.open()))
                        .hasSizeBetween(1, 6)
                        .containsOnly(HALF));
    }

    @Test
    void aCrashAnywhereInRecoveryIsHarmless() {
        TestNode.atEveryOperation(
                other -> {
                    writeThreeSegments(other);
                    other.write(other.open(), HALF, "last");
                    other.files(".snapshot").forEach(other.disk::lose);
                    other.killAndRestart();
                },
                TestNode::open,
                other -> assertThat(other.valuesOf(other.open())).hasSize(8).endsWith("last"));
    }

    private PartitionLog writeThreeSegments() {
        return writeThreeSegments(node);
    }

    private static PartitionLog writeThreeSegments(TestNode node) {
        node.topicSettings = TestNode.topic("segment.bytes", 1024);
        PartitionLog log = node.start().open();
        for (int i = 0; i < 6; i++) {
            node.append(log, i / 3, Batches.fromProducer(9, i, HALF));
        }
        node.checkpoint();
        return log;
    }
}
