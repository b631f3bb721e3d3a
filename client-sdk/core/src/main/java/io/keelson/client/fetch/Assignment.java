package io.keelson.client.fetch;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.Meter;
import com.codahale.metrics.MetricRegistry;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.Deserializer;
import io.keelson.client.Position;
import io.keelson.client.TopicPartition;
import io.keelson.model.TopicId;
import io.keelson.model.UserText;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The half of a consumer that holds its partitions and turns batches into records. It never waits. It may live on any
 * thread, one at a time, and reaches the {@link Fetcher} only through the loop's queue.
 *
 * <p>Partitions take turns batch by batch, so that however many there are, one batch at a time is decompressed.
 */
public final class Assignment<K, V> {
    private final Fetcher fetcher;
    private final Deserializer<K> keys;
    private final Deserializer<V> values;
    private final Runnable onArrival;
    private final Meter recordsRead;
    private final Meter bytesRead;
    private final NavigableMap<TopicPartition, PartitionReader<K, V>> readers = new TreeMap<>();

    /** The readers that need a look. Guarded by itself, since the loop adds to it. */
    private final Set<PartitionReader<K, V>> stirred = new LinkedHashSet<>();

    /** The readers that may have records, in the order of their turns. */
    private final Set<PartitionReader<K, V>> turns = new LinkedHashSet<>();

    /** The loop runs {@code onArrival} when a poll or a position may have something new to say. */
    public Assignment(
            Fetcher fetcher,
            Deserializer<K> keys,
            Deserializer<V> values,
            MetricRegistry registry,
            Runnable onArrival) {
        this.fetcher = fetcher;
        this.keys = keys;
        this.values = values;
        this.onArrival = onArrival;
        this.recordsRead = registry.meter("consumer.records");
        this.bytesRead = registry.meter("consumer.bytes");
    }

    public void assign(Collection<TopicPartition> partitions) {
        NavigableSet<TopicPartition> wanted = new TreeSet<>(partitions);
        remove(readers.keySet().stream()
                .filter(partition -> !wanted.contains(partition))
                .toList());
        wanted.stream().filter(partition -> !readers.containsKey(partition)).forEach(this::addReader);
    }

    /** Adds a partition whose start is yet to be decided. Give the id of its topic if a group has granted it. */
    public Opening add(TopicPartition partition, @Nullable TopicId grantedId) {
        PartitionReader<K, V> reader = addReader(partition);
        reader.enter(Opening.Stage.AWAITS_START);
        if (grantedId != null) {
            reader.grant(grantedId);
        }
        return new Opening(partition, reader);
    }

    public void remove(Collection<TopicPartition> partitions) {
        partitions.forEach(
                partition -> requireNonNull(readers.remove(partition)).drop());
    }

    public boolean isEmpty() {
        return readers.isEmpty();
    }

    public Set<TopicPartition> partitions() {
        return Collections.unmodifiableSet(new TreeSet<>(readers.keySet()));
    }

    public Set<TopicPartition> paused() {
        NavigableSet<TopicPartition> paused = new TreeSet<>(readers.keySet());
        paused.removeIf(partition -> !readerOf(partition).isPaused());
        return Collections.unmodifiableSet(paused);
    }

    public void setPaused(Collection<TopicPartition> partitions, boolean paused) {
        for (PartitionReader<K, V> reader : readersOf(partitions)) {
            reader.setPaused(paused);
            stir(reader);
        }
    }

    public void seek(TopicPartition partition, Position position) {
        readerOf(partition).seek(position);
    }

    public void seek(Collection<TopicPartition> partitions, OffsetTarget target) {
        readersOf(partitions).forEach(reader -> reader.seek(target));
    }

    /**
     * The position, or empty while it is being looked for.
     *
     * @throws ReadException if it cannot be found
     */
    public Optional<Position> position(TopicPartition partition) {
        return readerOf(partition).position();
    }

    /** The positions that are known. Each is just after what polls have returned, or where a seek has put it. */
    public Map<TopicPartition, Position> positions() {
        Map<TopicPartition, Position> positions = new TreeMap<>();
        readers.forEach(
                (partition, reader) -> reader.reached().ifPresent(position -> positions.put(partition, position)));
        return positions;
    }

    /** Whether the partition is waiting for its group to settle where it starts. */
    public boolean awaitsGroup(TopicPartition partition) {
        return readerOf(partition).stage() != Opening.Stage.OPEN;
    }

    public OptionalLong lag(TopicPartition partition) {
        return readerOf(partition).lag();
    }

    /**
     * The records that are at hand, as many as one {@link Harvest} holds.
     *
     * @throws ReadException if a partition cannot go on
     */
    public List<ConsumerRecord<K, V>> poll() {
        if (readers.isEmpty()) {
            throw new IllegalStateException("The consumer has no partitions. Call assign or subscribe before poll.");
        }
        synchronized (stirred) {
            turns.addAll(stirred);
            stirred.clear();
        }
        Harvest<K, V> harvest = new Harvest<>(fetcher.options());
        Set<PartitionReader<K, V>> served = new LinkedHashSet<>();
        try {
            takeTurns(harvest, served);
        } finally {
            bytesRead.mark(
                    served.stream().mapToLong(PartitionReader::releaseUsed).sum());
        }
        List<ConsumerRecord<K, V>> records = harvest.records();
        recordsRead.mark(records.size());
        if (records.isEmpty() && fetcher.prefetch().isFull()) {
            // Paused partitions would otherwise keep the memory that the others need.
            readers.values().stream()
                    .filter(reader -> reader.isPaused() && reader.hasMore())
                    .forEach(PartitionReader::shed);
        }
        return records;
    }

    private void takeTurns(Harvest<K, V> harvest, Set<PartitionReader<K, V>> served) {
        while (!turns.isEmpty() && !harvest.isFull()) {
            PartitionReader<K, V> reader = turns.iterator().next();
            if (!reader.mayDeliver()) {
                reader.findPosition();
                turns.remove(reader);
                continue;
            }
            reader.open();
            reader.read(harvest);
            served.add(reader);
            if (reader.hasFailed()) {
                // It keeps its turn, so the next poll throws if this one has records to hand over.
                if (harvest.records().isEmpty()) {
                    reader.throwIfFailed();
                }
                return;
            }
            if (!reader.isInMidBatch()) {
                turns.remove(reader);
                if (reader.hasMore()) {
                    turns.add(reader);
                }
            }
        }
    }

    private PartitionReader<K, V> addReader(TopicPartition partition) {
        PartitionReader<K, V> reader = new PartitionReader<>(partition, fetcher, keys, values, this::stir);
        readers.put(partition, reader);
        stir(reader);
        return reader;
    }

    private void stir(PartitionReader<K, V> reader) {
        synchronized (stirred) {
            stirred.add(reader);
        }
        onArrival.run();
    }

    private List<PartitionReader<K, V>> readersOf(Collection<TopicPartition> partitions) {
        return new TreeSet<>(partitions).stream().map(this::readerOf).toList();
    }

    private PartitionReader<K, V> readerOf(TopicPartition partition) {
        PartitionReader<K, V> reader = readers.get(partition);
        if (reader == null) {
            throw new IllegalStateException(UserText.quote(partition.toString())
                    + " is not assigned to this consumer. Call assign first, or wait until its group assigns it.");
        }
        return reader;
    }
}
