package io.keelson.log;

import static io.keelson.log.LoneLeader.PAD;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.LogFault;
import io.keelson.replication.log.Positions;
import io.keelson.replication.log.ProducerTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How the logs of a node share the cleaner, and what a pass does when something gets in its way. */
class CleanerTest {
    private static final long BACKOFF_MILLIS = 15_000;

    private final TestNode node = new TestNode(1);

    @Test
    void theDirtiestLogGoesFirstUnlessAnotherHasWaitedLong() {
        Cleaner cleaner = new Cleaner(node.start().loop, node.topicSettings, node.metrics.counter("waiting"));
        List<String> turns = new ArrayList<>();
        cleaner.apply(0.1, node.loop, () -> turns.add("running"));
        node.settle();
        cleaner.apply(0.2, node.loop, () -> turns.add("patient"));
        node.pass(600_000);
        cleaner.apply(0.5, node.loop, () -> turns.add("half"));
        cleaner.apply(0.9, node.loop, () -> turns.add("dirtiest"));
        node.settle();
        assertThat(turns).containsExactly("running");

        for (int i = 0; i < 3; i++) {
            cleaner.release();
            node.settle();
        }
        assertThat(turns).containsExactly("running", "patient", "dirtiest", "half");
    }

    @Test
    void logsQueueByTheirDirtyRatio() {
        node.nodeSettings.put("log.cleaner.io.max.bytes.per.second", "10000");
        LoneLeader first = start();
        LoneLeader cleaner = other(1);
        LoneLeader dirtier = other(2);
        cleaner.compact();
        runUntil(() -> isDone(cleaner));
        cleaner.write("a=3");
        List.of(first, cleaner, dirtier).forEach(LoneLeader::compact);
        assertThat(cleaner.holds()).contains("busy with other logs");

        runUntil(() -> isDone(dirtier));
        assertThat(isDone(cleaner)).isFalse();
    }

