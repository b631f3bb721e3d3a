package io.keelson.state;

/**
 * The store of one partition. Reads see its own updates at once, and those take effect with the record that caused
 * them, or not at all. Use it, and its scans, only until the processor's function returns.
 */
public interface KeyValueStore<K, V> extends KeyValueView<K, V> {
    void put(K key, V value);

    void delete(K key);
}
