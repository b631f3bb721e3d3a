package io.keelson.client.mock;

import static java.util.Objects.requireNonNull;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerBuilder;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.Deserializer;
import io.keelson.client.KeelsonException;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.PartitionDescription;
import io.keelson.client.Producer;
import io.keelson.client.ProducerBuilder;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.threaded.Deadline;
import io.keelson.client.threaded.Records;
import io.keelson.model.Limits;
import io.keelson.model.TopicId;
import io.keelson.model.TopicName;
import io.keelson.model.UserText;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Topics, groups and transactions in memory, with clients that use no thread and no socket. A send has ended when it
 * returns. Build the clients from the same builders as the real ones, with {@link #BOOTSTRAP} or any other address.
 * Thread-safe.
 *
 * <p>Nothing here times out, is compacted or expires, and no topic is created by itself. Its monitor guards all the
 * state of the cluster and of its clients, and is never held while a listener or a callback runs.
 */
public final class MockCluster {
    /** An address for builders that have no other. Nothing connects to it. */
    public static final String BOOTSTRAP = "mock.invalid:7400";

    /** How a send can fail. */
    public enum SendFault {
        /** It ends with {@link NotWrittenException}. */
        NOT_WRITTEN,
        /** It ends with {@link OutcomeUnknownException}, and the record is in the log. */
        UNKNOWN_AND_WRITTEN,
        /** It ends with {@link OutcomeUnknownException}, and the record is not. */
        UNKNOWN_AND_LOST
    }

    private final Map<String, List<MockLog>> topics = new TreeMap<>();
    private final Map<String, MockGroup> groups = new HashMap<>();
    private final Map<String, MockProducer<?, ?>> transactors = new HashMap<>();
    private final Queue<SendFault> faults = new ArrayDeque<>();

    /** Adds a topic, or throws {@link NotWrittenException} if it exists or cannot. */
    public synchronized MockCluster createTopic(String name, int partitions) {
        TopicName.problemWith(name).ifPresent(problem -> {
            throw new NotWrittenException(Reason.INVALID_TOPIC_NAME, problem.message());
        });
        if (topics.containsKey(name)) {
            throw new NotWrittenException(
                    Reason.TOPIC_EXISTS, "Topic " + name + " exists already. Choose another name.");
        }
        if (partitions < 1 || partitions > Limits.MAX_PARTITIONS_PER_TOPIC) {
            throw new NotWrittenException(
                    Reason.INVALID_REQUEST,
                    "A topic cannot have %d partitions. Give 1 to %d."
                            .formatted(partitions, Limits.MAX_PARTITIONS_PER_TOPIC));
        }
        String id = new TopicId(1, topics.size()).toString();
        topics.put(
                name,
                IntStream.range(0, partitions)
                        .mapToObj(index -> new MockLog(new TopicPartition(name, index), id))
                        .toList());
        notifyAll();
        return this;
    }

    /** A producer with the builder's serializers and settings, which are checked as a real one's are. */
    public <K, V> Producer<K, V> producer(ProducerBuilder<K, V> builder) {
        return new MockProducer<>(this, builder);
    }

    /** A consumer with the builder's deserializers and settings, which are checked as a real one's are. */
    public <K, V> Consumer<K, V> consumer(ConsumerBuilder<K, V> builder) {
        return new MockConsumer<>(this, builder);
    }

    /** The records that a {@code read_committed} consumer would get, partition after partition. */
    public synchronized <K, V> List<ConsumerRecord<K, V>> records(
            String topic, Deserializer<K> keys, Deserializer<V> values) {
        return logsOf(topic).stream()
                .flatMap(log -> log.from(0, true))
                .map(record -> Records.deserialize(record, keys, values))
                .toList();
    }

    /** Makes the next send of any producer fail so. Call it again for the one after. */
    public synchronized MockCluster failNextSend(SendFault fault) {
        faults.add(requireNonNull(fault));
        return this;
    }

    /** Removes the group's members, as if their sessions had ended. Their commits fail until they have polled again. */
    public synchronized void removeMembers(String groupId) {
        group(groupId).removeAll();
        notifyAll();
    }

    Set<String> topicNames() {
        return topics.keySet();
    }

    List<MockLog> logsOf(String topic) {
        List<MockLog> logs = topics.get(topic);
        if (logs == null) {
            throw new KeelsonException(
                    Reason.UNKNOWN_TOPIC,
                    "There is no topic %s. Create it with createTopic.".formatted(UserText.quote(topic)));
        }
        return logs;
    }

    MockLog logOf(TopicPartition partition) {
        List<MockLog> logs = logsOf(partition.topic());
        if (partition.partition() >= logs.size()) {
            throw new KeelsonException(
                    Reason.UNKNOWN_PARTITION,
                    "There is no partition %s. Give a number below %d.".formatted(partition, logs.size()));
        }
        return logs.get(partition.partition());
    }

    synchronized List<PartitionDescription> describe(String topic) {
        return logsOf(topic).stream()
                .map(log -> new PartitionDescription(
                        log.partition(),
                        OptionalInt.of(1),
                        0,
                        List.of(1),
                        List.of(1),
                        List.of(),
                        1,
                        Optional.empty(),
                        Optional.empty(),
                        false))
                .toList();
    }

    MockGroup group(String id) {
        return groups.computeIfAbsent(id, absent -> new MockGroup(id, this));
    }

    /** Returns the producer that had the id. */
    Optional<MockProducer<?, ?>> takeOver(String transactionalId, MockProducer<?, ?> producer) {
        return Optional.ofNullable(transactors.put(transactionalId, producer));
    }

    Optional<SendFault> takeFault() {
        return Optional.ofNullable(faults.poll());
    }

    /** Waits for any change, with the monitor held. */
    void awaitChange(Deadline deadline) {
        try {
            TimeUnit.NANOSECONDS.timedWait(this, deadline.leftNanos());
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new KeelsonException(Reason.INTERRUPTED, "The thread was interrupted while it waited.");
        }
    }
}
