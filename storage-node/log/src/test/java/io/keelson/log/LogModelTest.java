package io.keelson.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordCursor;
import io.keelson.log.disk.MemoryDisk;
import io.keelson.replication.log.Admission;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.LogFault;
import io.keelson.replication.log.ProducerTable;
import io.keelson.replication.log.Sequencing;
import io.keelson.replication.log.TimedOffset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Random histories of one log, with stops at every disk operation, against a plain list of batches. */
class LogModelTest {
    private static final int SEEDS = Integer.getInteger("keelson.seeds", 150);
    private static final int SWEPT_SEEDS = Math.max(1, SEEDS / 30);

    @Test
    void aLogMatchesItsModelThroughCrashesAndFailedWrites() {
        for (int seed = 0; seed < SEEDS; seed++) {
            History history = new History(seed);
            run("seed " + seed, () -> history.play(150, true));
        }
    }

    @Test
    void aKillOrAPowerCutAtAnyOperationLosesNothingSyncedAndIsNotDamage() {
        for (int seed = 0; seed < SWEPT_SEEDS; seed++) {
            History whole = new History(seed);
            whole.play(40, false);
            for (int nth = 1; nth <= whole.node.disk.operations(); nth++) {
                History killed = new History(seed);
                killed.node.disk.killAt(nth);
                run("seed " + seed + ", killed at " + nth, () -> killed.play(40, false));
                History cut = new History(seed);
                cut.node.disk.cutPowerAt(nth, new Random(nth * 7919L));
                run("seed " + seed + ", power cut at " + nth, () -> cut.play(40, false));
            }
        }
    }

    @Test
    void aFlippedBitInAnyFileIsNeverServedAndNeverLosesARecordSilently() {
        for (int seed = 0; seed < 4 * SEEDS; seed++) {
            History history = new History(seed);
            run("seed " + seed, () -> {
                history.play(25, false);
                history.flipABitAndReadEverything();
            });
        }
    }

    private static void run(String description, Runnable story) {
        try {
            story.run();
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError(description + ": " + e, e);
        }
    }

    private static final class History {
        private final TestNode node;
        private final Random random;
        private final List<RecordBatch> model = new ArrayList<>();
        private PartitionLog log;
        private int epoch;
        private int serial;
        private int unanswered;
        private int truncations;
        private boolean withFaults;

        /** The log has reported all below this offset as synced, and has not been asked to remove it. */
        private long promised;

        private long highestWatermark;

        History(long seed) {
            random = new Random(new SplittableRandom(seed).nextLong());
            node = new TestNode(random.nextLong());
            node.topicSettings = TestNode.topic("segment.bytes", random.nextBoolean() ? 2048 : 150_000);
            node.cacheBytes = random.nextBoolean() ? 0 : 20_000;
            node.maxOpenFiles = 1 + random.nextInt(4);
            node.nodeSettings.put(
                    "log.redo.bytes", List.of("0", "32768", "300000", "9000000").get(random.nextInt(4)));
        }

        void play(int steps, boolean faulty) {
            recover();
            withFaults = faulty;
            for (int i = 0; i < steps; i++) {
                survive(() -> {
                    act();
                    promised = Math.max(promised, log.syncedEndOffset());
                });
            }
            survive(() -> {
                node.settle();
                promised = log.syncedEndOffset();
                assertThat(unanswered == 0 || !node.heard.faults.isEmpty()).isTrue();
            });
            node.disk.heal();
            node.disk.powerCut(random);
            recover();
        }

        private void survive(Runnable action) {
            try {
                action.run();
                if (!node.heard.faults.isEmpty()) {
                    assertThat(node.heard.faults).extracting(LogFault::kind).containsExactly(LogFault.Kind.IO_ERROR);
                    node.disk.kill();
                    recover();
                }
            } catch (MemoryDisk.Stopped stopped) {
                recover();
            }
        }

        private void act() {
            int choice = random.nextInt(withFaults ? 100 : 90);
            if (choice < 38) {
                append();
            } else if (choice < 58) {
                node.step();
            } else if (choice < 68) {
                read();
            } else if (choice < 73) {
                findByTime();
            } else if (choice < 78) {
                commitSome();
            } else if (choice < 83) {
                node.loop.advance(random.nextInt(4) == 0 ? 61_000 : 1000);
            } else if (choice < 87) {
                truncate();
            } else if (choice < 90) {
                restart();
            } else {
                armFault();
            }
        }

