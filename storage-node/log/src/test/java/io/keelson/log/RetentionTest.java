package io.keelson.log;

import static io.keelson.log.LoneLeader.PAD;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.replication.log.Admission;
import io.keelson.replication.log.LogSlice;
import io.keelson.replication.log.Sequencing;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RetentionTest {
    private static final long HOUR = 3_600_000;
    private static final long YEAR = 365 * 24 * HOUR;

    private final TestNode node = new TestNode(1);

    @Test
    void aSegmentGoesOnceItsLastBatchIsOlderThanRetentionMs() {
        LoneLeader leader = LoneLeader.start(node, "retention.ms=1000");
        leader.write("a" + PAD);
        node.pass(400);
        leader.write("b", "c" + PAD);
        node.pass(400);
        leader.write("d");

        leader.reviewAfter(600);
        assertThat(leader.records()).hasSize(4);
        leader.reviewAfter(1);
        assertThat(leader.records()).containsExactly("2:c", "3:d");
        assertThat(node.offsetsOf(".log")).containsExactly(2L);
        assertThat(node.count("log.deleted.segments")).isOne();
    }

    @Test
    void theOldestSegmentGoesOnlyIfTheOthersHoldRetentionBytes() {
        int segmentBytes = Keyed.batch("a" + PAD).sizeBytes();
        LoneLeader leader = LoneLeader.start(node, "retention.bytes=" + (2 * segmentBytes + 1));
        leader.write("a" + PAD, "b" + PAD, "c" + PAD, "d" + PAD);
        leader.review();
        assertThat(leader.records()).containsExactly("1:b", "2:c", "3:d");

        leader.log.reconfigure(LoneLeader.settings("retention.bytes=" + 2 * segmentBytes));
        leader.review();
        assertThat(leader.records()).containsExactly("2:c", "3:d");
    }

    @Test
    void nothingExpiresWithNoLimitOrOnATopicThatIsOnlyCompacted() {
        LoneLeader leader = LoneLeader.start(node, "retention.ms=-1");
        leader.write("a" + PAD, "b" + PAD);
        leader.reviewAfter(YEAR);
        leader.log.reconfigure(LoneLeader.settings("cleanup.policy=compact", "retention.ms=1", "retention.bytes=1"));
        leader.review();

        assertThat(leader.records()).containsExactly("0:a", "1:b");
    }

    @Test
    void aQuietLogEmptiesAndStillKnowsItsOffsetEpochsAndProducers() {
        LoneLeader leader = LoneLeader.start(node, "retention.ms=1000");
        RecordBatch sent = Batches.fromProducer(7, 0, "a", "b");
        node.append(leader.log, 3, sent);
        leader.commit();
        Admission repeat = leader.log.producers().admit(sent, Sequencing.CONTINUOUS, 10, 0);
        leader.reviewAfter(1001);
        assertThat(node.disk.filesUnder(node.logFolder()))
                .map(file -> file.getFileName().toString())
                .containsExactly("epochs", "manifest");

        LoneLeader next = leader.afterPowerCut();
        assertThat(List.of(next.log.startOffset(), next.log.highWatermark(), next.log.endOffset()))
                .containsOnly(2L);
        assertThat(next.log.epochs().lastEpoch()).isEqualTo(3);
        assertThat(next.log.producers().admit(sent, Sequencing.CONTINUOUS, 10, 0))
                .isEqualTo(repeat)
                .isNotEqualTo(Admission.APPEND);
        next.write("c");
        assertThat(next.records()).containsExactly("2:c");
    }

    @Test
    void aProducersTimestampsNeitherHastenNorDelayDeletion() {
        LoneLeader leader = LoneLeader.start(node, "retention.ms=1000");
        long nowMillis = node.loop.wallClockMillis();
        leader.write(Keyed.builder(nowMillis / 1000, "seconds" + PAD).build(Compression.NONE));
        leader.write(Keyed.builder(nowMillis * 1000, "micros" + PAD).build(Compression.NONE));

        leader.reviewAfter(1000);
        assertThat(leader.records()).hasSize(2);
        leader.reviewAfter(1);
        assertThat(leader.records()).isEmpty();
    }

    @Test
    void aClockThatJumpsAheadDeletesNothingForAnHour() {
        LoneLeader leader = LoneLeader.start(node);
        leader.write("a");
        node.loop.shiftWallClock(YEAR);
        leader.review();

        leader.reviewAfter(HOUR - 1);
        assertThat(leader.records()).hasSize(1);
        leader.reviewAfter(1);
        assertThat(leader.records()).isEmpty();
    }

    @Test
    void aSegmentThatWasStampedInTheFutureStillRollsAndGoesWithTheNext() {
        LoneLeader leader = LoneLeader.start(node, "retention.ms=1000");
        node.loop.shiftWallClock(YEAR);
        leader.write("a");
        node.loop.shiftWallClock(-YEAR);
        leader.write("b");

        leader.reviewAfter(1000);
        assertThat(leader.records()).hasSize(2);
        leader.reviewAfter(1);
        assertThat(leader.records()).isEmpty();
    }

    @Test
    void theStartNeverPassesTheHighWatermark() {
        LoneLeader leader = LoneLeader.start(node, "retention.bytes=0");
        leader.write("a" + PAD);
        node.write(leader.log, "b" + PAD, "c" + PAD);
        leader.review();
        assertThat(leader.records()).containsExactly("1:b", "2:c");
        assertThat(leader.holds()).contains("from offset 1 on are not committed");

        leader.orderTrim(3);
        node.settle();
        assertThat(leader.log.startOffset()).isOne();
        leader.commit();
        assertThat(leader.log.startOffset()).isEqualTo(3);
    }

    @Test
    void aReadThatHasBegunKeepsItsSegment() {
        LoneLeader leader = LoneLeader.start(node);
        leader.write("a" + PAD, "b" + PAD);
        List<LogSlice> slices = new ArrayList<>();
        leader.log.read(0, 1, 1000, slices::add);
        Runnable slowRead = node.jobs.remove(0);
        leader.orderTrim(1);
        node.settle();
        assertThat(leader.log.firstOffset()).isOne();

        slowRead.run();
        node.settle();
        assertThat(Batches.valuesOf(slices.get(0).batches())).containsExactly("a" + PAD);
        assertThat(node.offsetsOf(".log")).containsExactly(1L);
    }

    @Test
    void aDeletionThatAFullDiskRefusesIsReportedAndMadeOnceThereIsRoom() {
        LoneLeader leader = LoneLeader.start(node);
        leader.write("a" + PAD, "b" + PAD);
        node.checkpoint();
        node.disk.setCapacity(0);
        leader.orderTrim(1);
        node.settle();
        assertThat(leader.records()).hasSize(2);
        assertThat(leader.holds()).contains("too full");

        node.disk.setCapacity(Long.MAX_VALUE);
        node.pass(1000);
        assertThat(node.offsetsOf(".log")).containsExactly(1L);
        assertThat(leader.holds()).isEmpty();
    }

    @Test
    void aCrashAtAnyStepOfADeletionLeavesTheOldStartOrTheNew() {
        LoneLeader[] leader = new LoneLeader[1];
        TestNode.atEveryOperation(
                fresh -> {
                    leader[0] = LoneLeader.start(fresh);
                    leader[0].write("a" + PAD, "b" + PAD, "c", "d" + PAD);
                },
                running -> {
                    leader[0].orderTrim(2);
                    running.checkpoint();
                },
                restarted -> {
                    LoneLeader next = new LoneLeader(restarted, TestNode.ORDERS);
                    assertThat(next.log.startOffset()).isIn(leader[0].log.startOffset(), 2L);
                    assertThat(next.records())
                            .isEqualTo(List.of("0:a", "1:b", "2:c", "3:d").subList((int) next.log.startOffset(), 4));
                    next.orderTrim(2);
                    restarted.settle();
                    assertThat(restarted.offsetsOf(".log")).containsExactly(1L, 3L);
                    assertThat(restarted.files(".tmp")).isEmpty();
                });
    }
}
