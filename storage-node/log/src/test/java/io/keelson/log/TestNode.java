package io.keelson.log;

import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.MetricRegistry;
import io.keelson.batch.Batches;
import io.keelson.batch.RecordBatch;
import io.keelson.log.disk.MemoryDisk;
import io.keelson.loop.ManualLoop;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.replication.log.LogFault;
import io.keelson.replication.log.LogSlice;
import io.keelson.replication.log.ReplicaLog;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

/** A node's storage on a {@link MemoryDisk}, whose disk jobs run in a random order, and only when a test says so. */
final class TestNode {
    static final Path DATA = Path.of("/data");
    static final Path REDO = DATA.resolve("redo");
    static final LogName ORDERS = name("orders", 0);

    /** Keeps what a log tells its replica. */
    static final class Heard implements ReplicaLog.Listener {
        final List<LogFault> faults = new ArrayList<>();
        int syncs;

        @Override
        public void onSynced() {
            syncs++;
        }

        @Override
        public void onCleaned() {}

        @Override
        public void onFault(LogFault fault) {
            faults.add(fault);
        }
    }

    final MemoryDisk disk = new MemoryDisk();
    final Random random;
    final List<Runnable> jobs = new ArrayList<>();

    final Map<String, String> nodeSettings = new LinkedHashMap<>(Map.of("disk.reserve.bytes", "0"));
    Settings topicSettings = Settings.NONE;
    int maxOpenFiles = 4;
    long cacheBytes;

    ManualLoop loop;
    MetricRegistry metrics;
    DataFolder folder;
    LogStore store;
    Heard heard;

    TestNode(long seed) {
        random = new Random(seed);
    }

    static LogName name(String topic, int partition) {
        return new LogName(topic, new PartitionId(new TopicId(7, topic.length()), partition));
    }

    static Settings topic(String setting, Object value) {
        return TopicSettings.CATALOG.parse(Map.of(setting, value.toString()));
    }

    /** Starts a process. Nothing of the one before runs again. */
    TestNode start() {
        jobs.clear();
        long elapsedMillis = loop == null ? 0 : loop.nowMillis();
        loop = new ManualLoop();
        loop.freeze(elapsedMillis);
        metrics = new MetricRegistry();
        heard = new Heard();
        folder = DataFolder.open(disk, DATA, 1, random);
        store = new LogStore(
                folder, jobs::add, loop, NodeSettings.CATALOG.parse(nodeSettings), metrics, maxOpenFiles, cacheBytes);
        return this;
    }

    void killAndRestart() {
        disk.kill();
        start();
    }

    void cutPowerAndRestart() {
        disk.powerCut(random);
        start();
    }

    /** Says whether the stop was clean. */
    boolean stop() {
        boolean isClean = this.<Boolean>await(store::close);
        if (isClean) {
            folder.markCleanStop(42);
        }
        folder.close();
        return isClean;
    }

    /** Runs one disk job, if there is one, and what follows from it on the loop. */
    boolean step() {
        loop.settle();
        if (jobs.isEmpty()) {
            return false;
        }
        jobs.remove(random.nextInt(jobs.size())).run();
        loop.settle();
        return true;
    }

    void settle() {
        for (boolean isBusy = true; isBusy; ) {
            isBusy = step();
        }
    }

    void pass(long millis) {
        settle();
        loop.advance(millis);
        settle();
    }

    /** Lets time pass with a disk that answers at once. */
    void run(long millis) {
        for (long left = millis; left > 0; left--) {
            pass(1);
        }
    }

    long count(String metric) {
        return metrics.counter(metric).getCount();
    }

    void checkpoint() {
        pass(1000);
    }

    /** Makes a request, and gives its only answer. */
    <T> T await(Consumer<Consumer<T>> request) {
        List<T> answers = new ArrayList<>();
        request.accept(answers::add);
        assertThat(answers).as("answers from inside the call").isEmpty();
        settle();
        assertThat(answers).as("answers, with faults %s", heard.faults).hasSize(1);
        return answers.get(0);
    }

    /** Gives the log or the fault. */
    Object tryOpen(LogName name) {
        Object outcome = await(answer -> store.open(name, loop, topicSettings, answer::accept, answer::accept));
        if (outcome instanceof PartitionLog log) {
            log.listen(heard);
        }
        return outcome;
    }