        private void append() {
            epoch = random.nextInt(8) == 0 ? epoch + 1 + random.nextInt(2) : epoch;
            BatchBuilder builder = new BatchBuilder(128);
            for (int left = 1 + random.nextInt(3); left > 0; left--) {
                String value = serial++ + "x".repeat(random.nextInt(random.nextInt(4) == 0 ? 25_000 : 300));
                builder.add(serial * 10L + random.nextInt(200), null, value.getBytes(UTF_8), List.of());
            }
            RecordBatch batch = random.nextBoolean()
                    ? builder.build(Compression.NONE)
                    : builder.build(Compression.NONE, random.nextInt(4), (short) 0, serial);
            model.add(batch);
            node.append(log, epoch, batch);
        }

        private void read() {
            if (model.isEmpty()) {
                return;
            }
            int first = random.nextInt(model.size());
            List<RecordBatch> range = List.copyOf(model.subList(first, random.nextInt(first, model.size()) + 1));
            long offset =
                    range.get(0).baseOffset() + random.nextInt(range.get(0).offsetCount());
            int maxBytes = random.nextInt(random.nextBoolean() ? 1000 : 100_000);
            int truncationsBefore = truncations;
            unanswered++;
            log.read(offset, range.get(range.size() - 1).endOffset(), maxBytes, slice -> {
                unanswered--;
                assertThat(slice.isEmpty()).isEqualTo(truncations > truncationsBefore);
                assertThat(slice.batches().size() <= 1 || slice.sizeBytes() <= maxBytes)
                        .isTrue();
                assertSame(slice.batches(), range.subList(0, slice.batches().size()));
            });
        }

        private void findByTime() {
            long timestampMillis = random.nextInt(serial * 10 + 250);
            long belowOffset = model.isEmpty()
                    ? 0
                    : model.get(random.nextInt(model.size())).endOffset();
            Optional<TimedOffset> expected = firstAt(timestampMillis).filter(found -> found.offset() < belowOffset);
            int truncationsBefore = truncations;
            unanswered++;
            log.findByTime(timestampMillis, belowOffset, found -> {
                unanswered--;
                if (found.isPresent() || truncations == truncationsBefore) {
                    assertThat(found).isEqualTo(expected);
                }
            });
        }

        private Optional<TimedOffset> firstAt(long timestampMillis) {
            for (RecordBatch batch : model) {
                for (RecordCursor record = batch.records(); record.advance(); ) {
                    if (record.timestampMillis() >= timestampMillis) {
                        return Optional.of(new TimedOffset(record.offset(), record.timestampMillis()));
                    }
                }
            }
            return Optional.empty();
        }

        private void commitSome() {
            long offset = boundaryAtOrBelow(random.nextLong(log.syncedEndOffset() + 1));
            log.advanceHighWatermark(offset);
            highestWatermark = Math.max(highestWatermark, offset);
        }

        private void truncate() {
            long offset = Math.max(0, log.endOffset() + 1 - random.nextInt(random.nextInt(4) == 0 ? 60 : 8));
            long boundary = boundaryAtOrBelow(offset);
            truncations += offset < log.endOffset() ? 1 : 0;
            promised = Math.min(promised, boundary);
            AtomicBoolean isDone = new AtomicBoolean();
            log.truncate(offset, () -> isDone.set(true));
            while (!isDone.get() && node.heard.faults.isEmpty()) {
                assertThat(node.step() || isDone.get())
                        .as("a truncation makes progress")
                        .isTrue();
            }
            if (isDone.get()) {
                assertThat(log.syncedEndOffset()).isEqualTo(boundary);
                adoptEnd();
            } else {
                node.disk.kill();
                recover();
            }
        }

        private void restart() {
            switch (random.nextInt(3)) {
                case 0 -> node.disk.kill();
                case 1 -> node.disk.powerCut(random);
                default -> {
                    if (node.stop()) {
                        promised = log.endOffset();
                    }
                }
            }
            recover();
        }

        private void armFault() {
            Predicate<Path> inLog = path -> path.startsWith(node.logFolder()) || path.startsWith(TestNode.REDO);
            switch (random.nextInt(5)) {
                case 0 -> node.disk.failNextForce(inLog);
                case 1 -> node.disk.failNextWrite(inLog);
                case 2 -> node.disk.killAt(1 + random.nextInt(25));
                default -> node.disk.cutPowerAt(1 + random.nextInt(25), random);
            }
        }

