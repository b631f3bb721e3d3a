package io.keelson.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.codahale.metrics.MetricRegistry;
import io.keelson.batch.Batches;
import io.keelson.batch.RecordBatch;
import io.keelson.log.disk.FileDisk;
import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.model.Limits;
import io.keelson.replication.log.LogFault;
import io.keelson.replication.log.LogSlice;
import io.keelson.settings.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The store as a server runs it: on real files, with a loop for itself, another for its logs, and a pool. */
class RealFilesTest {
    private final ThreadLoop storeLoop = new ThreadLoop();
    private final ThreadLoop dataLoop = new ThreadLoop();
    private final ExecutorService diskThreads = Executors.newFixedThreadPool(4);

    @TempDir
    Path path;

    private DataFolder folder;
    private LogStore store;

    @AfterEach
    void stopThreads() {
        List.of(storeLoop.thread, dataLoop.thread, diskThreads).forEach(ExecutorService::shutdown);
    }

    @Test
    void recordsSurviveRollsATruncationAndARestart() throws Exception {
        LogName name = TestNode.name("t".repeat(Limits.MAX_TOPIC_NAME_CHARS), 9999);
        List<String> values = IntStream.range(0, 60)
                .mapToObj(i -> i + "x".repeat(i % 20 == 0 ? 1_200_000 : i * 500))
                .toList();
        start();
        PartitionLog log = open(name);
        values.forEach(value -> dataLoop.execute(() -> append(log, value)));
        await(done -> log.truncate(45, () -> done.accept(true)));
        dataLoop.execute(() -> append(log, "last"));
        stop();

        start();
        assertThat(store.stored()).containsExactly(name);
        PartitionLog again = open(name);
        List<String> read = new ArrayList<>();
        while (read.size() < 46) {
            LogSlice slice = await(done -> again.read(read.size(), again.endOffset(), 100_000, done));
            read.addAll(Batches.valuesOf(slice.batches()));
        }
        assertThat(read)
                .isEqualTo(Stream.concat(values.stream().limit(45), Stream.of("last"))
                        .toList());

        Object outcome = await(done -> store.setAside(name, dataLoop, () -> done.accept(true), done::accept));
        assertThat(outcome).isEqualTo(true);
        await(done -> store.delete(name, dataLoop, () -> done.accept(true)));
        stop();
        assertThat(new FileDisk().list(path))
                .filteredOn(file -> !file.equals("redo"))
                .containsExactly("checkpoint", "identity", "lock", "metadata");
    }

    @Test
    void aFileThatWasCutIsDamage() throws Exception {
        start();
        PartitionLog log = open(TestNode.ORDERS);
        await(done -> {
            append(log, "a");
            done.accept(true);
        });
        stop();
        Files.write(path.resolve(TestNode.ORDERS.folderName()).resolve("00000000000000000000.log"), new byte[0]);

        start();
        assertThat(((LogFault) tryOpen(TestNode.ORDERS)).kind()).isEqualTo(LogFault.Kind.DAMAGED);
        assertThat(this.<Boolean>await(store::close)).isFalse();
        folder.close();
    }

    @Test
    void aLockedFolderAndAPlainFileAreRefused() {
        try (DataFolder holder = DataFolder.open(new FileDisk(), path, 1, new Random(1))) {
            assertThatThrownBy(this::start).hasMessageContaining("in use");
            assertThatThrownBy(
                            () -> DataFolder.open(new FileDisk(), holder.path().resolve("identity"), 1, new Random(1)))
                    .hasMessageContaining("is a file");
        }
    }

    private void start() {
        folder = DataFolder.open(new FileDisk(), path, 1, new Random(1));
        store = new LogStore(folder, diskThreads, storeLoop, Settings.NONE, new MetricRegistry(), 2, 0);
    }

    private void stop() throws Exception {
        assertThat(this.<Boolean>await(store::close)).isTrue();
        folder.close();
    }

    private Object tryOpen(LogName name) throws Exception {
        Settings settings = TestNode.topic("segment.bytes", 300_000);
        return await(done -> store.open(name, dataLoop, settings, done::accept, done::accept));
    }

    private PartitionLog open(LogName name) throws Exception {
        return (PartitionLog) tryOpen(name);
    }

    private void append(PartitionLog log, String value) {
        RecordBatch batch = Batches.of(value);
        batch.stamp(log.endOffset(), 0);
        log.append(batch, dataLoop.wallClockMillis());
    }

    private <T> T await(Consumer<Consumer<T>> request) throws Exception {
        CompletableFuture<T> answer = new CompletableFuture<>();
        dataLoop.execute(() -> request.accept(answer::complete));
        return answer.get(60, TimeUnit.SECONDS);
    }

    private static final class ThreadLoop implements Loop {
        private final ExecutorService thread = Executors.newSingleThreadExecutor();

        @Override
        public void execute(Runnable task) {
            thread.execute(task);
        }

        /** Time stands still, since these stories need no timer. */
        @Override
        public Alarm schedule(long delayMillis, Runnable task) {
            return () -> {};
        }

        @Override
        public long nowNanos() {
            return 0;
        }

        @Override
        public long wallClockMillis() {
            return Batches.TIMESTAMP_MILLIS;
        }
    }
}
