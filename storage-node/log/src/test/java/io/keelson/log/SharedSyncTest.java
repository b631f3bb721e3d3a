package io.keelson.log;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.keelson.batch.Batches;
import io.keelson.batch.RecordBatch;
import io.keelson.log.redo.RedoneDisk;
import io.keelson.replication.log.LogFault;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Small writes that are durable only in the redo log, as the logs see them. */
class SharedSyncTest {
    private static final LogName REFUNDS = TestNode.name("refunds", 0);

    private final TestNode node = new TestNode(1);

    @Test
    void fiftyLogsShareOneSyncAndKeepTheirWritesThroughAPowerCut() {
        node.start();
        List<PartitionLog> logs = IntStream.range(0, 50)
                .mapToObj(index -> begun(node, TestNode.name("wide", index)))
                .toList();
        long forcesBefore = node.disk.forces();
        logs.forEach(log -> node.append(log, 0, Batches.of("shared")));
        node.settle();

        assertThat(node.disk.forces() - forcesBefore).isOne();
        assertThat(logs).allMatch(log -> log.syncedEndOffset() == 3);
        node.cutPowerAndRestart();
        for (int index = 0; index < logs.size(); index++) {
            assertThat(node.valuesOf(node.open(TestNode.name("wide", index)))).containsExactly("a", "b", "shared");
        }
    }

    @Test
    void aLargeGroupIsWrittenOnce() {
        PartitionLog log = begun(node.start(), TestNode.ORDERS);
        long redoBytes = redoBytes();
        node.write(log, "x".repeat(200_000));

        assertThat(redoBytes()).isEqualTo(redoBytes);
        assertThat(unforcedBytes()).isZero();
    }

    @Test
    void whatWasTruncatedDoesNotComeBack() {
        PartitionLog log = begun(node.start(), TestNode.ORDERS);
        node.write(log, "discarded");
        node.truncate(log, 2);
        node.cutPowerAndRestart();

        assertThat(node.valuesOf(node.open())).containsExactly("a", "b");
    }

    @Test
    void whatWasSetAsideDoesNotOverwriteItsReplacement() {
        begun(node.start(), TestNode.ORDERS);
        node.setAside();
        node.write(node.open(), "x", "y", "z");
        node.cutPowerAndRestart();

        assertThat(node.valuesOf(node.open())).containsExactly("x", "y", "z");
    }

    @Test
    void aFailedSyncOfTheRedoLogIsNotTrustedAndEachLogSyncsItself() {
        PartitionLog log = begun(node.start(), TestNode.ORDERS);
        node.disk.failNextForce(path -> path.startsWith(TestNode.REDO));
        node.write(log, "forced");

        assertThat(node.heard.faults).isEmpty();
        assertThat(unforcedBytes()).isZero();
        node.write(log, "shared again");
        assertThat(unforcedBytes()).isPositive();
        node.cutPowerAndRestart();
        assertThat(node.valuesOf(node.open())).containsExactly("a", "b", "forced", "shared again");
    }

    @Test
    void whatAFailedForceOfTheSegmentDroppedIsWrittenAgainAtTheNextStart() {
        PartitionLog log = begun(node.start(), TestNode.ORDERS);
        node.checkpoint();
        node.disk.failNextForce(path -> path.startsWith(node.logFolder()));
        node.write(log, "x".repeat(200_000));
        assertThat(node.heard.faults).extracting(LogFault::kind).containsExactly(LogFault.Kind.IO_ERROR);
        node.killAndRestart();
        node.open();
        node.stop();
        node.cutPowerAndRestart();

        assertThat(node.valuesOf(node.open())).startsWith("a", "b");
    }

