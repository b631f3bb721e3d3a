package io.keelson.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorkloadsTest {
    private static final Duration LONG = Duration.ofMinutes(1);

    private final Loopback clients = new Loopback();
    private final Workload workload =
            new Workload(clients, "any", Map.of(), Payloads.of(List.of("a".getBytes(UTF_8), "bcd".getBytes(UTF_8))));

    @Test
    void aFloodStopsAtItsBytesAndIsReadBack() {
        Flood flood = Flood.write(workload, LONG, 400);
        assertThat(List.of(flood.speed(), flood.replay(clients, "any")))
                .allMatch(speed -> speed.records() == 200 && speed.bytes() == 400);
    }

    @Test
    void aReplayNoticesOneWrongByte() {
        Flood flood = Flood.write(workload, LONG, 400);
        clients.log.remove();
        clients.log.add(new Entry(null, "b".getBytes(UTF_8)));
        assertThatThrownBy(() -> flood.replay(clients, "any")).hasMessageContaining("not what was written");
    }

    @Test
    void aFailedWriteGivesNoFigures() {
        clients.failure = new IllegalStateException("The disk is full.");
        assertThatThrownBy(() -> Flood.write(workload, LONG, Long.MAX_VALUE)).hasMessageContaining("The disk is full.");
        assertThatThrownBy(() -> Pace.run(workload, 1000, Duration.ZERO, LONG))
                .hasMessageContaining("The disk is full.");
    }

    @Test
    void aPaceTimesEachRecordAfterTheWarmUpFromWhenItWasDue() {
        Pace pace = Pace.run(workload, 10_000, Duration.ofMillis(2), Duration.ofMillis(5));
        assertThat(List.of(pace.acknowledged().count(), pace.delivered().count()))
                .containsOnly(50L);
        assertThat(IntStream.range(1, 50)
                        .mapToLong(index -> clients.dueNanos.get(index) - clients.dueNanos.get(index - 1)))
                .containsOnly(100_000L);
    }

    @Test
    void randomValuesHaveTheirSizeAndDiffer() {
        Tally sent = new Tally();
        Payloads payloads = Payloads.random(100);
        assertThat(payloads.next(sent)).hasSize(100).isNotEqualTo(payloads.next(sent));
    }

    private record Entry(byte[] key, byte[] value) {}

    /** A topic in memory. */
    private static final class Loopback implements Clients, Clients.Writer, Clients.Reader {
        final BlockingQueue<Entry> log = new LinkedBlockingQueue<>();
        final List<Long> dueNanos = new ArrayList<>();
        Exception failure;

        @Override
        public Writer writer(String topic, Map<String, String> settings) {
            return this;
        }

        @Override
        public Reader reader(String topic) {
            return this;
        }

        @Override
        public void send(OptionalInt partition, byte[] key, byte[] value, Consumer<Exception> done) {
            log.add(new Entry(key, value));
            if (key != null) {
                dueNanos.add(ByteBuffer.wrap(key).getLong());
            }
            done.accept(failure);
        }

        @Override
        public void poll(Duration timeout, BiConsumer<byte[], byte[]> visitor) {
            Optional.ofNullable(log.poll()).ifPresent(entry -> visitor.accept(entry.key, entry.value));
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }
}
