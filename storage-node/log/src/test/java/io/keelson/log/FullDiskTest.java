package io.keelson.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.replication.log.LogFault;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FullDiskTest {
    private static final int RESERVE_BYTES = 32_000;
    private static final String VALUE = "x".repeat(1000);
    private static final int BATCH_BYTES = Batches.of(VALUE).sizeBytes();

    private final TestNode node = new TestNode(1);

    @BeforeEach
    void useASmallDisk() {
        node.nodeSettings.put("disk.reserve.bytes", String.valueOf(RESERVE_BYTES));
        node.disk.setCapacity(100_000);
    }

    @Test
    void aFloodBetweenTwoSamplesStopsAtTheReserveAndAFollowerAtHalfOfIt() {
        PartitionLog log = node.start().open();
        flood(log, () -> log.refusalToLead(BATCH_BYTES).isEmpty());
        assertThat(freeBytes()).isBetween(RESERVE_BYTES - 500L, (long) RESERVE_BYTES + BATCH_BYTES);
        Refusal refusal = log.refusalToLead(BATCH_BYTES).orElseThrow();
        assertThat(refusal.code()).isEqualTo(ErrorCode.DISK_FULL);
        assertThat(refusal.message()).contains("node 1", "disk.reserve.bytes keeps 32000");

        flood(log, () -> log.hasRoomToFollow(BATCH_BYTES));
        assertThat(freeBytes()).isBetween(RESERVE_BYTES / 2 - 500L, RESERVE_BYTES / 2L + BATCH_BYTES);
        assertThat(node.heard.faults).isEmpty();
    }

    @Test
    void whatIsNotYetWrittenStillCountsAfterASample() {
        PartitionLog log = node.start().open();
        node.append(log, 0, Batches.of("x".repeat(60_000)));
        node.loop.advance(500);
        node.jobs.remove(1).run();

        assertThat(log.refusalToLead(10_000)).isPresent();
    }

    @Test
    void aDeletionWorksWithNoByteFreeAndWritesThenResume() {
        node.nodeSettings.put("disk.reserve.bytes", "10");
        PartitionLog log = node.start().open();
        LogName large = TestNode.name("large", 0);
        node.write(log, "a");
        node.write(node.open(large), "x".repeat(50_000));
        fillTheDisk();
        node.checkpoint();
        assertThat(log.refusalToLead(BATCH_BYTES)).isPresent();

        node.delete(large);
        node.checkpoint();
        assertThat(log.refusalToLead(BATCH_BYTES)).isEmpty();
    }

    @Test
    void theBallastMakesRoomForAStartAndReturnsWithTheSpace() {
        node.write(node.start().open(), "a");
        node.checkpoint();
        fillTheDisk();
        node.killAndRestart();
        assertThat(node.valuesOf(node.open())).containsExactly("a");
        assertThat(node.offsetsOf(".snapshot")).containsExactly(1L);
        assertThat(node.disk.exists(TestNode.DATA.resolve("ballast"))).isFalse();

        node.disk.setCapacity(100_000);
        node.checkpoint();
        assertThat(node.disk.sizeOf(TestNode.DATA.resolve("ballast"))).isEqualTo(RESERVE_BYTES / 16);
    }

    @Test
    void aSnapshotThatDoesNotFitFaultsNeitherARunningLogNorItsRecovery() {
        node.nodeSettings.put("disk.reserve.bytes", "0");
        PartitionLog log = node.start().open();
        node.write(log, "a");
        node.checkpoint();
        fillTheDisk();
        node.pass(61_000);
        assertThat(node.heard.faults).isEmpty();

        node.killAndRestart();
        assertThat(node.valuesOf(node.open())).containsExactly("a");
        assertThat(node.offsetsOf(".snapshot")).isEmpty();
    }

    @Test
    void aWriteThatFindsNoSpaceIsAFaultAndARestartFindsAllThatWasSynced() {
        PartitionLog log = node.start().open();
        node.write(log, "synced");
        node.disk.setCapacity(100_000 - freeBytes() + 500);
        node.write(log, VALUE);
        assertThat(node.heard.faults).extracting(LogFault::kind).containsExactly(LogFault.Kind.IO_ERROR);

        node.killAndRestart();
        assertThat(node.valuesOf(node.open())).containsExactly("synced");
    }

    private void flood(PartitionLog log, BooleanSupplier hasRoom) {
        while (hasRoom.getAsBoolean()) {
            node.append(log, 0, Batches.of(VALUE));
        }
        node.settle();
    }

    private void fillTheDisk() {
        node.disk.setCapacity(100_000 - freeBytes());
    }

    private long freeBytes() {
        return node.disk.freeBytes(TestNode.DATA);
    }
}
