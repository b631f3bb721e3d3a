package io.keelson.state;

import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Storage on the heap. */
final class MemoryStorage implements Storage {
    private final NavigableMap<byte[], byte[]> values = new TreeMap<>(Entry.KEY_ORDER);
    private final Map<Integer, Checkpoint> checkpoints = new HashMap<>();

    @Override
    public byte @Nullable [] get(byte[] key) {
        return values.get(key);
    }

    @Override
    public void visit(KeyRange range, Predicate<Entry> visitor) {
        for (Map.Entry<byte[], byte[]> next : values.tailMap(range.from()).entrySet()) {
            if (!range.endsAfter(next.getKey()) || !visitor.test(new Entry(next.getKey(), next.getValue()))) {
                return;
            }
        }
    }

    @Override
    public Map<Integer, Checkpoint> checkpoints() {
        return Collections.unmodifiableMap(checkpoints);
    }

    @Override
    public void write(Collection<Entry> changes, Map<Integer, Checkpoint> reached, boolean isBulk) {
        changes.forEach(change -> values.compute(change.key(), (key, former) -> change.value()));
        checkpoints.putAll(reached);
    }

    @Override
    public void close() {
        values.clear();
    }
}
