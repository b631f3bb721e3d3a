package io.keelson.log;

import static io.keelson.log.LoneLeader.PAD;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Compression;
import io.keelson.batch.EmptyBatches;
import io.keelson.batch.RecordBatch;
import io.keelson.proto.peer.v1.CleanupOrders;
import io.keelson.replication.log.TimedOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What compaction keeps of one log, and when it runs. */
class CompactionTest {
    private static final long YEAR = 365 * 24 * 3_600_000L;

    private final TestNode node = new TestNode(1);

    @ParameterizedTest
    @EnumSource
    void theLastValueOfEachKeyStaysAtItsOffsetInEveryCodec(Compression codec) {
        LoneLeader leader = start();
        leader.write(Keyed.builder(10, "a=1", "b=1" + PAD, "a=2", "c=1").build(codec));
        leader.write(Keyed.builder(20, "c=2").build(codec));
        leader.write(Keyed.builder(30, "c=3" + PAD).build(codec));
        leader.compact();

        assertThat(leader.records()).containsExactly("1:b=1", "2:a=2", "5:c=3");
        assertThat(leader.entries()).map(Keyed.Entry::timestampMillis).containsExactly(11L, 12L, 30L);
        assertThat(node.batchesOf(leader.log).get(0).compression()).isEqualTo(codec);
    }

    @Test
    void recordsWithNoKeyAllStayAndAnEmptyKeyIsAKey() {
        LoneLeader leader = start();
        leader.write("same", "=1", "same", "=2");
        leader.compact();

        assertThat(leader.records()).containsExactly("0:same", "2:same", "3:=2");
    }

    @Test
    void aLogWaitsUntilItsSealedSegmentsReachTheDirtyRatio() {
        LoneLeader leader = start("min.cleanable.dirty.ratio=0.5");
        leader.write("a=1" + PAD, "b=1" + PAD);
        leader.compact();
        leader.write("a=2" + PAD);
        leader.review();
        assertThat(leader.holds()).contains("in the active segment");

        leader.write("b=2" + PAD);
        leader.review();
        assertThat(leader.records()).hasSize(4);
        assertThat(leader.holds()).contains("33% dirty");

        leader.write("a=3" + PAD);
        leader.review();
        assertThat(leader.records()).containsExactly("2:a=2", "3:b=2", "4:a=3");
    }

    @Test
    void aRecordYoungerThanTheMinimumLagNeitherGoesNorSupersedes() {
        LoneLeader leader = start("min.compaction.lag.ms=1000");
        leader.write("a=1" + PAD, "a=2" + PAD);
        node.pass(500);
        leader.write("a=3" + PAD);
        node.pass(499);
        leader.compact();
        assertThat(leader.records()).hasSize(3);
        assertThat(leader.holds()).contains("min.compaction.lag.ms");

        leader.reviewAfter(1);
        assertThat(leader.records()).containsExactly("1:a=2", "2:a=3");
    }

    @Test
    void theMaximumLagCompactsAnIdleLogWhateverItsDirtyRatio() {
        LoneLeader leader = start("max.compaction.lag.ms=1000", "min.cleanable.dirty.ratio=1");
        leader.write("a=1", "b=1" + PAD);
        leader.compact();
        leader.write("a=2");

        leader.reviewAfter(999);
        assertThat(leader.records()).hasSize(3);
        leader.reviewAfter(1);
        assertThat(leader.records()).containsExactly("1:b=1", "2:a=2");
    }

    @Test
    void bothLagsHoldOnALogThatIsNeverIdle() {
        LoneLeader leader = start("min.compaction.lag.ms=300", "max.compaction.lag.ms=1000", "segment.bytes=1000000");
        for (int tick = 0; tick < 50; tick++) {
            leader.write("a=" + tick);
            leader.reviewAfter(100);
            // The record at offset N is now (tick + 1 - N) * 100 ms old.
            assertThat(leader.cleanup.compactedEndOffset()).isBetween(tick - 8L, Math.max(0, tick - 1L));
        }
    }

