package io.keelson.log;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The processor's share of appending and of compacting 10 MB, on a disk in memory whose own copying counts too. Each
 * key is written twice.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
public class LogBenchmark {
    private static final int BATCHES = 600;
    private static final int RECORDS_PER_BATCH = 150;

    private final List<RecordBatch> batches = new ArrayList<>();
    private LoneLeader empty;
    private LoneLeader dirty;

    @Setup
    public void makeBatches() {
        for (int record = 0; batches.size() < BATCHES; ) {
            BatchBuilder builder = new BatchBuilder(16_384);
            for (int end = record + RECORDS_PER_BATCH; record < end; record++) {
                builder.add(
                        0, ByteBuffer.allocate(Integer.BYTES).putInt(record / 2).array(), new byte[100], List.of());
            }
            batches.add(builder.build(Compression.NONE));
        }
    }

    @Setup(Level.Invocation)
    public void makeLogs() {
        empty = newLog();
        dirty = newLog();
        batches.forEach(dirty::write);
    }

    @Benchmark
    public long append() {
        batches.forEach(empty::write);
        return empty.log.syncedEndOffset();
    }

    @Benchmark
    public long compact() {
        dirty.compact();
        return dirty.cleanup.compactedEndOffset();
    }

    private static LoneLeader newLog() {
        return LoneLeader.start(new TestNode(1), "segment.bytes=4000000", "cleanup.policy=compact");
    }
}
