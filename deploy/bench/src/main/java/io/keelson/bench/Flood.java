package io.keelson.bench;

import java.time.Duration;
import java.util.OptionalInt;

/**
 * Writing as fast as one producer can.
 *
 * @param speed from the first send to the last acknowledgement
 */
public record Flood(Speed speed, Tally sent) {
    private static final int SENDS_BETWEEN_LOOKS = 64;
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration POLL = Duration.ofMillis(100);

    /** Sends until the time has passed or the bytes are written. */
    public static Flood write(Workload workload, Duration limit, long maxBytes) {
        Tally sent = new Tally();
        Outcomes outcomes = new Outcomes();
        try (Clients.Writer writer = workload.writer()) {
            long startNanos = System.nanoTime();
            do {
                for (int sends = 0; sends < SENDS_BETWEEN_LOOKS && sent.bytes() < maxBytes; sends++) {
                    writer.send(OptionalInt.empty(), null, workload.payloads().next(sent), outcomes);
                }
                outcomes.requireSuccess();
            } while (sent.bytes() < maxBytes && System.nanoTime() - startNanos < limit.toNanos());
            writer.flush();
            Speed speed = new Speed(sent.records(), sent.bytes(), Duration.ofNanos(System.nanoTime() - startNanos));
            outcomes.requireSuccess();
            return new Flood(speed, sent);
        }
    }

    /**
     * Reads it all from the start, as fast as one consumer can.
     *
     * @throws BenchException if that is not what was written
     */
    public Speed replay(Clients clients, String topic) {
        Tally read = new Tally();
        try (Clients.Reader reader = clients.reader(topic)) {
            long startNanos = System.nanoTime();
            long heardNanos = startNanos;
            while (read.records() < sent.records() && System.nanoTime() - heardNanos < PATIENCE.toNanos()) {
                BenchException.requireNotInterrupted();
                long before = read.records();
                reader.poll(POLL, (key, value) -> read.add(value.length, Tally.checksumOf(value)));
                heardNanos = read.records() > before ? System.nanoTime() : heardNanos;
            }
            read.requireSameAs(sent);
            return new Speed(read.records(), read.bytes(), Duration.ofNanos(heardNanos - startNanos));
        }
    }
}