    @Test
    void aSealedSegmentThatTheRedoLogMendsIsMadeDurable() {
        PartitionLog log = begun(node.start(), TestNode.ORDERS);
        log.reconfigure(
                TopicSettings.effective(TopicSettings.normalize(Map.of("segment.bytes", "1024")), Settings.NONE));
        node.write(log, "x".repeat(2000));
        node.write(log, "y".repeat(2000));
        Path sealed = node.files(".log").get(0);
        long sizeBytes = node.disk.sizeOf(sealed);
        node.disk.cut(sealed, sizeBytes - 1);

        node.killAndRestart();
        node.open();

        assertThat(node.disk.durableBytes(sealed).remaining()).isEqualTo(sizeBytes);
    }

    @Test
    void aLogThatHasFailedAheadOfItsHighWatermarkCanStillBeMeasured() {
        PartitionLog log = begun(node.start(), TestNode.ORDERS);
        log.reconfigure(TopicSettings.effective(
                TopicSettings.normalize(Map.of("segment.bytes", "1024", "cleanup.polic" + "y", "compact")),
                Settings.NONE));
        node.write(log, "x".repeat(2000));
        node.write(log, "y".repeat(2000));
        assertThat(log.sizeBytes()).isGreaterThan(4000);

        node.disk.failNextForce(path -> path.startsWith(node.logFolder()));
        node.write(log, "z".repeat(200_000));

        assertThat(node.heard.faults).hasSize(1);
        assertThat(log.sizeBytes()).isZero();
    }

    @Test
    void aCopyThatIsSetAsideHoldsEveryWriteThatWasSynced() {
        PartitionLog log = begun(node.start(), TestNode.ORDERS);
        Path segment = node.files(".log").get(0);
        ByteBuffer synced = ByteBuffer.wrap(ByteString.copyFrom(node.batchesOf(log).stream()
                        .map(RecordBatch::toByteString)
                        .toList())
                .toByteArray());
        node.disk.failNextForce(path -> path.startsWith(node.logFolder()));
        node.write(log, "x".repeat(200_000));
        node.setAside();

        Path copy =
                TestNode.DATA.resolve(TestNode.ORDERS.folderName() + ".aside-1").resolve(segment.getFileName());
        assertThat(node.disk.durableBytes(copy).limit(synced.limit())).isEqualTo(synced);
    }

    @Test
    void aSmallerSettingFreesTheFilesOnceTheyAreNotNeeded() {
        begun(node.start(), TestNode.ORDERS);
        node.nodeSettings.put("log.redo.bytes", "0");
        node.cutPowerAndRestart();
        assertThat(node.valuesOf(node.open())).containsExactly("a", "b");
        node.stop();

        assertThat(redoBytes()).isZero();
    }

    @Test
    void aFlippedBitInAFrameIsNeverWrittenToASegment() {
        loseWhatWasNotForced();
        node.disk.flipBit(TestNode.REDO.resolve("0.redo"), 150, 0);
        long sizeBytes = node.disk.sizeOf(node.files(".log").get(0));

        assertThat(node.start().failToOpen().kind()).isEqualTo(LogFault.Kind.DAMAGED);
        assertThat(node.disk.sizeOf(node.files(".log").get(0))).isEqualTo(sizeBytes);
    }

    @Test
    void anIdleLogIsForcedSoThatTheRedoLogStaysWithinItsSizeAndInUse() {
        node.nodeSettings.put("log.redo.bytes", "131072");
        begun(node.start(), TestNode.ORDERS);
        PartitionLog busy = begun(node, REFUNDS);
        for (int i = 0; i < 200; i++) {
            node.write(busy, "busy");
            node.pass(100);
        }
        node.write(busy, "busy");
        Path busySegment = node.disk
                .filesUnder(TestNode.DATA.resolve(REFUNDS.folderName()))
                .get(0);

        assertThat(unforcedBytes()).isZero();
        assertThat(redoBytes()).isLessThanOrEqualTo(131_072);
        assertThat(node.disk.sizeOf(busySegment))
                .as("the last write was shared")
                .isGreaterThan(node.disk.durableBytes(busySegment).remaining());
    }

