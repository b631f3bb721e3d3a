package io.keelson.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.log.disk.MemoryDisk;
import io.keelson.proto.peer.v1.CleanupOrders;
import io.keelson.replication.log.Cleanup;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.LogFault;
import io.keelson.replication.log.ProducerTable;
import io.keelson.replication.log.Sequencing;
import io.keelson.replication.log.TimedOffset;
import io.keelson.settings.TopicSettings;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/**
 * Random histories of a compacted log, with crashes at any disk operation, against a plain list of the writes. Those
 * with odd seeds have interleaved transactions.
 */
class CleanupModelTest {
    private static final int SEEDS = Integer.getInteger("keelson.seeds", 120);

    @Test
    void replayAlwaysEqualsAMapOfTheWritesAndSurvivorsKeepTheirOrderAndOffsets() {
        long removedRecords = 0;
        long removedTombstones = 0;
        long removedAborted = 0;
        long removedMarkers = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            History history = new History(seed);
            run("seed " + seed, () -> history.play(160, true));
            removedRecords += history.removed(entry -> true);
            removedAborted += history.removed(history.written.aborted()::contains);
            removedMarkers += history.removedMarkers();
            removedTombstones += history.removed(entry -> entry.value() == null && history.isLatest(entry));
        }
        assertThat(removedRecords).isGreaterThan(10L * SEEDS);
        assertThat(removedTombstones).isGreaterThan(SEEDS / 2);
        assertThat(removedAborted).isGreaterThan(SEEDS);
        assertThat(removedMarkers).isGreaterThan(SEEDS / 2);
    }

    @Test
    void aKillOrAPowerCutAtAnyStepOfACleanUpIsHarmless() {
        for (int seed = 0; seed < Math.max(1, SEEDS / 40); seed++) {
            History whole = new History(seed);
            whole.play(30, false);
            for (int nth = 1; nth <= whole.node.disk.operations(); nth++) {
                History killed = new History(seed);
                killed.node.disk.killAt(nth);
                run("seed " + seed + ", killed at " + nth, () -> killed.play(30, false));
                History cut = new History(seed);
                cut.node.disk.cutPowerAt(nth, new Random(nth * 7919L));
                run("seed " + seed + ", power cut at " + nth, () -> cut.play(30, false));
            }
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
        private final int keyCount;
        private final boolean trims;
        private final boolean transacts;
        private final Written written = new Written();
        private final CleanupOrders.Builder orders = CleanupOrders.newBuilder();

        private PartitionLog log;
        private List<Keyed.Entry> survivors = List.of();
        private int epoch;
        private int serial;
        private long committed;
        private long durableStart;
        private boolean withFaults;

        History(long seed) {
            random = new Random(new SplittableRandom(seed).nextLong());
            keyCount = random.nextBoolean() ? 6 : 60;
            trims = random.nextInt(3) == 0;
            transacts = seed % 2 == 1;
            node = new TestNode(random.nextLong());
            node.topicSettings = TopicSettings.CATALOG.parse(Map.of(
                    "cleanup.policy",
                    "compact,delete",
                    "delete.retention.ms",
                    "0",
                    "segment.bytes",
                    random.nextInt(4) == 0 ? "100000" : "1024"));
            node.nodeSettings.put("log.cleaner.dedupe.buffer.size", random.nextBoolean() ? "512" : "100000");
            node.nodeSettings.put("log.cleaner.backoff.ms", "10");
            node.nodeSettings.put("log.cleaner.io.max.bytes.per.second", String.valueOf(Long.MAX_VALUE));
            node.cacheBytes = random.nextBoolean() ? 0 : 20_000;
            node.maxOpenFiles = 1 + random.nextInt(4);
        }

        void play(int steps, boolean faulty) {
            recover();
            withFaults = faulty;
            for (int i = 0; i < steps; i++) {
                survive(this::act);
            }
            withFaults = false;
            survive(this::cleanEverything);
            node.disk.heal();
            node.disk.powerCut(random);
            recover();
            cleanEverything();
            verify();
            assertThat(survivors).noneMatch(written.aborted()::contains);
            assertThat(survivors).allMatch(entry -> entry.key() == null || (entry.value() != null && isLatest(entry)));
            assertThat(node.files(".log")).hasSize(log.cleanup().describe().getSegments());
            assertThat(node.files("keys.tmp")).isEmpty();
        }

        long removedMarkers() {
            return written.batches.stream()
                            .filter(batch -> batch.isMarker() && batch.baseOffset() >= log.startOffset())
                            .count()
                    - node.batchesOf(log).stream()
                            .filter(batch -> batch.isMarker() && batch.baseOffset() >= log.startOffset())
                            .count();
        }

        long removed(Predicate<Keyed.Entry> which) {
            return Keyed.entriesOf(written.batches).stream()
                    .filter(entry ->
                            entry.offset() >= log.startOffset() && which.test(entry) && !survivors.contains(entry))
                    .count();
        }

        boolean isLatest(Keyed.Entry entry) {
            return written.unaborted().stream()
                    .noneMatch(other -> other.offset() > entry.offset()
                            && other.key() != null
                            && other.key().equals(entry.key()));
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
            int choice = random.nextInt(withFaults ? 100 : 93);
            if (choice < 35) {
                append();
            } else if (choice < 62) {
                for (int left = random.nextInt(12); left >= 0; left--) {
                    node.step();
                }
            } else if (choice < 72) {
                commit();
            } else if (choice < 82) {
                order();
            } else if (choice < 87) {
                read();
            } else if (choice < 89) {
                node.loop.advance(1000);
            } else if (choice < 91) {
                truncateUncommitted();
            } else if (choice < 93) {
                restart();
            } else {
                armFault();
            }
        }

        private void append() {
            epoch += random.nextInt(10) == 0 ? 1 : 0;
            long transactor = transacts && random.nextInt(4) > 0 ? 10 + random.nextInt(3) : -1;
            if (transactor >= 0 && random.nextInt(3) == 0) {
                end(transactor);
                return;
            }
            String[] records = new String[1 + random.nextInt(random.nextInt(20) == 0 ? 400 : 5)];
            Arrays.setAll(records, i -> switch (random.nextInt(12)) {
                case 0 -> "keyless" + serial++;
                case 1, 2 -> "k" + random.nextInt(keyCount) + "=";
                default -> "k" + random.nextInt(keyCount) + "=" + serial++ + "x".repeat(random.nextInt(200));
            });
            RecordBatch batch = Keyed.builder(random.nextInt(10_000), records)
                    .build(
                            Compression.values()[random.nextInt(Compression.values().length)],
                            transactor < 0 ? random.nextInt(3) : transactor,
                            written.epochOf(transactor),
                            serial);
            if (transactor >= 0) {
                batch.stampTransactional();
            }
            append(batch);
        }

        private void end(long transactor) {
            append(Keyed.marker(log, transactor, written.epochOf(transactor), random.nextBoolean()));
        }

        private void append(RecordBatch batch) {
            written.batches.add(batch);
            node.append(log, epoch, batch);
        }

        private void commit() {
            log.advanceHighWatermark(log.syncedEndOffset());
            committed = Math.max(committed, log.highWatermark());
        }

        private void order() {
            Cleanup cleanup = log.cleanup();
            if (trims && random.nextInt(3) == 0) {
                orders.setStartOffset(
                        Math.max(orders.getStartOffset(), random.nextLong(written.stableOffset(committed) + 1)));
            }
            orders.setCompactionTargetOffset(cleanup.compactionTargetOffset(random.nextBoolean()))
                    .setTombstoneEndOffset(cleanup.expiredTombstoneEndOffset(Long.MAX_VALUE));
            cleanup.obey(orders.build());
        }

        /** Reads beside whatever the cleaner is doing. */
        private void read() {
            if (log.startOffset() < committed) {
                long offset = random.nextLong(log.startOffset(), committed);
                List<Keyed.Entry> all = Keyed.entriesOf(written.batches);
                log.read(
                        offset,
                        committed,
                        3000,
                        slice -> assertThat(all).containsAll(Keyed.entriesOf(slice.batches())));
            }
            if (log.startOffset() < log.stableOffset()) {
                Set<Keyed.Entry> unaborted = new HashSet<>(written.unaborted());
                log.readWithAborts(
                        random.nextLong(log.startOffset(), log.stableOffset()),
                        log.stableOffset(),
                        3000,
                        slice -> assertThat(Keyed.entriesOf(slice.filtered().batches()))
                                .allMatch(unaborted::contains));
            }
        }

        private void truncateUncommitted() {
            AtomicBoolean isDone = new AtomicBoolean();
            log.cleanup().obey(CleanupOrders.getDefaultInstance());
            log.truncate(random.nextLong(committed, log.endOffset() + 1), () -> isDone.set(true));
            node.settle();
            if (isDone.get()) {
                adoptEnd();
            }
        }

        private void restart() {
            if (random.nextBoolean()) {
                node.disk.kill();
            } else {
                node.disk.powerCut(random);
            }
            recover();
        }

        private void armFault() {
            Predicate<Path> inLog = path -> path.startsWith(node.logFolder());
            switch (random.nextInt(5)) {
                case 0 -> node.disk.failNextForce(inLog);
                case 1 -> node.disk.failNextWrite(inLog);
                case 2 -> node.disk.killAt(1 + random.nextInt(60));
                default -> node.disk.cutPowerAt(1 + random.nextInt(60), random);
            }
        }

        private void cleanEverything() {
            log.producers().transactions().stream().toList().forEach(open -> end(open.producerId()));
            for (int round = 0; round < 3 && node.heard.faults.isEmpty(); round++) {
                node.pass(20);
                commit();
                log.cleanup()
                        .obey(orders.setCompactionTargetOffset(log.cleanup().compactionTargetOffset(true))
                                .setTombstoneEndOffset(log.cleanup().expiredTombstoneEndOffset(Long.MAX_VALUE))
                                .build());
                node.settle();
            }
        }

        private void recover() {
            durableStart = log == null ? 0 : log.startOffset();
            for (boolean isOpen = false; !isOpen; ) {
                try {
                    Object outcome = node.start().tryOpen(TestNode.ORDERS);
                    if (outcome instanceof LogFault fault) {
                        assertThat(fault.kind()).as(fault.description()).isEqualTo(LogFault.Kind.IO_ERROR);
                        node.disk.kill();
                    } else {
                        log = (PartitionLog) outcome;
                        isOpen = true;
                    }
                } catch (MemoryDisk.Stopped stopped) {
                    // Recovery starts over.
                }
            }
            assertThat(log.startOffset()).isBetween(durableStart, orders.getStartOffset());
            adoptEnd();
            verify();
        }

        private void adoptEnd() {
            assertThat(log.endOffset()).isGreaterThanOrEqualTo(committed);
            written.batches.removeIf(batch -> batch.endOffset() > log.endOffset());
            orders.clearCompactionTargetOffset();
            EpochHistory epochs = EpochHistory.EMPTY;
            ProducerTable producers = new ProducerTable(Long.MAX_VALUE);
            for (RecordBatch batch : written.batches) {
                epochs = epochs.after(batch);
                producers.apply(batch, 0);
            }
            assertThat(log.epochs()).isEqualTo(epochs);
            for (RecordBatch batch : written.batches) {
                assertThat(log.producers().admit(batch, Sequencing.CONTINUOUS, 100, 0))
                        .isEqualTo(producers.admit(batch, Sequencing.CONTINUOUS, 100, 0));
            }
        }

        private void verify() {
            Predicate<Keyed.Entry> isKept = entry -> entry.offset() >= log.startOffset();
            List<RecordBatch> batches = node.batchesOf(log);
            survivors = Keyed.entriesOf(batches).stream().filter(isKept).toList();
            Set<Keyed.Entry> present = new HashSet<>(survivors);
            Set<Keyed.Entry> aborted = written.aborted();
            long stableOffset = written.stableOffset(committed);
            List<Keyed.Entry> decided = written.unaborted().stream()
                    .filter(isKept)
                    .filter(entry -> entry.offset() < stableOffset)
                    .toList();

            assertThat(Keyed.tableOf(decided.stream().filter(present::contains).toList()))
                    .isEqualTo(Keyed.tableOf(decided));
            assertThat(survivors)
                    .isEqualTo(Keyed.entriesOf(written.batches).stream()
                            .filter(isKept)
                            .filter(entry -> present.contains(entry)
                                    || entry.offset() >= stableOffset
                                    || (entry.key() == null && !aborted.contains(entry)))
                            .toList());
            // After a restart the high watermark may be behind what the log knows to have been committed.
            assertThat(log.stableOffset()).isBetween(written.stableOffset(log.highWatermark()), stableOffset);
            assertThat(node.committedEntriesOf(log, random.nextBoolean() ? 1 : 5000))
                    .isEqualTo(decided.stream()
                            .filter(entry -> present.contains(entry) && entry.offset() < log.stableOffset())
                            .toList());
            assertThat(batches.stream()
                            .filter(RecordBatch::isMarker)
                            .map(RecordBatch::baseOffset)
                            .toList())
                    .as("the markers of records that are left")
                    .containsAll(batches.stream()
                            .filter(batch -> batch.endOffset() > log.startOffset())
                            .flatMap(batch -> written.markerOf(batch).stream())
                            .map(RecordBatch::baseOffset)
                            .toList());
            assertThat(survivors.stream()
                            .filter(entry -> entry.key() != null
                                    && entry.offset() < log.cleanup().compactedEndOffset())
                            .map(Keyed.Entry::key))
                    .doesNotHaveDuplicates();
            long timestampMillis = random.nextInt(10_400);
            assertThat(node.<Optional<TimedOffset>>await(
                                    found -> log.findByTime(timestampMillis, log.endOffset(), found))
                            .map(TimedOffset::offset))
                    .isEqualTo(survivors.stream()
                            .filter(entry -> entry.timestampMillis() >= timestampMillis)
                            .map(Keyed.Entry::offset)
                            .findFirst());
        }
    }
}
