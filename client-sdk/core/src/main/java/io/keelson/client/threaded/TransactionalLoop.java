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
import java.util.ArrayList;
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
 * Reads as a member of a group, and commits what its {@link LoopWork} writes with the offsets. Its rules:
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

    /** Anything else would fail the same records for ever. */
    private static final Set<Reason> PASSING = EnumSet.of(
            Reason.UNREACHABLE,
            Reason.TLS_FAILED,
            Reason.LOGIN_FAILED,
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

    private final Supplier<LoopWork<K, V, L, W>> works;
    private final List<String> topics;
    private final Supplier<Producer<L, W>> producers;
    private final Duration processingLimit;
    private final AtomicBoolean hasRun = new AtomicBoolean();
    private final Map<TopicPartition, Long> committedOffsets = new HashMap<>();
    private volatile boolean isStopped;

    TransactionalLoop(
            Supplier<LoopWork<K, V, L, W>> works,
            List<String> topics,
            Supplier<Producer<L, W>> producers,
            Duration timeout) {
        if (topics.isEmpty()) {
            throw new IllegalArgumentException("A loop needs a topic to read.");
        }
        this.works = works;
        this.topics = topics;
        this.producers = producers;
        // Or a poll that takes longer than the timeout to process would be aborted every time.
        this.processingLimit = timeout.dividedBy(2);
    }

    /** Whether the failure may be gone at the next try. */
    public static boolean passes(KeelsonException failure) {
        return PASSING.contains(failure.reason());
    }

    @Override
    public void run() {
        if (hasRun.getAndSet(true)) {
            throw new IllegalStateException("This loop has been run already. Make another.");
        }
        try (LoopWork<K, V, L, W> work = works.get()) {
            work.consumer().subscribe(topics, work);
            for (boolean isFirst = true; !isStopped; isFirst = false) {
                // Closing it aborts whatever an exception has left open, before the consumer hands its partitions on.
                try (Producer<L, W> producer = producers.get()) {
                    if (init(producer, isFirst)) {
                        carryOut(work, producer);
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
    private void carryOut(LoopWork<K, V, L, W> work, Producer<L, W> producer) {
        Consumer<K, V> consumer = work.consumer();
        int mostRecords = Integer.MAX_VALUE;
        while (!isStopped) {
            List<ConsumerRecord<K, V>> records =
                    consumer.poll(work.beforePoll(POLL)).stream().toList();
            Map<TopicPartition, OffsetAndMetadata> offsets = advancesWithoutRecords(consumer, records);
            if (records.isEmpty() && offsets.isEmpty()) {
                continue;
            }
            if (!begin(producer)) {
                rewind(consumer, records);
                return;
            }
            GroupMetadata group = consumer.groupMetadata();
            List<ConsumerRecord<K, V>> left = process(work, records, mostRecords, producer, offsets);
            boolean isCommitted = commit(work, offsets, group, producer);
            if (isCommitted) {
                offsets.forEach((partition, next) -> committedOffsets.put(partition, next.offset()));
            }
            rewind(consumer, isCommitted ? left : records);
            // A slow record can time out those before it, so the same try could fail for ever.
            mostRecords = isCommitted ? Integer.MAX_VALUE : Math.max(1, (records.size() - left.size()) / 2);
            work.onEnded(isCommitted);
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

    /** Offers at least one record, adds the offsets after those that are done, and returns the others. */
    private List<ConsumerRecord<K, V>> process(
            LoopWork<K, V, L, W> work,
            List<ConsumerRecord<K, V>> records,
            int mostRecords,
            Producer<L, W> producer,
            Map<TopicPartition, OffsetAndMetadata> offsets) {
        Deadline deadline = Deadline.after(processingLimit);
        Output<L, W> output = producer::send;
        List<ConsumerRecord<K, V>> left = new ArrayList<>();
        Set<TopicPartition> held = new HashSet<>();
        int seen = 0;
        while (seen < Math.min(mostRecords, records.size())
                && (seen == 0 || !(isStopped || deadline.hasPassed() || work.isFull()))) {
            ConsumerRecord<K, V> record = records.get(seen++);
            if (!held.contains(record.topicPartition()) && work.process(record, output)) {
                offsets.put(record.topicPartition(), OffsetAndMetadata.of(record.nextPosition()));
            } else {
                held.add(record.topicPartition());
                left.add(record);
            }
        }
        left.addAll(records.subList(seen, records.size()));
        return left;
    }

    /** Returns whether they were committed. */
    private boolean commit(
            LoopWork<K, V, L, W> work,
            Map<TopicPartition, OffsetAndMetadata> offsets,
            GroupMetadata group,
            Producer<L, W> producer) {
        try {
            work.prepare(producer);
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
        if (!passes(failure)) {
            throw failure;
        }
        LOG.warn("The loop will try again. {}", failure.getMessage());
    }
}
