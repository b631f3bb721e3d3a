package io.keelson.client.mock;

import static java.util.Objects.requireNonNull;

import io.keelson.client.ConsumerBuilder;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.Deserializer;
import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.Position;
import io.keelson.client.ReadException;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.fetch.ConsumerOptions;
import io.keelson.client.threaded.Records;
import io.keelson.model.UserText;
import io.keelson.proto.v1.Isolation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A mock consumer's partitions, and its place in each. The cluster's monitor guards it. */
final class MockReading<K, V> {
    private final MockCluster cluster;
    private final @Nullable MockGroup group;
    private final ConsumerOptions options;
    private final Deserializer<K> keys;
    private final Deserializer<V> values;
    private final Set<TopicPartition> assigned = new TreeSet<>();
    private final Set<TopicPartition> paused = new TreeSet<>();

    /** Of those whose start is decided. */
    private final Map<TopicPartition, Position> positions = new TreeMap<>();

    private int polls;

    MockReading(
            MockCluster cluster, @Nullable MockGroup group, ConsumerOptions options, ConsumerBuilder<K, V> builder) {
        this.cluster = cluster;
        this.group = group;
        this.options = options;
        this.keys = builder.keyDeserializer();
        this.values = builder.valueDeserializer();
    }

    boolean readsCommitted() {
        return options.isolation() == Isolation.READ_COMMITTED;
    }

    Set<TopicPartition> assigned() {
        return Collections.unmodifiableSet(new TreeSet<>(assigned));
    }

    Set<TopicPartition> paused() {
        return Collections.unmodifiableSet(new TreeSet<>(paused));
    }

    void add(Collection<TopicPartition> partitions) {
        assigned.addAll(partitions);
    }

    void remove(Set<TopicPartition> partitions) {
        assigned.removeAll(partitions);
        paused.removeAll(partitions);
        positions.keySet().removeAll(partitions);
    }

    void setPaused(Collection<TopicPartition> partitions, boolean isPaused) {
        partitions.forEach(this::requireAssigned);
        partitions.forEach(isPaused ? paused::add : paused::remove);
    }

    void seek(TopicPartition partition, Position position) {
        requireAssigned(partition);
        positions.put(partition, position);
    }

    void seek(Collection<TopicPartition> partitions, ToLongFunction<MockLog> offset) {
        partitions.forEach(this::requireAssigned);
        partitions.forEach(partition -> seek(partition, Position.at(offset.applyAsLong(logOf(partition)))));
    }

    /** Empty while a transaction holds the group's offset. */
    Optional<Position> position(TopicPartition partition) {
        requireAssigned(partition);
        MockLog log = logOf(partition);
        if (!positions.containsKey(partition)) {
            if (group != null && group.isPending(partition)) {
                return Optional.empty();
            }
            positions.put(
                    partition,
                    Optional.ofNullable(group)
                            .flatMap(stored -> stored.offsetOf(partition))
                            .map(OffsetAndMetadata::position)
                            .orElseGet(() -> reset(log, Reason.NO_POSITION, OptionalLong.empty())));
        }
        Position position = requireNonNull(positions.get(partition));
        return Optional.of(
                log.position(position.offset(), position.leaderEpoch().isPresent()));
    }

    OptionalLong lag(TopicPartition partition) {
        requireAssigned(partition);
        Position position = positions.get(partition);
        return position == null
                ? OptionalLong.empty()
                : OptionalLong.of(Math.max(0, logOf(partition).endOffset(readsCommitted()) - position.offset()));
    }

    /** The positions of those of the partitions that have one. */
    Map<TopicPartition, OffsetAndMetadata> progress(Set<TopicPartition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new TreeMap<>();
        partitions.stream()
                .filter(positions::containsKey)
                .forEach(partition -> offsets.put(
                        partition, OffsetAndMetadata.of(position(partition).orElseThrow())));
        return offsets;
    }

    List<ConsumerRecord<K, V>> poll() {
        List<TopicPartition> turns = assigned.stream()
                .filter(partition -> !paused.contains(partition))
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.rotate(turns, polls++);
        List<ConsumerRecord<K, V>> records = new ArrayList<>();
        try {
            turns.forEach(
                    partition -> position(partition).ifPresent(from -> read(logOf(partition), from.offset(), records)));
        } catch (ReadException failure) {
            if (records.isEmpty()) {
                throw failure; // Otherwise the next poll meets it again.
            }
        }
        return records;
    }

    private void read(MockLog log, long given, List<ConsumerRecord<K, V>> into) {
        long from = given;
        if (!log.holds(given)) {
            Position moved = reset(log, Reason.OFFSET_OUT_OF_RANGE, OptionalLong.of(given));
            positions.put(log.partition(), moved);
            from = moved.offset();
        }
        for (Iterator<ConsumerRecord<byte[], byte[]>> next =
                        log.from(from, readsCommitted()).iterator();
                next.hasNext(); ) {
            if (into.size() >= options.maxPollRecords()) {
                return;
            }
            ConsumerRecord<byte[], byte[]> raw = next.next();
            into.add(deserialize(raw));
            positions.put(log.partition(), raw.nextPosition());
        }
        if (log.endOffset(readsCommitted()) > from) {
            positions.put(log.partition(), log.position(log.endOffset(readsCommitted()), true));
        }
    }

    private ConsumerRecord<K, V> deserialize(ConsumerRecord<byte[], byte[]> raw) {
        try {
            return Records.deserialize(raw, keys, values);
        } catch (RuntimeException thrown) {
            throw new ReadException(
                    Reason.SERIALIZATION,
                    "Cannot deserialize the record of %s at offset %d: %s. Seek past it to skip it."
                            .formatted(raw.topicPartition(), raw.offset(), UserText.quote(thrown.toString())),
                    raw.topicPartition(),
                    OptionalLong.of(raw.offset()),
                    thrown);
        }
    }

    private Position reset(MockLog log, Reason otherwise, OptionalLong at) {
        return switch (options.reset()) {
            case EARLIEST -> Position.at(0);
            case LATEST -> Position.at(log.endOffset(readsCommitted()));
            case NONE ->
                throw new ReadException(
                        otherwise,
                        log.partition() + " has no position within its log, and auto.offset.reset is none. Seek first.",
                        log.partition(),
                        at,
                        null);
        };
    }

    private MockLog logOf(TopicPartition partition) {
        try {
            return cluster.logOf(partition);
        } catch (KeelsonException absent) {
            throw new ReadException(absent.reason(), absent.getMessage(), partition, OptionalLong.empty(), null);
        }
    }

    private void requireAssigned(TopicPartition partition) {
        if (!assigned.contains(partition)) {
            throw new IllegalStateException(UserText.quote(partition.toString())
                    + " is not assigned to this consumer. Call assign first, or wait until its group assigns it.");
        }
    }
}