    PartitionLog open(LogName name) {
        Object outcome = tryOpen(name);
        assertThat(outcome).isInstanceOf(PartitionLog.class);
        return (PartitionLog) outcome;
    }

    PartitionLog open() {
        return open(ORDERS);
    }

    LogFault failToOpen() {
        return (LogFault) tryOpen(ORDERS);
    }

    void append(PartitionLog log, int epoch, RecordBatch batch) {
        batch.stamp(log.endOffset(), epoch);
        log.append(batch, loop.wallClockMillis());
    }

    /** Appends a batch for each value, and syncs them. */
    void write(PartitionLog log, String... values) {
        for (String value : values) {
            append(log, Math.max(0, log.epochs().lastEpoch()), Batches.of(value));
        }
        settle();
    }

    void truncate(PartitionLog log, long endOffset) {
        await(answer -> log.truncate(endOffset, () -> answer.accept(true)));
    }

    void delete(LogName name) {
        await(answer -> store.delete(name, loop, () -> answer.accept(true)));
    }

    void setAside() {
        Object outcome = await(answer -> store.setAside(ORDERS, loop, () -> answer.accept(true), answer::accept));
        assertThat(outcome).isEqualTo(true);
    }

    LogSlice read(PartitionLog log, long offset, long belowOffset, int maxBytes) {
        return await(answer -> log.read(offset, belowOffset, maxBytes, answer));
    }

    List<RecordBatch> batchesOf(PartitionLog log) {
        List<RecordBatch> batches = new ArrayList<>();
        for (long offset = log.firstOffset(); offset < log.endOffset(); ) {
            LogSlice slice = read(log, offset, log.endOffset(), 1 << 20);
            batches.addAll(slice.batches());
            offset = slice.endOffset();
        }
        return batches;
    }

    /** What a read_committed reader gets, in reads of this size. */
    List<Keyed.Entry> committedEntriesOf(PartitionLog log, int maxBytes) {
        List<RecordBatch> batches = new ArrayList<>();
        for (long offset = log.startOffset(); offset < log.stableOffset(); ) {
            long from = offset;
            LogSlice slice = log.mayHaveAborted(from)
                    ? await(answer -> log.readWithAborts(from, log.stableOffset(), maxBytes, answer))
                    : read(log, from, log.stableOffset(), maxBytes);
            batches.addAll(slice.filtered().batches());
            offset = slice.endOffset();
        }
        return Keyed.entriesOf(batches).stream()
                .filter(entry -> entry.offset() >= log.startOffset())
                .toList();
    }

    List<String> valuesOf(PartitionLog log) {
        return Batches.valuesOf(batchesOf(log));
    }

    Path logFolder() {
        return DATA.resolve(ORDERS.folderName());
    }

    /** The log's files whose names end so, in the order of their offsets. */
    List<Path> files(String suffix) {
        return disk.filesUnder(logFolder()).stream()
                .filter(path -> path.toString().endsWith(suffix))
                .toList();
    }

    List<Long> offsetsOf(String suffix) {
        return files(suffix).stream()
                .map(path -> Long.parseLong(path.getFileName().toString().replace(suffix, "")))
                .toList();
    }

    /** Runs a story once for each disk operation of its action, with a power cut or a kill at that operation. */
    static void atEveryOperation(Consumer<TestNode> setUp, Consumer<TestNode> action, Consumer<TestNode> verify) {
        for (int seed = 0; seed < 8; seed++) {
            boolean wasStopped = true;
            for (int nth = 1; wasStopped; nth++) {
                TestNode node = new TestNode(seed * 1_000_003L + nth * 7919L);
                setUp.accept(node);
                if (seed == 0) {
                    node.disk.killAt(nth);
                } else {
                    node.disk.cutPowerAt(nth, node.random);
                }
                try {
                    action.accept(node);
                    assertThat(nth).as("the action touches the disk").isGreaterThan(1);
                    wasStopped = false;
                    node.disk.powerCut(node.random);
                } catch (MemoryDisk.Stopped expected) {
                    // The story goes on in the next process.
                }
                verify.accept(node.start());
            }
        }
    }
}