    @Test
    void aLogThatIsNotOpenKeepsItsWritesAndDoesNotJamTheRedoLog() {
        node.nodeSettings.put("log.redo.bytes", "32768");
        begun(node.start(), TestNode.ORDERS);
        node.killAndRestart();
        PartitionLog busy = begun(node, REFUNDS);
        for (int i = 0; i < 30; i++) {
            node.write(busy, "busy");
            node.pass(300);
        }
        assertThat(node.metrics.histogram("log.redo.logs").getCount())
                .as("shared writes")
                .isEqualTo(31);
        node.cutPowerAndRestart();

        assertThat(node.valuesOf(node.open())).containsExactly("a", "b");
        assertThat(node.open(REFUNDS).endOffset()).isEqualTo(32);
    }

    @Test
    void afterACleanStopTheRedoLogCanBeDeleted() {
        begun(node.start(), TestNode.ORDERS);
        node.stop();
        node.disk.lose(TestNode.REDO);
        node.cutPowerAndRestart();

        assertThat(node.valuesOf(node.open())).containsExactly("a", "b");
    }

    @Test
    void aLostRedoLogShowsAsDamageIfTheSegmentLacksWhatWasCheckpointed() {
        loseWhatWasNotForced();
        node.disk.lose(TestNode.REDO.resolve("ledger"));

        assertThat(node.start().failToOpen().kind()).isEqualTo(LogFault.Kind.DAMAGED);
    }

    @Test
    void theToolsSeeWhatOnlyTheRedoLogHoldsAndWriteNothing() throws IOException {
        loseWhatWasNotForced();
        long operations = node.disk.operations();
        List<RecordBatch> batches = new ArrayList<>();
        try (StoredLog log = StoredLog.open(new RedoneDisk(node.disk, TestNode.DATA), node.logFolder())) {
            log.forEachBatch(0, batches::add);
        }

        assertThat(Batches.valuesOf(batches)).containsExactly("a", "b");
        assertThat(node.disk.operations()).isEqualTo(operations);
    }

    @Test
    void aStopAtAnyOperationLosesNothingSyncedWhileTheFilesAreUsedAgainAndAgain() {
        List<PartitionLog> logs = new ArrayList<>();
        TestNode.atEveryOperation(
                each -> {
                    each.nodeSettings.put("log.redo.bytes", "32768");
                    logs.clear();
                    logs.add(begun(each.start(), TestNode.ORDERS));
                    logs.add(begun(each, REFUNDS));
                },
                each -> {
                    for (int i = 0; i < 12; i++) {
                        logs.forEach(log -> each.append(log, 0, Batches.of("next")));
                        each.pass(260);
                    }
                },
                each -> {
                    assertThat(each.valuesOf(each.open()))
                            .hasSizeGreaterThanOrEqualTo((int) logs.get(0).syncedEndOffset());
                    assertThat(each.valuesOf(each.open(REFUNDS)))
                            .hasSizeGreaterThanOrEqualTo((int) logs.get(1).syncedEndOffset());
                });
    }

    /** A log whose first record started its segment, and whose second is in the redo log. */
    private static PartitionLog begun(TestNode node, LogName name) {
        PartitionLog log = node.open(name);
        node.write(log, "a");
        node.write(log, "b");
        return log;
    }

    private void loseWhatWasNotForced() {
        begun(node.start(), TestNode.ORDERS);
        node.checkpoint();
        node.disk.kill();
        assertThat(unforcedBytes()).isPositive();
        Path segment = node.files(".log").get(0);
        node.disk.cut(segment, node.disk.durableBytes(segment).remaining());
    }

    private long unforcedBytes() {
        Path segment = node.files(".log").get(0);
        return node.disk.sizeOf(segment) - node.disk.durableBytes(segment).remaining();
    }

    private long redoBytes() {
        return node.disk.filesUnder(TestNode.REDO).stream()
                .filter(file -> file.toString().endsWith(".redo"))
                .mapToLong(node.disk::sizeOf)
                .sum();
    }
}
