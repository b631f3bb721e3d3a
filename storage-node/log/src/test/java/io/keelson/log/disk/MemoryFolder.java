package io.keelson.log.disk;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.random.RandomGenerator;

/** A folder of a {@link MemoryDisk}. Until it is synced, each change of a name survives a power cut or not, alone. */
final class MemoryFolder implements MemoryDisk.Node {
    /** Takes away whatever name the node has, and gives it this one, if any. */
    private record Naming(MemoryDisk.Node node, String oldName, String newName) {}

    private final SortedMap<String, MemoryDisk.Node> cached = new TreeMap<>();
    private final SortedMap<String, MemoryDisk.Node> durable = new TreeMap<>();
    private final List<Naming> unsynced = new ArrayList<>();

    /** Null if there is none. */
    MemoryDisk.Node get(String name) {
        return cached.get(name);
    }

    /** Null if there is none, or the name is not synced. */
    MemoryDisk.Node getDurable(String name) {
        return durable.get(name);
    }

    List<String> names() {
        return List.copyOf(cached.keySet());
    }

    void add(String name, MemoryDisk.Node node) {
        change(new Naming(node, null, name));
    }

    void remove(String name) {
        change(new Naming(cached.get(name), name, null));
    }

    void rename(String from, String to) {
        change(new Naming(cached.get(from), from, to));
    }

    void sync() {
        unsynced.forEach(naming -> apply(naming, durable));
        unsynced.clear();
    }

    /** Removes a name at once and for good. */
    void lose(String name) {
        MemoryDisk.Node node = cached.remove(name);
        durable.values().remove(node);
        unsynced.removeIf(naming -> naming.node() == node);
    }

    @Override
    public long sizeBytes() {
        return cached.values().stream().mapToLong(MemoryDisk.Node::sizeBytes).sum();
    }

    @Override
    public void powerCut(RandomGenerator random) {
        for (Naming naming : unsynced) {
            if (random.nextBoolean()) {
                durable.values().remove(naming.node());
                apply(naming, durable);
            }
        }
        unsynced.clear();
        cached.clear();
        cached.putAll(durable);
        cached.values().forEach(node -> node.powerCut(random));
    }

    private void change(Naming naming) {
        apply(naming, cached);
        unsynced.add(naming);
    }

    private static void apply(Naming naming, Map<String, MemoryDisk.Node> names) {
        if (naming.oldName() != null) {
            names.remove(naming.oldName(), naming.node());
        }
        if (naming.newName() != null) {
            names.put(naming.newName(), naming.node());
        }
    }
}
