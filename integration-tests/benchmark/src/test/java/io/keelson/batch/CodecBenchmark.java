package io.keelson.batch;

import io.keelson.model.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** One batch of 16 records of 1,000 bytes, half of each random. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
public class CodecBenchmark {
    @Param
    public Compression codec;

    private final List<byte[]> values = new ArrayList<>();
    private RecordBatch batch;

    @Setup
    public void prepare() {
        Random random = new Random(1);
        for (int record = 0; record < 16; record++) {
            byte[] half = new byte[500];
            random.nextBytes(half);
            values.add(Arrays.copyOf(half, 1000));
        }
        batch = build();
    }

    @Benchmark
    public RecordBatch build() {
        BatchBuilder builder = new BatchBuilder(16_384);
        values.forEach(value -> builder.add(0, null, value, List.of()));
        return builder.build(codec);
    }

    @Benchmark
    public RecordBatch validate() {
        return BatchValidator.validate(batch.bytes(), Limits.MAX_BATCH_BYTES, false);
    }

    @Benchmark
    public void read(Blackhole sink) {
        for (RecordCursor record = batch.records(); record.advance(); ) {
            sink.consume(record.value());
        }
    }
}
