package io.keelson.state;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Shows a copy by its codecs, beneath the changes that it does not have yet. */
abstract class TypedView<K, V> implements KeyValueView<K, V> {
    final Copy copy;
    final String topic;
    final Codec<K> keys;
    final Codec<V> values;

    /** By key. */
    final NavigableMap<byte[], Entry> changes = new TreeMap<>(Entry.KEY_ORDER);

    TypedView(Copy copy, String topic, Codec<K> keys, Codec<V> values) {
        this.copy = copy;
        this.topic = topic;
        this.keys = keys;
        this.values = values;
    }

    /** Throws if the caller may not use it now. */
    abstract void requireUsable();

    @Override
    public final Optional<V> get(K key) {
        requireUsable();
        byte[] bytes = encode(key);
        Entry change = changes.get(bytes);
        return Optional.ofNullable(change != null ? change.value() : copy.get(bytes))
                .map(value -> values.decode(topic, value));
    }

    @Override
    public final Stream<Map.Entry<K, V>> range(@Nullable K from, @Nullable K before) {
        return scan(new KeyRange(from == null ? new byte[0] : encode(from), before == null ? null : encode(before)));
    }

    @Override
    public final Stream<Map.Entry<K, V>> withPrefix(K prefix) {
        return scan(KeyRange.ofPrefix(encode(prefix)));
    }

    final byte[] encode(K key) {
        return keys.encode(topic, requireNonNull(key, "A key cannot be null."));
    }

    private Stream<Map.Entry<K, V>> scan(KeyRange range) {
        requireUsable();
        return StreamSupport.stream(new Scan(range), false);
    }

    /** It keeps only its place, so the changes may change under it. */
    private final class Scan extends Spliterators.AbstractSpliterator<Map.Entry<K, V>> {
        private KeyRange rest;
        private Deque<Entry> page = new ArrayDeque<>();
        private boolean isCopyExhausted;

        Scan(KeyRange range) {
            super(Long.MAX_VALUE, Spliterator.ORDERED | Spliterator.NONNULL);
            this.rest = range;
        }

        @Override
        public boolean tryAdvance(java.util.function.Consumer<? super Map.Entry<K, V>> action) {
            requireUsable();
            for (Entry next = take(); next != null; next = take()) {
                byte[] value = next.value();
                if (value != null) {
                    action.accept(Map.entry(keys.decode(topic, next.key()), values.decode(topic, value)));
                    return true;
                }
            }
            return false;
        }

        private @Nullable Entry take() {
            if (page.isEmpty() && !isCopyExhausted) {
                page = copy.page(rest);
                isCopyExhausted = page.isEmpty();
            }
            Entry next = page.peek();
            Map.Entry<byte[], Entry> change = changes.ceilingEntry(rest.from());
            if (change != null
                    && rest.endsAfter(change.getKey())
                    && (next == null || Entry.KEY_ORDER.compare(change.getKey(), next.key()) <= 0)) {
                next = change.getValue();
            }
            if (next != null) {
                rest = rest.after(next.key());
                if (!page.isEmpty() && Arrays.equals(page.element().key(), next.key())) {
                    page.remove();
                }
            }
            return next;
        }
    }
}
