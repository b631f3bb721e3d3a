package io.keelson.bench;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/**
 * Writing at a steady rate, while a consumer follows. Each record is timed from when it was due, so a stall counts for
 * every record that it holds up, and not only for the one that met it.
 *
 * @param acknowledged until the producer hears that it is committed
 * @param delivered until the consumer has it
 */
public record Pace(Latencies acknowledged, Latencies delivered, Tally sent) {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Duration POLL = Duration.ofMillis(100);
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    /** The records of the first stretch only warm the clients up, and are not timed. */
    public static Pace run(Workload workload, int recordsPerSecond, Duration warmUp, Duration measured) {
        Pace pace = new Pace(new Latencies(), new Latencies(), new Tally());
        long untimed = recordsPerSecond * warmUp.toMillis() / 1000;
        long total = untimed + Math.max(1, recordsPerSecond * measured.toMillis() / 1000);

        Tally sent = pace.sent;
        Outcomes outcomes = new Outcomes();
        try (Clients.Writer writer = workload.writer();
                Follower follower = new Follower(workload, total, pace.delivered)) {
            long startNanos = System.nanoTime();
            for (long index = 0; index < total; index++) {
                long dueNanos = startNanos
                        + index / recordsPerSecond * NANOS_PER_SECOND
                        + index % recordsPerSecond * NANOS_PER_SECOND / recordsPerSecond;
                for (long nanos; (nanos = dueNanos - System.nanoTime()) > 0; outcomes.requireSuccess()) {
                    LockSupport.parkNanos(nanos);
                }
                boolean isTimed = index >= untimed;
                // The key carries the time, so that the value can be the user's own.
                byte[] key = isTimed
                        ? ByteBuffer.allocate(Long.BYTES).putLong(dueNanos).array()
                        : null;
                writer.send(OptionalInt.empty(), key, workload.payloads().next(sent), failure -> {
                    outcomes.accept(failure);
                    if (isTimed) {
                        pace.acknowledged.addSince(dueNanos);
                    }
                });
                outcomes.requireSuccess();
            }
            writer.flush();
            outcomes.requireSuccess();
            follower.await().requireSameAs(sent);
        }
        return pace;
    }

    /** Reads on a thread of its own. */
    private static final class Follower implements AutoCloseable {
        private final Tally read = new Tally();
        private final FutureTask<Tally> reading;
        private volatile long deadlineNanos = System.nanoTime() + Long.MAX_VALUE / 2;

        Follower(Workload workload, long total, Latencies delivered) {
            reading = new FutureTask<>(
                    () -> {
                        try (Clients.Reader reader = workload.reader()) {
                            while (read.records() < total && System.nanoTime() - deadlineNanos < 0) {
                                reader.poll(POLL, (key, value) -> {
                                    if (key != null) {
                                        delivered.addSince(ByteBuffer.wrap(key).getLong());
                                    }
                                    read.add(value.length, Tally.checksumOf(value));
                                });
                            }
                        }
                    },
                    read);
            Thread thread = new Thread(reading, "bench-reader");
            thread.setDaemon(true);
            thread.start();
        }

        /** What it has read, once that is everything or its patience is over. */
        Tally await() {
            deadlineNanos = System.nanoTime() + PATIENCE.toNanos();
            try {
                return reading.get();
            } catch (ExecutionException failed) {
                throw new BenchException(
                        "Reading failed. " + requireNonNull(failed.getCause()).getMessage(), failed);
            } catch (InterruptedException interrupted) {
                throw new BenchException("Interrupted, so there are no figures.", interrupted);
            }
        }

        @Override
        public void close() {
            deadlineNanos = System.nanoTime();
        }
    }
}
