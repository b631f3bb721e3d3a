package io.keelson.state;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads keys and values. Keys are ordered by their bytes, unsigned. A scan reads as it goes, holds nothing that must be
 * closed, and is no snapshot: it may show changes that are made ahead of it.
 */
public interface KeyValueView<K, V> {
    Optional<V> get(K key);

    /** The entries from the first key on, and before the second. Null leaves that end open. */
    Stream<Map.Entry<K, V>> range(@Nullable K from, @Nullable K before);

    /** The entries whose keys' bytes begin with those of this key. */
    Stream<Map.Entry<K, V>> withPrefix(K prefix);

    default Stream<Map.Entry<K, V>> all() {
        return range(null, null);
    }
}