    @Test
    void aSegmentThatWasStampedInTheFutureDoesNotHoldCompactionBack() {
        LoneLeader leader = start("min.compaction.lag.ms=1000");
        node.loop.shiftWallClock(YEAR);
        leader.write("a=1" + PAD);
        node.loop.shiftWallClock(-YEAR);
        leader.write("a=2" + PAD, "b=1" + PAD);

        leader.reviewAfter(1000);
        assertThat(leader.records()).containsExactly("1:a=2", "2:b=1");
    }

    @Test
    void aTombstoneStaysForDeleteRetentionMsFromItsFirstCompactionAndThenGoesFromAnIdleLog() {
        LoneLeader leader = start("delete.retention.ms=1000");
        leader.write("a=1", "a=", "b=1");
        node.pass(5000);
        leader.compact();
        node.pass(600);

        LoneLeader next = leader.afterPowerCut();
        next.reviewAfter(399);
        assertThat(next.records()).containsExactly("1:a=", "2:b=1");
        assertThat(next.holds()).contains("delete.retention.ms");
        next.reviewAfter(1);
        assertThat(next.records()).containsExactly("2:b=1");
        assertThat(next.cleanup.tombstoneEndOffset()).isEqualTo(2);
    }

    @Test
    void anExpiredTombstoneStaysUntilTheLeaderReleasesIt() {
        LoneLeader leader = start("delete.retention.ms=0");
        leader.write("a=1", "a=");
        leader.compact();
        leader.write("b=1");
        leader.compact();

        assertThat(leader.records()).containsExactly("1:a=", "2:b=1");
        assertThat(leader.cleanup.expiredTombstoneEndOffset(1)).isZero();
        assertThat(leader.cleanup.expiredTombstoneEndOffset(2)).isEqualTo(2);
    }

    @Test
    void noTombstoneGoesEarlyWhenThereAreMoreCompactionsThanTheManifestRemembers() {
        LoneLeader leader = start("delete.retention.ms=4000");
        for (int tick = 0; tick < 100; tick++) {
            leader.write("k" + tick + "=");
            leader.compact();
            leader.reviewAfter(100);
            assertThat(leader.records().size()).isBetween(Math.min(tick + 1, 39), 48);
        }
    }

    @Test
    void tombstonesThatWereCompactedUnderAWrongClockDoNotStayForEver() {
        LoneLeader leader = start("delete.retention.ms=1000");
        leader.write("a=");
        node.loop.shiftWallClock(YEAR);
        leader.compact();
        node.loop.shiftWallClock(-YEAR);
        leader.write("b=");
        leader.compact();

        leader.reviewAfter(1000);
        assertThat(leader.records()).isEmpty();
    }

    @Test
    void aLogCutBelowItsReleasedTombstonesDoesNotTakeNewOnesForReleased() {
        LoneLeader leader = start();
        leader.write("a=1", "b=1", "c=");
        leader.cleanup.obey(CleanupOrders.newBuilder().setTombstoneEndOffset(3).build());
        node.settle();
        leader.cleanup.obey(CleanupOrders.getDefaultInstance());
        node.truncate(leader.log, 1);
        leader.write("a=");
        leader.compact();

        assertThat(leader.entries()).map(Keyed.Entry::key).containsExactly("a");
    }

    @Test
    void aRecordThatIsNotCommittedSupersedesNothing() {
        LoneLeader leader = start();
        leader.write("a=1" + PAD);
        node.append(leader.log, 0, Keyed.batch("a=2" + PAD));
        node.settle();
        leader.compact();
        assertThat(leader.records()).hasSize(2);
        assertThat(leader.holds()).contains("not committed");

        leader.commit();
        assertThat(leader.records()).containsExactly("1:a=2");
    }

    @Test
    void smallSegmentsAreMergedAndOneThatIsHalfFullIsLeftAlone() {
        LoneLeader leader = start("segment.ms=1");
        for (String record : List.of("a=1", "b=1", "c=1" + PAD, "d=1", "e=1", "f=1")) {
            leader.write(record);
            node.pass(1);
        }
        leader.compact();

        assertThat(leader.records()).hasSize(6);
        assertThat(node.files(".log"))
                .map(file -> file.getFileName().toString().substring(19))
                .containsExactly("0.1.log", "2.log", "3.1.log");
    }