        private void recover() {
            unanswered = 0;
            for (log = null; log == null; ) {
                try {
                    if (withFaults && random.nextInt(4) == 0) {
                        armFault();
                    }
                    Object outcome = node.start().tryOpen(TestNode.ORDERS);
                    if (outcome instanceof LogFault fault) {
                        assertThat(fault.kind()).as(fault.description()).isEqualTo(LogFault.Kind.IO_ERROR);
                        node.disk.kill();
                    } else {
                        log = (PartitionLog) outcome;
                    }
                } catch (MemoryDisk.Stopped stopped) {
                    // Recovery starts over.
                }
            }
            assertThat(log.endOffset()).as("the end after recovery").isGreaterThanOrEqualTo(promised);
            assertThat(log.syncedEndOffset()).isEqualTo(log.endOffset());
            adoptEnd();
            assertSame(node.batchesOf(log), model);
        }

        /** Cuts the model to the log's end, and compares what each derives from its batches. */
        private void adoptEnd() {
            assertThat(boundaryAtOrBelow(log.endOffset())).isEqualTo(log.endOffset());
            model.removeIf(batch -> batch.endOffset() > log.endOffset());
            promised = log.endOffset();
            highestWatermark = Math.min(highestWatermark, log.endOffset());
            assertThat(log.highWatermark()).isLessThanOrEqualTo(highestWatermark);
            assertDerivedStateMatches();
            // A follower that has lost an epoch's batches may next be given those of an earlier one.
            epoch = Math.max(0, log.epochs().lastEpoch());
        }

        private void assertDerivedStateMatches() {
            EpochHistory epochs = EpochHistory.EMPTY;
            ProducerTable producers = new ProducerTable(Long.MAX_VALUE);
            for (RecordBatch batch : model) {
                epochs = epochs.after(batch);
                producers.apply(batch, 0);
            }
            assertThat(log.epochs()).isEqualTo(epochs);
            assertThat(log.producers().size()).isEqualTo(producers.size());
            for (RecordBatch batch : model) {
                Admission expected = producers.admit(batch, Sequencing.CONTINUOUS, 100, 0);
                assertThat(log.producers().admit(batch, Sequencing.CONTINUOUS, 100, 0))
                        .isEqualTo(expected);
            }
        }

        void flipABitAndReadEverything() {
            for (int left = random.nextInt(4); left > 0; left--) {
                append();
            }
            node.checkpoint();
            node.disk.kill();
            // The next start would mend the bytes that the redo log still holds.
            if (node.disk.exists(TestNode.REDO)) {
                node.disk.lose(TestNode.REDO);
            }
            List<Path> files = node.disk.filesUnder(node.logFolder());
            if (files.isEmpty()) {
                return;
            }
            Path file = files.get(random.nextInt(files.size()));
            long size = Math.max(1, node.disk.sizeOf(file));
            node.disk.flipBit(
                    file, random.nextLong(random.nextBoolean() ? size : Math.min(size, 24)), random.nextInt(8));

            boolean isNeeded = file.toString().endsWith(".log")
                    || (file.endsWith("epochs")
                            && !model.isEmpty()
                            && !node.offsetsOf(".snapshot")
                                    .contains(model.get(model.size() - 1).endOffset()));

            Object outcome = node.start().tryOpen(TestNode.ORDERS);
            List<RecordBatch> served = new ArrayList<>();
            if (outcome instanceof LogFault fault) {
                node.heard.faults.add(fault);
            } else {
                log = (PartitionLog) outcome;
                assertDerivedStateMatches();
            }
            while (node.heard.faults.isEmpty() && served.size() < model.size()) {
                log.read(
                        model.get(served.size()).baseOffset(),
                        log.endOffset(),
                        5000,
                        got -> served.addAll(got.batches()));
                node.settle();
            }
            assertSame(served, model.subList(0, served.size()));
            assertThat(node.heard.faults)
                    .as("faults after a flip in %s", file)
                    .extracting(LogFault::kind)
                    .isEqualTo(isNeeded ? List.of(LogFault.Kind.DAMAGED) : List.of());
        }

        private long boundaryAtOrBelow(long offset) {
            return model.stream()
                    .mapToLong(RecordBatch::endOffset)
                    .filter(end -> end <= offset)
                    .max()
                    .orElse(0);
        }

        private static void assertSame(List<RecordBatch> actual, List<RecordBatch> expected) {
            assertThat(actual.stream().map(RecordBatch::bytes).toList())
                    .isEqualTo(expected.stream().map(RecordBatch::bytes).toList());
        }
    }
}
