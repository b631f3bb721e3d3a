package io.keelson.client;

import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one poll returns. The records of each partition are in the order of their offsets. */
public final class ConsumerRecords<K, V> implements Iterable<ConsumerRecord<K, V>> {
    private final List<ConsumerRecord<K, V>> records;

    public ConsumerRecords(List<ConsumerRecord<K, V>> records) {
        this.records = List.copyOf(records);
    }

    public boolean isEmpty() {
        return records.isEmpty();
    }

    public int count() {
        return records.size();
    }

    /** The partitions that have records here. */
    public Set<TopicPartition> partitions() {
        return stream().map(ConsumerRecord::topicPartition).collect(Collectors.toCollection(TreeSet::new));
    }

    /** The records of one partition. */
    public List<ConsumerRecord<K, V>> records(TopicPartition partition) {
        return stream()
                .filter(record -> record.topicPartition().equals(partition))
                .toList();
    }

    public Stream<ConsumerRecord<K, V>> stream() {
        return records.stream();
    }

    @Override
    public Iterator<ConsumerRecord<K, V>> iterator() {
        return records.iterator();
    }
}
