package io.keelson.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.replication.log.Admission;
import io.keelson.replication.log.LogFault;
import io.keelson.replication.log.LogSlice;
import io.keelson.replication.log.Sequencing;
import io.keelson.replication.log.TimedOffset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionLogTest {
    private static final String LARGE = "x".repeat(10_000);

    private final TestNode node = new TestNode(1);

    @Test
    void aBatchIsReadableAtOnceAndSyncedOnlyAfterTheDiskSaysSo() {
        PartitionLog log = node.start().open();
        node.append(log, 0, Batches.of("a", "b"));
        node.loop.settle();

        assertThat(Batches.valuesOf(log.readRecent(1, 2, 1).orElseThrow().batches()))
                .containsExactly("a", "b");
        assertThat(log.syncedEndOffset()).isZero();
        node.settle();
        assertThat(log.syncedEndOffset()).isEqualTo(2);
        assertThat(node.heard.syncs).isEqualTo(1);
    }

    @Test
    void whatArrivesDuringACommitSharesTheNextSync() {
        PartitionLog log = node.start().open();
        node.write(log, "starts the segment");
        node.write(log, "starts the redo log");
        long forcesBefore = node.disk.forces();
        for (int i = 0; i < 20; i++) {
            node.append(log, 0, Batches.of("later"));
            node.loop.settle();
        }

        assertThat(node.jobs).hasSize(1);
        node.settle();
        assertThat(node.disk.forces() - forcesBefore).isEqualTo(2);
        assertThat(log.syncedEndOffset()).isEqualTo(22);
    }

    @Test
    void readsGoOnWhileACommitIsStuck() {
        PartitionLog log = node.start().open();
        node.write(log, "old");
        node.append(log, 0, Batches.of("new"));
        node.loop.settle();
        node.jobs.clear();

        assertThat(node.valuesOf(log)).containsExactly("old", "new");
    }

    @Test
    void segmentsRollBySizeAndAfterAChangeOfTheSetting() {
        PartitionLog log = node.start().open();
        node.write(log, LARGE, LARGE, LARGE);
        log.reconfigure(TestNode.topic("segment.bytes", 25_000));
        node.write(log, LARGE, LARGE, LARGE, LARGE + LARGE + LARGE, "small");

        assertThat(node.offsetsOf(".log")).containsExactly(0L, 3L, 5L, 6L, 7L);
        assertThat(node.metrics.counter("log.segments").getCount()).isEqualTo(5);
    }

    @Test
    void segmentsRollByAppendTimeAcrossARestart() {
        node.topicSettings = TestNode.topic("segment.ms", 5000);
        node.start().open().append(stamped(0), 1000);
        node.stop();
        PartitionLog log = node.start().open();
        log.append(stamped(1), 5999);
        log.append(stamped(2), 6000);
        node.settle();

        assertThat(node.offsetsOf(".log")).containsExactly(0L, 2L);
        assertThat(node.read(log, 0, 1, 1).appendTimeMillis()).isEqualTo(5999);
    }

    @Test
    void theCacheKeepsTheNewestBatchesOfAllTheLoopsLogsWithinItsBudget() {
        node.cacheBytes = 35_000;
        PartitionLog orders = node.start().open();
        PartitionLog refunds = node.open(TestNode.name("refunds", 0));
        node.write(orders, LARGE, LARGE);
        node.write(refunds, LARGE, LARGE);

        assertThat(orders.readRecent(0, 2, 1)).isEmpty();
        assertThat(orders.readRecent(1, 2, 1)).isPresent();
        assertThat(refunds.readRecent(0, 2, 1 << 20).orElseThrow().batches()).hasSize(2);
    }

    @Test
    void committedBatchesGetAnEighthOfTheCache() {
        node.cacheBytes = 200_000;
        PartitionLog log = node.start().open();
        node.write(log, LARGE, LARGE, LARGE, LARGE);
        log.advanceHighWatermark(1);
        node.write(log, LARGE);

        assertThat(log.readRecent(0, 5, 1)).isEmpty();
        assertThat(log.readRecent(1, 5, 1)).as("one that a follower may lack").isPresent();
        log.advanceHighWatermark(5);
        node.write(log, LARGE);
        assertThat(log.readRecent(3, 6, 1)).isEmpty();
        assertThat(log.readRecent(4, 6, 1)).isPresent();
    }

    @Test
    void theBacklogCountsUnsyncedBytesAndSaysWhenItFalls() {
        PartitionLog log = node.start().open();
        SyncBacklog backlog = node.store.backlog(node.loop);
        RecordBatch batch = Batches.of(LARGE);
        List<Long> seen = new ArrayList<>();
        node.append(log, 0, batch);
        backlog.whenBelow(100, () -> seen.add(backlog.bytes()));
        node.loop.settle();

        assertThat(backlog.bytes()).isEqualTo(batch.sizeBytes());
        assertThat(seen).isEmpty();
        node.settle();
        assertThat(seen).containsExactly(0L);
    }

    @Test
    void aFailedForceFencesTheLogAndFreesItsBacklog() {
        node.nodeSettings.put("log.redo.bytes", "0");
        PartitionLog log = node.start().open();
        node.write(log, "safe");
        node.disk.failNextForce(path -> true);
        node.write(log, "doubtful");
        long operations = node.disk.operations();
        node.write(log, "ignored");
        List<LogSlice> answers = new ArrayList<>();
        log.read(0, 1, 100, answers::add);
        node.settle();

        assertThat(node.heard.faults).extracting(LogFault::kind).containsExactly(LogFault.Kind.IO_ERROR);
        assertThat(log.syncedEndOffset()).isEqualTo(1);
        assertThat(answers).isEmpty();
        assertThat(node.disk.operations()).isEqualTo(operations);
        assertThat(node.store.backlog(node.loop).bytes()).isZero();
        assertThat(node.stop()).isFalse();
    }

    @Test
    void aFullDiskIsAFaultThatNamesTheCause() {
        PartitionLog log = node.start().open();
        node.disk.setCapacity(5000);
        node.write(log, LARGE);

        assertThat(node.heard.faults.get(0).description()).contains("orders-0", "No space left on device");
    }

    @Test
    void aReadFarIntoASegmentUsesTheIndex() {
        PartitionLog log = node.start().open();
        node.write(log, Collections.nCopies(200, LARGE).toArray(String[]::new));
        long readBefore = node.disk.readBytes();

        assertThat(node.read(log, 190, 200, 1).endOffset()).isEqualTo(191);
        assertThat(node.disk.readBytes() - readBefore).isLessThan(100_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"lost", "cut", "flipped"})
    void aBadIndexIsRebuiltAndIsNotDamage(String harm) {
        node.write(node.start().open(), Collections.nCopies(9, LARGE).toArray(String[]::new));
        node.stop();
        Path index = node.files(".index").get(0);
        long sizeBytes = node.disk.sizeOf(index);
        switch (harm) {
            case "lost" -> node.disk.lose(index);
            case "cut" -> node.disk.cut(index, 5);
            default -> node.disk.flipBit(index, sizeBytes - 15, 0);
        }
        PartitionLog log = node.start().open();

        assertThat(node.read(log, 8, 9, 1).batches().get(0).baseOffset()).isEqualTo(8);
        assertThat(node.disk.sizeOf(index)).isEqualTo(sizeBytes);
    }

    /** The base offset, the length, the epoch, the magic, the checksum and a record. */
    @ParameterizedTest
    @ValueSource(ints = {7, 11, 15, 16, 18, 66})
    void aFlippedBitInAnOldBatchIsAFaultThatNamesThePlace(int position) {
        PartitionLog log = node.start().open();
        node.write(log, "a", "b");
        node.disk.flipBit(node.files(".log").get(0), position, 0);
        List<LogSlice> answers = new ArrayList<>();
        log.read(0, 2, 1000, answers::add);
        node.settle();

        assertThat(answers).isEmpty();
        assertThat(node.heard.faults).extracting(LogFault::kind).containsExactly(LogFault.Kind.DAMAGED);
        assertThat(node.heard.faults.get(0).description()).contains("orders-0", "00000000000000000000.log", "offset 0");
    }

    @Test
    void aTimeIsFoundInACompressedBatchWhateverTheOrderOfTimestamps() {
        PartitionLog log = node.start().open();
        BatchBuilder builder = new BatchBuilder(128);
        for (long timestampMillis : new long[] {50, 10, 90, 70}) {
            builder.add(timestampMillis, null, new byte[1], List.of());
        }
        node.append(log, 0, builder.build(Compression.GZIP));
        node.settle();

        Optional<TimedOffset> found = node.await(answer -> log.findByTime(60, 4, answer));
        Optional<TimedOffset> none = node.await(answer -> log.findByTime(91, 4, answer));
        assertThat(found).contains(new TimedOffset(2, 90));
        assertThat(none).isEmpty();
    }

    @Test
    void truncationRemovesWholeBatchesWithTheirEpochsAndProducers() {
        PartitionLog log = node.start().open();
        node.append(log, 1, Batches.fromProducer(9, 0, "kept"));
        node.append(log, 2, Batches.fromProducer(9, 1, "cut", "too"));
        node.pass(61_000);
        log.advanceHighWatermark(3);
        node.truncate(log, 2);

        assertThat(List.of(log.highWatermark(), log.syncedEndOffset(), log.endOffset()))
                .containsOnly(1L);
        assertThat(log.epochs().lastEpoch()).isEqualTo(1);
        assertThat(log.producers().admit(Batches.fromProducer(9, 0, "kept"), Sequencing.CONTINUOUS, 10, 0))
                .isEqualTo(new Admission.Repeat(0));
        assertThat(log.producers().admit(Batches.fromProducer(9, 1, "cut", "too"), Sequencing.CONTINUOUS, 10, 0))
                .isEqualTo(Admission.APPEND);
    }

    @Test
    void aReadThatATruncationOvertakesIsEmpty() {
        PartitionLog log = node.start().open();
        node.write(log, "a", "b");
        List<LogSlice> answers = new ArrayList<>();
        log.read(1, 2, 100, answers::add);
        node.truncate(log, 1);

        assertThat(answers).containsExactly(LogSlice.EMPTY);
    }

    @Test
    void snapshotsStayAtSegmentStartsAtTheHighWatermarkAndAtTheEnd() {
        node.topicSettings = TestNode.topic("segment.bytes", 1024);
        PartitionLog log = node.start().open();
        node.write(log, LARGE);
        for (int end = 2; end <= 6; end++) {
            node.write(log, "small");
            log.advanceHighWatermark(Math.min(end, 3));
            node.pass(61_000);
        }

        assertThat(node.offsetsOf(".snapshot")).containsExactly(1L, 3L, 6L);
    }

    private static RecordBatch stamped(long offset) {
        RecordBatch batch = Batches.of("value");
        batch.stamp(offset, 0);
        return batch;
    }
}