    @Test
    void aPassKeepsToItsSpeedWhileTheLogTakesWrites() {
        node.nodeSettings.put("log.cleaner.io.max.bytes.per.second", "10000");
        LoneLeader leader = start();
        IntStream.range(0, 20).forEach(i -> leader.write("k" + i % 10 + "=" + PAD));
        leader.compact();
        leader.write("meanwhile=1");
        assertThat(leader.log.highWatermark()).isEqualTo(24);
        assertThat(leader.cleanup.describe().hasCompactionProgress()).isTrue();

        runUntil(() -> isDone(leader));
        long allowedMillis = node.count("log.cleaner.io.bytes") / 10;
        assertThat(node.count("log.cleaner.io.bytes")).isGreaterThan(20L * PAD.length());
        assertThat(node.loop.nowMillis()).isBetween(allowedMillis - 2, allowedMillis + 2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFailedWriteCostsOneLogAPauseAndTheOthersNothing(boolean inForce) {
        LoneLeader failing = start();
        LoneLeader other = other(1);
        if (inForce) {
            node.disk.failNextForce(file -> file.toString().endsWith(".1.log"));
        } else {
            node.disk.failNextWrite(file -> file.toString().endsWith(".1.log"));
        }
        failing.compact();
        other.compact();
        assertThat(isDone(other)).isTrue();
        assertThat(failing.holds()).contains("compaction failed", "Input/output error");
        assertThat(node.count("log.cleaner.failing.logs")).isOne();
        assertThat(node.files(".1.log")).isEmpty();

        node.pass(BACKOFF_MILLIS);
        assertThat(node.count("log.cleaner.failing.logs")).isZero();
        assertThat(failing.afterPowerCut().records()).containsExactly("1:b=1", "2:a=2");
    }

    @Test
    void damageTakesOneLogOfflineAndIsNotCompactedAway() {
        LoneLeader damaged = start();
        LoneLeader other = other(1);
        node.disk.flipBit(node.files(".log").get(0), 70, 0);
        damaged.compact();
        other.compact();

        assertThat(node.heard.faults).map(LogFault::kind).containsExactly(LogFault.Kind.DAMAGED);
        assertThat(node.offsetsOf(".log")).containsExactly(0L, 2L);
        assertThat(isDone(other)).isTrue();
    }

    @Test
    void aDiskWithNoRoomForASegmentIsReportedWithItsRemedy() {
        LoneLeader leader = start();
        leaveFree(200);
        node.disk.setCapacity(Long.MAX_VALUE);
        leader.compact();
        assertThat(leader.holds()).contains("too full", "bytes to rewrite a segment", "enlarge the disk");

        node.pass(1000);
        node.pass(BACKOFF_MILLIS);
        assertThat(leader.records()).containsExactly("1:b=1", "2:a=2");
    }

    @Test
    void aDiskWithNoRoomForTheKeysIsReportedAndGetsItsSpaceBack() {
        node.nodeSettings.put("log.cleaner.dedupe.buffer.size", "512");
        node.nodeSettings.put("disk.reserve.bytes", "4000");
        LoneLeader leader = start();
        leader.write(Keyed.batch(IntStream.range(0, 200).mapToObj(i -> i + "=1").toArray(String[]::new)));
        leaveFree(3000);
        leader.compact();

        assertThat(leader.holds()).contains("too full", "40 bytes for each record");
        assertThat(node.files(".tmp")).isEmpty();
    }

    @Test
    void aPassGivesUpItsDraftWhenThatIsAllThatKeepsADeletionFromBeingRecorded() {
        LoneLeader leader = start();
        node.checkpoint();
        leader.orderCompaction();
        while (node.files(".1.log").isEmpty()) {
            assertThat(node.step()).isTrue();
        }
        node.disk.setCapacity(usedBytes());
        leader.orderTrim(2);
        node.settle();
        node.run(3000);

        assertThat(node.files(".log")).hasSize(1);
        assertThat(leader.records()).containsExactly("2:a=2");
    }

    @Test
    void aLogThatCannotWriteItsManifestDoesNotKeepTheCleanerFromTheOthers() {
        node.nodeSettings.put("log.cleaner.io.max.bytes.per.second", "1024");
        LoneLeader running = start();
        LoneLeader stuck = other(1);
        LoneLeader last = other(2);
        List.of(running, stuck, last).forEach(LoneLeader::compact);
        node.disk.setCapacity(0);
        stuck.orderTrim(1);

        runUntil(() -> !last.holds().contains("busy with other logs"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"deleted", "restarted", "truncated", "trimmed", "no longer compacted"})
    void whateverBecomesOfALogAtAnyStepOfItsPassNoFileIsLeftAndTheNextLogGetsItsTurn(String fate) {
        boolean isRunning = true;
        for (int steps = 0; isRunning; steps++) {
            TestNode fresh = new TestNode(steps);
            LoneLeader leader = filled(LoneLeader.start(fresh, "cleanup.policy=compact,delete"));
            LoneLeader other = filled(new LoneLeader(fresh, TestNode.name("other", 0)));
            leader.orderCompaction();
            fresh.append(leader.log, 0, Keyed.batch("a=uncommitted"));
            for (int i = 0; i < steps; i++) {
                isRunning = fresh.step();
            }
            meet(leader, fate);
            other.compact();

            assertThat(isDone(other)).isTrue();
            assertThat(fresh.heard.faults).isEmpty();
            assertThat(fresh.files(".tmp")).isEmpty();
            assertThat(fresh.files(".log"))
                    .hasSize(leader.log.contents().segments().size());
        }
    }

    private static void meet(LoneLeader leader, String fate) {
        switch (fate) {
            case "deleted" -> leader.node.delete(TestNode.ORDERS);
            case "restarted" -> {
                leader.node.await(done -> leader.log.restart(
                        EpochHistory.EMPTY.originAt(0),
                        new ProducerTable(0).toBaseline(Positions.ORIGIN),
                        () -> done.accept(true)));
                assertThat(leader.records()).isEmpty();
            }
            case "truncated" -> {
                leader.node.truncate(leader.log, 3);
                assertThat(leader.records()).containsExactly("1:b=1", "2:a=2");
            }
            case "trimmed" -> {
                leader.orderTrim(2);
                leader.node.settle();
                assertThat(leader.log.firstOffset()).isEqualTo(2);
            }
            default -> leader.log.reconfigure(LoneLeader.settings("cleanup.policy=delete"));
        }
    }

    private LoneLeader start() {
        return filled(LoneLeader.start(node, "cleanup.policy=compact,delete"));
    }

    private LoneLeader other(int partition) {
        return filled(new LoneLeader(node, TestNode.name("other", partition)));
    }

    private static LoneLeader filled(LoneLeader leader) {
        leader.write("a=1", "b=1" + PAD, "a=2" + PAD);
        return leader;
    }

    private static boolean isDone(LoneLeader leader) {
        return leader.cleanup.compactedEndOffset() == leader.orders.getCompactionTargetOffset();
    }

    private void runUntil(BooleanSupplier condition) {
        for (long millis = 0; !condition.getAsBoolean(); millis++) {
            assertThat(millis).as("the wait").isLessThan(BACKOFF_MILLIS);
            node.pass(1);
        }
    }

    /** Lets the node notice, too. */
    private void leaveFree(long bytes) {
        node.checkpoint();
        node.disk.setCapacity(usedBytes() + bytes);
        node.pass(500);
    }

    private long usedBytes() {
        return node.disk.filesUnder(TestNode.DATA).stream()
                .mapToLong(node.disk::sizeOf)
                .sum();
    }
}
