package io.keelson.log;

import static io.keelson.log.TestNode.DATA;
import static io.keelson.log.TestNode.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.replication.log.LogFault;
import io.keelson.settings.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LogStoreTest {
    private final TestNode node = new TestNode(1);

    @Test
    void creatingAndDeletingManyEmptyLogsWritesNothing() {
        node.start();
        long operations = node.disk.operations();
        List<PartitionLog> logs = new ArrayList<>();
        List<LogName> deleted = new ArrayList<>();
        for (int i = 0; i < 10_000; i++) {
            LogName name = TestNode.name("wide", i);
            node.store.open(name, node.loop, Settings.NONE, logs::add, node.heard::onFault);
            node.store.delete(name, node.loop, () -> deleted.add(name));
        }
        node.checkpoint();

        assertThat(logs).hasSize(10_000);
        assertThat(deleted).hasSize(10_000);
        assertThat(node.disk.operations()).isEqualTo(operations);
    }

    @Test
    void anIdleStoreLeavesTheDiskAlone() {
        node.write(node.start().open(), "a");
        node.pass(61_000);
        long operations = node.disk.operations();
        node.pass(600_000);

        assertThat(node.disk.operations()).isEqualTo(operations);
    }

    @Test
    void openFilesAndBackgroundSnapshotsAreBounded() {
        node.start();
        for (int i = 0; i < 100; i++) {
            node.write(node.open(TestNode.name("wide", i)), "a");
        }
        assertThat(node.disk.openFiles()).isEqualTo(node.maxOpenFiles);

        node.pass(60_000);
        assertThat(snapshotCount()).isBetween(1L, 20L);
        node.pass(2000);
        assertThat(snapshotCount()).isEqualTo(100);
        node.stop();
        assertThat(node.disk.openFiles()).isZero();
    }

    @Test
    void operationsOnOneNameTakeEffectInOrder() {
        PartitionLog old = node.start().open();
        node.write(old, "old");
        node.append(old, 0, Batches.of("in flight"));
        node.loop.settle();
        List<String> events = new ArrayList<>();
        node.store.delete(ORDERS, node.loop, () -> events.add("deleted"));
        node.store.open(
                ORDERS, node.loop, Settings.NONE, log -> events.add("end " + log.endOffset()), node.heard::onFault);
        node.store.delete(ORDERS, node.loop, () -> events.add("deleted again"));
        node.write(node.open(), "new");
        node.cutPowerAndRestart();

        assertThat(events).containsExactly("deleted", "end 0", "deleted again");
        assertThat(node.valuesOf(node.open())).containsExactly("new");
    }

    @Test
    void aCrashAnywhereInADeletionLeavesTheWholeLogOrNothing() {
        TestNode.atEveryOperation(LogStoreTest::writeAndRestart, other -> other.delete(ORDERS), other -> {
            boolean isStored = other.store.stored().contains(ORDERS);
            assertThat(other.valuesOf(other.open())).isEqualTo(isStored ? List.of("a", "b") : List.of());
            assertThat(other.disk.filesUnder(DATA))
                    .noneMatch(path -> path.toString().contains(".deleted"));
        });
    }

    @Test
    void aDeletedLogStaysDeletedAndStrangersFoldersStay() throws IOException {
        writeAndRestart(node);
        node.disk.createFolder(DATA.resolve("orders-0-backup.deleted"));
        node.delete(ORDERS);
        node.cutPowerAndRestart();
        node.settle();

        assertThat(node.store.stored()).isEmpty();
        assertThat(node.disk.list(DATA))
                .containsExactly("checkpoint", "identity", "lock", "metadata", "orders-0-backup.deleted");
    }

    @Test
    void aCrashAnywhereInSettingAsideLeavesTheLogDamagedOrEmptyAndKeepsItsFiles() {
        TestNode.atEveryOperation(
                other -> {
                    writeAndRestart(other);
                    other.disk.flipBit(other.files(".log").get(0), 100, 0);
                },
                TestNode::setAside,
                other -> {
                    if (other.tryOpen(ORDERS) instanceof LogFault) {
                        other.setAside();
                    }
                    assertThat(other.open().endOffset()).isZero();
                    assertThat(other.disk.filesUnder(DATA))
                            .anyMatch(path -> path.toString().endsWith(".log"));
                });
    }

    @Test
    void twoCopiesAreKeptUntilTheyAreDiscarded() throws IOException {
        node.start();
        for (int i = 0; i < 4; i++) {
            node.write(node.open(), "copy " + i);
            node.setAside();
        }
        node.killAndRestart();
        assertThat(node.store.stored()).containsExactly(ORDERS);
        assertThat(node.disk.list(DATA))
                .filteredOn(name -> name.startsWith("orders"))
                .hasSize(2);

        node.write(node.open(), "healthy");
        node.store.discardSetAside(ORDERS);
        node.settle();
        assertThat(node.disk.list(DATA))
                .filteredOn(name -> name.startsWith("orders"))
                .containsExactly(ORDERS.folderName());
    }

    @Test
    void aStopIsNotCleanWhileALogIsUnrecoveredSinceACrash() {
        writeAndRestart(node);
        assertThat(node.stop()).isFalse();
        node.start().open();
        assertThat(node.stop()).isTrue();
        assertThat(node.start().stop()).isTrue();
    }

    @Test
    void aStopFinishesATruncationWithoutCallingBack() {
        PartitionLog log = node.start().open();
        node.write(log, "a", "b");
        List<String> events = new ArrayList<>();
        log.read(0, 1, 100, slice -> events.add("read"));
        log.truncate(1, () -> events.add("truncated"));

        assertThat(node.stop()).isTrue();
        assertThat(node.valuesOf(node.start().open())).containsExactly("a");
        assertThat(events).doesNotContain("truncated");
    }

    @Test
    void aTruncationWhoseCheckpointFailsCutsNothing() {
        PartitionLog log = node.start().open();
        node.write(log, "a", "b");
        node.checkpoint();
        node.disk.failNextForce(path -> path.endsWith("checkpoint.tmp"));
        log.truncate(1, () -> {});
        node.settle();
        assertThat(node.heard.faults).extracting(LogFault::kind).containsExactly(LogFault.Kind.IO_ERROR);

        node.cutPowerAndRestart();
        assertThat(node.valuesOf(node.open())).containsExactly("a", "b");
    }

    @Test
    void aFailedCheckpointIsWrittenAgain() {
        PartitionLog log = node.start().open();
        node.write(log, "a");
        log.advanceHighWatermark(1);
        node.disk.failNextWrite(path -> true);
        node.checkpoint();
        node.checkpoint();
        node.cutPowerAndRestart();

        assertThat(node.open().highWatermark()).isEqualTo(1);
    }

    private long snapshotCount() {
        return node.disk.filesUnder(DATA).stream()
                .filter(path -> path.toString().endsWith(".snapshot"))
                .count();
    }

    private static void writeAndRestart(TestNode node) {
        node.write(node.start().open(), "a", "b");
        node.checkpoint();
        node.killAndRestart();
    }
}
