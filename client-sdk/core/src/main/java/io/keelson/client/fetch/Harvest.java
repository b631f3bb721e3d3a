package io.keelson.client.fetch;

import io.keelson.client.ConsumerRecord;
import java.util.ArrayList;
import java.util.List;

/**
 * The records of one poll. It is limited by their decompressed size as well as their count, since a batch that was
 * small to fetch can be thousands of times larger to hold.
 */
final class Harvest<K, V> {
    private final ConsumerOptions options;
    private final List<ConsumerRecord<K, V>> records = new ArrayList<>();
    private long sizeBytes;

    Harvest(ConsumerOptions options) {
        this.options = options;
    }

    void add(ConsumerRecord<K, V> record, long recordBytes) {
        records.add(record);
        sizeBytes += recordBytes;
    }

    boolean isFull() {
        return records.size() >= options.maxPollRecords() || sizeBytes >= options.totalBytes();
    }

    List<ConsumerRecord<K, V>> records() {
        return records;
    }
}
