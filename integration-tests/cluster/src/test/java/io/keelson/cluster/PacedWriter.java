package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.DoubleStream;

/** Writes 1,000 records a second whatever happens, and times each from when it was due, so no stall is hidden. */
final class PacedWriter implements AutoCloseable {
    private static final long PERIOD_NANOS = 1_000_000;
    private static final String VALUE = "v".repeat(100);

    private record Sample(long dueNanos, long latencyNanos) {}

    private final Producer<String, String> producer;
    private final Queue<Sample> samples = new ConcurrentLinkedQueue<>();
    private final Queue<Exception> failures = new ConcurrentLinkedQueue<>();
    private final Thread thread;
    private volatile boolean isClosed;

    PacedWriter(Cluster cluster, String topic) {
        producer = cluster.producer().linger(Duration.ZERO).build();
        thread = new Thread(() -> write(topic));
        thread.start();
    }

    /** The latencies, in milliseconds, of the records that fall due while the task runs. */
    double[] during(Runnable task) {
        long startNanos = System.nanoTime();
        task.run();
        long endNanos = System.nanoTime();
        Sandbox.await("a later record").until(() -> samples.stream().anyMatch(sample -> sample.dueNanos > endNanos));
        return samples.stream()
                .filter(sample -> sample.dueNanos >= startNanos && sample.dueNanos <= endNanos)
                .mapToDouble(sample -> sample.latencyNanos / 1e6)
                .toArray();
    }

    static double percentile(double[] values, double share) {
        double[] sorted = DoubleStream.of(values).sorted().toArray();
        return sorted[(int) Math.ceil(share * sorted.length) - 1];
    }

    static void idle(int seconds) {
        Sandbox.await("time to pass").pollDelay(Duration.ofSeconds(seconds)).until(() -> true);
    }

    @Override
    public void close() {
        isClosed = true;
        Sandbox.await("the writer").until(() -> !thread.isAlive());
        producer.close();
        assertThat(failures).isEmpty();
    }

    private void write(String topic) {
        long startNanos = System.nanoTime();
        for (long count = 0; !isClosed; count++) {
            long dueNanos = startNanos + count * PERIOD_NANOS;
            while (System.nanoTime() < dueNanos) {
                LockSupport.parkNanos(dueNanos - System.nanoTime());
            }
            producer.send(ProducerRecord.of(topic, "paced-" + count % 1000, VALUE), (receipt, failure) -> {
                if (failure != null) {
                    failures.add(failure);
                }
                samples.add(new Sample(dueNanos, System.nanoTime() - dueNanos));
            });
        }
    }
}
