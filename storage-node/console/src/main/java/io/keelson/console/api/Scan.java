package io.keelson.console.api;

import static java.util.Objects.requireNonNull;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.OffsetAndTimestamp;
import io.keelson.client.TopicPartition;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** One look through some partitions, from given offsets to where they end now. It stops early rather than take long. */
final class Scan {
    private static final long BUDGET_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final Duration POLL = Duration.ofMillis(50);

    private final Consumer<byte[], byte[]> consumer;
    private final Map<TopicPartition, Long> starts;
    private final Map<TopicPartition, Long> ends = new TreeMap<>();
    private final Map<TopicPartition, Long> next = new TreeMap<>();
    private long scanned;

    Scan(Consumer<byte[], byte[]> consumer, List<TopicPartition> partitions) {
        this.consumer = consumer;
        this.starts = consumer.beginningOffsets(partitions);
        consumer.endOffsets(partitions).forEach((partition, end) -> ends.put(partition, end.offset()));
        next.putAll(starts);
    }

    /** The rule gets each partition and its end. An offset outside the log stands for the nearer end of it. */
    void startAt(BiFunction<TopicPartition, Long, Long> rule) {
        ends.forEach((partition, end) -> next.put(
                partition, Math.max(requireNonNull(starts.get(partition)), Math.min(end, rule.apply(partition, end)))));
    }

    void startAt(Instant time) {
        Map<TopicPartition, OffsetAndTimestamp> found = consumer.offsetsForTimes(
                ends.keySet().stream().collect(Collectors.toMap(Function.identity(), any -> time)));
        startAt((partition, end) ->
                found.containsKey(partition) ? found.get(partition).offset() : end);
    }

    /** Offers each record to the taker, until that returns false for wanting no more. */
    void run(Predicate<ConsumerRecord<byte[], byte[]>> taker) {
        consumer.assign(unfinished());
        unfinished().forEach(partition -> consumer.seek(partition, requireNonNull(next.get(partition))));
        for (long startNanos = System.nanoTime(); !isAtEnd() && System.nanoTime() - startNanos < BUDGET_NANOS; ) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                if (record.offset() < requireNonNull(ends.get(record.topicPartition()))) {
                    scanned++;
                    next.put(record.topicPartition(), record.offset() + 1);
                    if (!taker.test(record)) {
                        return;
                    }
                }
            }
            // Markers and what compaction has removed take offsets too.
            for (TopicPartition partition : unfinished()) {
                next.put(
                        partition,
                        Math.min(
                                requireNonNull(ends.get(partition)),
                                consumer.position(partition).offset()));
            }
            consumer.pause(consumer.assignment().stream().filter(this::isAtEnd).toList());
        }
    }

    boolean isAtEnd() {
        return unfinished().isEmpty();
    }

    long scanned() {
        return scanned;
    }

    /** Where another scan goes on. */
    Map<TopicPartition, Long> nextOffsets() {
        return next;
    }

    private boolean isAtEnd(TopicPartition partition) {
        return requireNonNull(next.get(partition)) >= requireNonNull(ends.get(partition));
    }

    private List<TopicPartition> unfinished() {
        return ends.keySet().stream().filter(partition -> !isAtEnd(partition)).toList();
    }
}