    @Test
    void mergingDoesNotPutOffRetention() {
        LoneLeader leader = start("cleanup.policy=compact,delete", "retention.ms=1000");
        for (int tick = 0; tick < 8; tick++) {
            leader.write("k" + tick + "=1");
            leader.compact();
            leader.reviewAfter(400);
            assertThat(leader.records().size()).isBetween(Math.min(tick + 1, 2), 5);
        }
    }

    @Test
    void gapsKeepEveryOffsetInABatchOfItsOwnEpochEvenPastTheLargestInt() {
        LoneLeader leader = start();
        leader.write("a=1");
        for (int i = 0; i < 3; i++) {
            leader.write(EmptyBatches.gap(0, 1L << 30, 0));
        }
        node.append(leader.log, 1, Keyed.batch("a=2"));
        leader.write("a=3");
        leader.compact();

        long far = 3L << 30;
        LoneLeader next = leader.afterPowerCut();
        assertThat(next.records()).containsExactly((far + 2) + ":a=3");
        assertThat(node.batchesOf(next.log))
                .map(RecordBatch::endOffset)
                .containsExactly((1L << 30) + 1, (2L << 30) + 1, far + 1, far + 2, far + 3);
        assertThat(node.read(next.log, far - 5, far + 3, 1).endOffset()).isEqualTo(far + 1);
    }

    @Test
    void segmentsOfNothingButGapsStopNeitherTheCleanerNorASearchByTime() {
        LoneLeader leader = start("segment.ms=1");
        for (int i = 0; i < 3; i++) {
            leader.write(EmptyBatches.gap(0, 10, 0));
            node.pass(1);
        }
        leader.write("a=1" + PAD);
        assertThat(node.<Optional<TimedOffset>>await(found -> leader.log.findByTime(Long.MIN_VALUE, 31, found)))
                .map(TimedOffset::offset)
                .contains(30L);

        leader.compact();
        assertThat(node.batchesOf(leader.log)).map(RecordBatch::endOffset).containsExactly(30L, 31L);
    }

    @Test
    void moreKeysThanFitInMemoryAndMoreRecordsThanOneSweepMarksAreAllCompacted() {
        node.nodeSettings.put("log.cleaner.dedupe.buffer.size", "512");
        LoneLeader leader = start("segment.bytes=10000");
        for (int from = 0; from < 3000; from += 50) {
            leader.write(Keyed.batch(IntStream.range(from, from + 50)
                    .mapToObj(offset -> "k" + offset % 200 + "=" + offset)
                    .toArray(String[]::new)));
        }
        leader.compact();

        assertThat(leader.entries())
                .map(entry -> (int) entry.offset())
                .isEqualTo(IntStream.range(2800, 3000).boxed().toList());
        assertThat(node.files(".tmp")).isEmpty();
    }

    @Test
    void aCrashAtAnyStepOfASwapKeepsEveryLiveKeyAndBringsBackNoDeletedOne() {
        LoneLeader[] leader = new LoneLeader[1];
        TestNode.atEveryOperation(
                fresh -> {
                    leader[0] = LoneLeader.start(fresh, "cleanup.policy=compact", "delete.retention.ms=0");
                    leader[0].write("a=1", "b=1" + PAD, "c=1" + PAD, "d=1", "a=", "e=1" + PAD, "c=2");
                },
                running -> {
                    leader[0].compact();
                    leader[0].review();
                },
                restarted -> {
                    LoneLeader next = new LoneLeader(restarted, TestNode.ORDERS);
                    assertThat(Keyed.tableOf(next.entries()))
                            .containsOnlyKeys("b", "c", "d", "e")
                            .containsEntry("c", "2");
                    assertThat(restarted.files(".log"))
                            .hasSize(next.cleanup.describe().getSegments());
                    assertThat(restarted.files("manifest.tmp")).isEmpty();
                    next.compact();
                    next.review();
                    assertThat(next.records()).containsExactly("1:b=1", "3:d=1", "5:e=1", "6:c=2");
                });
    }

    private LoneLeader start(String... settings) {
        return LoneLeader.start(
                node,
                Stream.concat(Stream.of("cleanup.policy=compact"), Stream.of(settings))
                        .toArray(String[]::new));
    }
}
