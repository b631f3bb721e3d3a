package io.keelson.tools;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.ConsumerRecords;
import io.keelson.client.PartitionDescription;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Reads a dead-letter topic from where redrives have got to, which a group of its own remembers, up to its present end.
 * So a record that fails again during a redrive waits for the next.
 */
public final class WaitingLetters implements AutoCloseable {
    /** Of the groups that remember how far redrives have got. */
    public static final String GROUP_PREFIX = "dlq/";

    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Consumer<byte[], byte[]> consumer;
    private final BoundedRange range;
    private final long limit;
    private long taken;
    private long idleNanos;

    public WaitingLetters(String topic, long limit, Clients clients, Notices notices) {
        this.limit = limit;
        consumer = clients.consumer(Map.of(
                "group.id",
                groupOf(topic),
                "enable.auto.commit",
                "false",
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest"));
        try {
            List<PartitionDescription> partitions = consumer.partitionsFor(topic);
            consumer.assign(partitions.stream()
                    .map(PartitionDescription::topicPartition)
                    .toList());
            range = BoundedRange.toPresentEnd(consumer, partitions, notices);
        } catch (RuntimeException failure) {
            consumer.close();
            throw failure;
        }
    }

    /** It is also the transactional id of a redrive, so that a second one fences the first. */
    public static String groupOf(String topic) {
        return GROUP_PREFIX + topic;
    }

    public boolean hasMore() {
        range.requireWhole();
        return taken < limit && !range.isExhausted();
    }

    /** The next few, which may be none. */
    public List<ConsumerRecord<byte[], byte[]>> take() {
        long startNanos = System.nanoTime();
        ConsumerRecords<byte[], byte[]> polled = consumer.poll(POLL);
        List<ConsumerRecord<byte[], byte[]>> records =
                polled.stream().filter(range::admit).limit(limit - taken).toList();
        range.afterPoll(polled.isEmpty());
        taken += records.size();
        idleNanos = polled.isEmpty() ? idleNanos + System.nanoTime() - startNanos : 0;
        if (!range.isExhausted() && idleNanos > PATIENCE.toNanos()) {
            throw new CommandFailedException(
                    ("No letter has come for %d s, though more are waiting. Check `keelson cluster"
                                    + " health`, and try again.")
                            .formatted(PATIENCE.toSeconds()));
        }
        return records;
    }

    public long taken() {
        return taken;
    }

    Consumer<byte[], byte[]> consumer() {
        return consumer;
    }

    @Override
    public void close() {
        consumer.close();
    }
}
