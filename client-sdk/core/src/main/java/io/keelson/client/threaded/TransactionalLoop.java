package io.keelson.client.threaded;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.ExactlyOnceLoop;
import io.keelson.client.GroupMetadata;
import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.Position;
import io.keelson.client.Producer;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.TransactionOutcome;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The {@link ExactlyOnceLoop} that applications get. Its rules:
 *
 * <ol>
 *   <li>A transaction holds the output of some records of one poll, and the offsets that follow them.
 *   <li>Its outcome is known before the next poll. Partitions are handed over only in a poll, so a rebalance finds
 *       nothing unfinished; and the group refuses the offsets of a partition that was lost meanwhile.
 *   <li>The consumer goes back to the first record that was not committed.
 * </ol>
 */
public final class TransactionalLoop<K, V, L, W> implements ExactlyOnceLoop {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionalLoop.class);

    /** How long a stop can go unnoticed while there is no input. */
    private static final Duration POLL = Duration.ofMillis(100);

    /** What may be gone at the next try. Anything else would fail the same records for ever. */
    private static final Set<Reason> PASSING = EnumSet.of(
            Reason.UNREACHABLE,
            Reason.NO_QUORUM,
            Reason.NO_LEADER,
            Reason.NOT_ENOUGH_REPLICAS,
            Reason.UNAVAILABLE,
            Reason.TIMED_OUT,
            Reason.BUFFER_FULL,
            Reason.COORDINATOR_UNAVAILABLE,
            Reason.TRANSACTION_ENDED,
            Reason.UNKNOWN_TRANSACTIONAL_ID,
            Reason.UNKNOWN_MEMBER,
            Reason.PARTITION_NOT_OWNED);

    private final Supplier<Consumer<K, V>> consumers;
    private final List<String> topics;
    private final Supplier<Producer<L, W>> producers;
    private final Processor<K, V, L, W> processor;
    private final Duration processingLimit;
    private final AtomicBoolean hasRun = new AtomicBoolean();
    private final Map<TopicPartition, Long> committedOffsets = new HashMap<>();
    private volatile boolean isStopped;

    public TransactionalLoop(
            Supplier<Consumer<K, V>> consumers,
            List<String> topics,
            Supplier<Producer<L, W>> producers,
            Processor<K, V, L, W> processor,
            Duration timeout) {
        if (topics.isEmpty()) {
            throw new IllegalArgumentException("An exactly-once loop needs a topic to read.");
        }
        this.consumers = consumers;
        this.topics = topics;
        this.producers = producers;
        this.processor = processor;
        // Or a poll that takes longer than the timeout to process would be aborted every time.
        this.processingLimit = timeout.dividedBy(2);
    }

    @Override
    public void run() {
        if (hasRun.getAndSet(true)) {
            throw new IllegalStateException("This loop has been run already. Make another.");
        }
        try (Consumer<K, V> consumer = consumers.get()) {
            consumer.subscribe(topics);
            for (boolean isFirst = true; !isStopped; isFirst = false) {
                // Closing it aborts whatever an exception has left open, before the consumer hands its partitions on.
                try (Producer<L, W> producer = producers.get()) {
                    if (init(producer, isFirst)) {
                        work(consumer, producer);
                    }
                }
            }
        }
    }

    @Override
    public void stop() {
        isStopped = true;
    }

    /** Only the first failure can mean a wrong address, so an outage after that is waited out. */
    private boolean init(Producer<L, W> producer, boolean isFirst) {
        try {
            producer.initTransactions();
            return true;
        } catch (KeelsonException failure) {
            if (isFirst) {
                throw failure;
            }
            endure(failure);
            LockSupport.parkNanos(POLL.toNanos()); // A new producer fails at once while no node answers.
            return false;
        }
    }

    /** Returns when stopped, or when the transactional id has expired for want of input and needs a new producer. */
    private void work(Consumer<K, V> consumer, Producer<L, W> producer) {
        int mostRecords = Integer.MAX_VALUE;
        while (!isStopped) {
            List<ConsumerRecord<K, V>> records = consumer.poll(POLL).stream().toList();
            Map<TopicPartition, OffsetAndMetadata> offsets = advancesWithoutRecords(consumer, records);
            if (records.isEmpty() && offsets.isEmpty()) {
                continue;
            }
            if (!begin(producer)) {
                rewind(consumer, records);
                return;
            }
            GroupMetadata group = consumer.groupMetadata();
            int processed = process(records.subList(0, Math.min(mostRecords, records.size())), producer);
            records.subList(0, processed)
                    .forEach(record ->
                            offsets.put(record.topicPartition(), OffsetAndMetadata.of(record.nextPosition())));
            if (commit(offsets, group, producer)) {
                offsets.forEach((partition, next) -> committedOffsets.put(partition, next.offset()));
                rewind(consumer, records.subList(processed, records.size()));
                mostRecords = Integer.MAX_VALUE;
            } else {
                rewind(consumer, records);
                // A slow record can time out those before it, so the same try could fail for ever.
                mostRecords = Math.max(1, processed / 2);
            }
        }
    }

    /**
     * Markers and aborted records yield nothing. Unless the group passes them too, it seems to lag, or be overtaken.
     */
    private Map<TopicPartition, OffsetAndMetadata> advancesWithoutRecords(
            Consumer<K, V> consumer, List<ConsumerRecord<K, V>> records) {
        Set<TopicPartition> quiet = new HashSet<>(consumer.assignment());
        committedOffsets.keySet().retainAll(quiet);
        records.forEach(record -> quiet.remove(record.topicPartition()));
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (TopicPartition partition : quiet) {
            // With a lag, the position is known, and asking for it does not wait.
            if (consumer.currentLag(partition).isPresent()) {
                Position position = consumer.position(partition);
                if (position.offset() > committedOffsets.getOrDefault(partition, 0L)) {
                    offsets.put(partition, OffsetAndMetadata.of(position));
                }
            }
        }
        return offsets;
    }

    private boolean begin(Producer<L, W> producer) {
        try {
            producer.beginTransaction();
            return true;
        } catch (KeelsonException failure) {
            if (failure.reason() != Reason.UNKNOWN_TRANSACTIONAL_ID) {
                throw failure;
            }
            return false;
        }
    }

    /** Returns how many it got through, which is at least one if there is any. */
    private int process(List<ConsumerRecord<K, V>> records, Producer<L, W> producer) {
        Deadline deadline = Deadline.after(processingLimit);
        Output<L, W> output = producer::send;
        int count = 0;
        while (count < records.size() && (count == 0 || (!isStopped && !deadline.hasPassed()))) {
            processor.process(records.get(count++), output);
        }
        return count;
    }

    /** Returns whether they were committed. */
    private boolean commit(
            Map<TopicPartition, OffsetAndMetadata> offsets, GroupMetadata group, Producer<L, W> producer) {
        try {
            producer.sendOffsetsToTransaction(offsets, group);
            producer.commitTransaction();
            return true;
        } catch (KeelsonException failure) {
            endure(failure);
        }
        while (!isStopped) {
            try {
                return producer.abortTransaction() == TransactionOutcome.COMMITTED;
            } catch (KeelsonException failure) {
                if (failure.reason() == Reason.UNKNOWN_TRANSACTIONAL_ID) {
                    throw failure; // The outcome will never be known here.
                }
                endure(failure);
            }
        }
        return false;
    }

    private void rewind(Consumer<K, V> consumer, List<ConsumerRecord<K, V>> uncommitted) {
        Set<TopicPartition> rewound = new HashSet<>();
        for (ConsumerRecord<K, V> record : uncommitted) {
            if (rewound.add(record.topicPartition())) {
                consumer.seek(
                        record.topicPartition(),
                        new Position(record.offset(), OptionalInt.empty(), Optional.of(record.topicId())));
            }
        }
    }

    private static void endure(KeelsonException failure) {
        if (!PASSING.contains(failure.reason())) {
            throw failure;
        }
        LOG.warn("The exactly-once loop will try again. {}", failure.getMessage());
    }
}
