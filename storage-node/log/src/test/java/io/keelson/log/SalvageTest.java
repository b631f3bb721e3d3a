package io.keelson.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.proto.peer.v1.Loss;
import io.keelson.replication.log.Admission;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.LogFault;
import io.keelson.replication.log.Sequencing;
import io.keelson.replication.log.TimedOffset;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SalvageTest {
    private static final int BATCHES = 12;
    private static final int BATCH_BYTES = batch(0).sizeBytes();

    private final TestNode node = new TestNode(1);

    @Test
    void aFlipAnywhereCostsAtMostItsOwnBatchAndNoneIfItHitsAnOffsetOrAnEpoch() {
        for (int position = 0; position < 4 * BATCH_BYTES; position++) {
            TestNode other = writeAndStop(new TestNode(position));
            int segment = position % 3;
            other.disk.flipBit(other.files(".log").get(segment), position, position % 8);
            Salvage.Outcome outcome = salvage(other);

            int within = position % BATCH_BYTES;
            long hit = 2L * (4 * segment + position / BATCH_BYTES);
            boolean isUncovered = within < 8 || (within >= 12 && within < 16);
            assertThat(outcome.lost())
                    .as("byte %d", position)
                    .isEqualTo(isUncovered ? List.of() : List.of(new Salvage.Range(hit, hit + 2)));
            assertKeepsAllBut(other, adopt(other), outcome);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "first lost, 0, 8",
        "middle lost, 8, 16",
        "last lost, 16, 24",
        "cut, 10, 16",
        "zeroed, 8, 12",
        "no folder, 0, 24"
    })
    void whatIsMissingIsNamedAndItsOffsetsAreNeverUsedAgain(String harm, long offset, long endOffset)
            throws IOException {
        List<Path> segments = writeAndStop(node).files(".log");
        switch (harm) {
            case "first lost" -> node.disk.lose(segments.get(0));
            case "middle lost" -> node.disk.lose(segments.get(1));
            case "last lost" -> node.disk.lose(segments.get(2));
            case "cut" -> node.disk.cut(segments.get(1), BATCH_BYTES + 70);
            case "zeroed" -> node.disk.open(segments.get(1)).write(20, List.of(ByteBuffer.allocate(BATCH_BYTES + 50)));
            default -> node.disk.lose(node.logFolder());
        }
        Salvage.Outcome outcome = salvage(node);

        assertThat(outcome.lost()).containsExactly(new Salvage.Range(offset, endOffset));
        assertKeepsAllBut(node, adopt(node), outcome);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void aCopyThatWasSetAsideIsReadAndKeptIfTheFreshOneGotLessFar(int freshBatches) throws IOException {
        node.disk.flipBit(writeAndStop(node).files(".log").get(2), BATCH_BYTES + 100, 0);
        // Nothing then says that the damaged batch was synced.
        node.files(".snapshot").forEach(node.disk::lose);
        node.start().failToOpen();
        node.setAside();
        PartitionLog fresh = node.open();
        for (int i = 0; i < freshBatches; i++) {
            node.append(fresh, 0, batch(i));
        }
        node.stop();
        Salvage.Outcome outcome = salvage(node);

        assertThat(outcome.folder().toString()).endsWith(".aside-1");
        assertThat(outcome.lost()).containsExactly(new Salvage.Range(18, 20));
        assertKeepsAllBut(node, adopt(node), outcome);
        assertThat(node.disk.exists(outcome.folder())).isFalse();
        assertThat(node.disk.filesUnder(TestNode.DATA))
                .filteredOn(file -> file.toString().contains(".original-"))
                .anyMatch(file -> file.endsWith("00000000000000000016.log"));
    }

    @Test
    void epochsProducersAndTimesHoldAcrossALossAndARestart() {
        node.disk.lose(writeAndStop(node).files(".log").get(1));
        salvage(node);
        adopt(node);
        node.files(".snapshot").forEach(node.disk::lose);
        node.killAndRestart();
        PartitionLog log = node.open();

        assertThat(log.epochs().starts()).containsExactly(new EpochHistory.Start(0, 0), new EpochHistory.Start(1, 12));
        assertThat(log.epochs().losses()).extracting(Loss::getOffset).containsExactly(8L, 12L);
        assertThat(log.producers().admit(batch(11), Sequencing.CONTINUOUS, 10, 0))
                .isEqualTo(new Admission.Repeat(22));
        assertThat(log.producers().admit(batch(12), Sequencing.CONTINUOUS, 10, 0))
                .isEqualTo(Admission.APPEND);
        assertThat(node.<Optional<TimedOffset>>await(answer -> log.findByTime(5, 24, answer)))
                .contains(new TimedOffset(16, 8));

        node.truncate(log, 12);
        assertThat(log.epochs().losses()).extracting(Loss::getOffset).containsExactly(8L);
    }

    @Test
    void aBatchInsideADamagedRecordIsNotMistakenForOneOfTheLog() {
        RecordBatch inner = Batches.of("forged");
        inner.stamp(1, 0);
        PartitionLog log = node.start().open();
        node.write(log, "a");
        node.append(
                log,
                0,
                new BatchBuilder(0)
                        .add(0, null, inner.toByteString().toByteArray(), List.of())
                        .build(Compression.NONE));
        node.write(log, "c");
        node.stop();
        node.disk.flipBit(node.files(".log").get(0), Batches.of("a").sizeBytes() + 16, 0);
        salvage(node);

        assertThat(node.valuesOf(adopt(node))).containsExactly("a", "c");
    }

    @Test
    void anIntactLogAndADryRunLeaveTheDiskAlone() throws IOException {
        long operations = writeAndStop(node).disk.operations();
        assertThat(salvage(node).isDamaged()).isFalse();
        node.disk.flipBit(node.files(".log").get(0), 100, 0);
        try (Salvage salvage = new Salvage(node.disk, TestNode.DATA, 1)) {
            assertThat(salvage.examine("orders", 0).lost()).containsExactly(new Salvage.Range(0, 2));
        }

        assertThat(node.disk.operations()).isEqualTo(operations);
    }

    @Test
    void aRunningNodeAnUnknownLogAFullDiskAndASecondSalvageAreRefused() throws IOException {
        node.disk.flipBit(writeAndStop(node).files(".log").get(0), 100, 0);
        node.start();
        assertThatThrownBy(() -> salvage(node)).hasMessageContaining("Stop node 1");
        node.stop();
        try (Salvage salvage = new Salvage(node.disk, TestNode.DATA, 1)) {
            assertThatThrownBy(() -> salvage.examine("orders", 1)).hasMessageContaining("holds no log");
        }
        node.disk.setCapacity(4000);
        assertThatThrownBy(() -> salvage(node)).hasMessageContaining("Make room");
        node.disk.setCapacity(Long.MAX_VALUE);
        salvage(node);
        assertThatThrownBy(() -> salvage(node)).hasMessageContaining("salvaged already");
    }

    @Test
    void aCrashAnywhereKeepsTheOriginalAndLeavesAWholeSalvageOrNone() {
        String folder = TestNode.ORDERS.folderName();
        TestNode.atEveryOperation(
                other -> other.disk.lose(writeAndStop(other).files(".log").get(1)),
                other -> {
                    salvage(other);
                    adopt(other);
                },
                other -> {
                    if (other.tryOpen(TestNode.ORDERS) instanceof LogFault fault) {
                        other.stop();
                        if (fault.kind() == LogFault.Kind.DAMAGED) {
                            salvage(other);
                        }
                        adopt(other);
                    }
                    assertThat(other.valuesOf(other.open())).hasSize(16);
                    assertThat(other.disk.filesUnder(TestNode.DATA.resolve(folder + ".original-1")))
                            .hasSize(6);
                });
    }

    @Test
    void damageThatAReadFoundOutlastsARestartUntilTheFileIsPutRight() {
        Path segment = writeAndStop(node).files(".log").get(1);
        node.disk.flipBit(segment, 100, 0);
        node.start().open().read(8, 24, 1000, slice -> {});
        node.settle();
        node.cutPowerAndRestart();
        assertThat(node.failToOpen().description()).contains(segment.toString(), "offset 8");

        node.disk.flipBit(segment, 100, 0);
        assertThat(node.valuesOf(node.open())).hasSize(2 * BATCHES);
        assertThat(node.files("suspect")).isEmpty();
    }

    private static void assertKeepsAllBut(TestNode node, PartitionLog log, Salvage.Outcome outcome) {
        List<String> expected = LongStream.range(0, 2 * BATCHES)
                .filter(offset -> outcome.lost().stream()
                        .noneMatch(range -> range.offset() <= offset && offset < range.endOffset()))
                .mapToObj(SalvageTest::valueAt)
                .toList();
        assertThat(node.valuesOf(log)).isEqualTo(expected).hasSize((int) outcome.recordCount());
        assertThat(node.batchesOf(log))
                .filteredOn(batch -> !batch.isLoss())
                .allMatch(batch -> Batches.valuesOf(List.of(batch)).get(0).equals(valueAt(batch.baseOffset())));
        assertThat(log.endOffset()).isEqualTo(2 * BATCHES);
    }

    /** Three segments of four batches of two records. The epoch changes in the middle. */
    private static TestNode writeAndStop(TestNode node) {
        node.topicSettings = TestNode.topic("segment.bytes", 1024);
        PartitionLog log = node.start().open();
        for (int i = 0; i < BATCHES; i++) {
            node.append(log, i / 6, batch(i));
        }
        node.stop();
        return node;
    }

    private static RecordBatch batch(int number) {
        return new BatchBuilder(0)
                .add(number, null, valueAt(2L * number).getBytes(UTF_8), List.of())
                .add(number, null, valueAt(2L * number + 1).getBytes(UTF_8), List.of())
                .build(Compression.NONE, 9, (short) 0, 2 * number);
    }

    private static String valueAt(long offset) {
        return "%080d".formatted(offset);
    }

    private static Salvage.Outcome salvage(TestNode node) {
        try (Salvage salvage = new Salvage(node.disk, TestNode.DATA, 1)) {
            return salvage.rebuild("orders", 0, node.loop.wallClockMillis());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts the node, and does what its replica does with a salvaged log. */
    private static PartitionLog adopt(TestNode node) {
        assertThat(node.start().failToOpen().kind()).isEqualTo(LogFault.Kind.SALVAGED);
        node.setAside();
        return node.open();
    }
}
