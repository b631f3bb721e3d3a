package io.keelson.cli;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.ConsumerRecords;
import io.keelson.client.Deserializers;
import io.keelson.client.IsolationLevel;
import io.keelson.client.OffsetReset;
import io.keelson.client.PartitionDescription;
import java.time.Duration;
import java.util.List;

/**
 * Reads a dead-letter topic from where redrives have got to, which a group of its own remembers, up to its present end.
 * So a record that fails again during a redrive waits for the next.
 */
final class WaitingLetters implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(200);

    private final Consumer<byte[], byte[]> consumer;
    private final BoundedRange range;
    private final long limit;
    private long taken;

    WaitingLetters(String topic, long limit, Connection connection, Terminal terminal) {
        this.limit = limit;
        consumer = connection
                .prepare(
                        Consumer.builder(connection.bootstrap(), Deserializers.bytes(), Deserializers.bytes()),
                        terminal)
                .groupId(groupOf(topic))
                .enableAutoCommit(false)
                .isolationLevel(IsolationLevel.READ_COMMITTED)
                .autoOffsetReset(OffsetReset.EARLIEST)
                .build();
        try {
            List<PartitionDescription> partitions = consumer.partitionsFor(topic);
            consumer.assign(partitions.stream()
                    .map(PartitionDescription::topicPartition)
                    .toList());
            range = BoundedRange.toPresentEnd(consumer, partitions, terminal);
        } catch (RuntimeException failure) {
            consumer.close();
            throw failure;
        }
    }

    /** It is also the transactional id of a redrive, so that a second one fences the first. */
    static String groupOf(String topic) {
        return "dlq/" + topic;
    }

    boolean hasMore() {
        range.requireWhole();
        return taken < limit && !range.isExhausted();
    }

    /** The next few, which may be none. */
    List<ConsumerRecord<byte[], byte[]>> take() {
        ConsumerRecords<byte[], byte[]> polled = consumer.poll(POLL);
        List<ConsumerRecord<byte[], byte[]>> records =
                polled.stream().filter(range::admit).limit(limit - taken).toList();
        range.afterPoll(polled.isEmpty());
        taken += records.size();
        return records;
    }

    long taken() {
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
