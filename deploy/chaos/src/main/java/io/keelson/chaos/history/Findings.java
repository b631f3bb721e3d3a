package io.keelson.chaos.history;

import io.keelson.chaos.history.Anomaly.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Anomalies. One bug can cause millions, so all are counted and only the first few of each kind are kept. */
public final class Findings {
    static final int MAX_EXAMPLES_PER_KIND = 10;

    private final SortedMap<Kind, Long> counts = new TreeMap<>();
    private final List<Anomaly> examples = new ArrayList<>();

    private long removedTombstones;

    Findings() {}

    /**
     * How many tombstones the check found to be gone from every replica. It is no anomaly, but shows what was tested.
     */
    public long removedTombstones() {
        return removedTombstones;
    }

    void countRemovedTombstones(long count) {
        removedTombstones += count;
    }

    public boolean isClean() {
        return counts.isEmpty();
    }

    /** How many there are of each kind that occurred. */
    public SortedMap<Kind, Long> counts() {
        return Collections.unmodifiableSortedMap(counts);
    }

    /** The first of each kind, sorted by kind. */
    public List<Anomaly> examples() {
        return examples.stream().sorted(Comparator.comparing(Anomaly::kind)).toList();
    }

    void add(Kind kind, Supplier<String> description) {
        if (counts.merge(kind, 1L, Long::sum) <= MAX_EXAMPLES_PER_KIND) {
            examples.add(new Anomaly(kind, description.get()));
        }
    }

    Findings copy() {
        Findings copy = new Findings();
        copy.counts.putAll(counts);
        copy.examples.addAll(examples);
        return copy;
    }

    @Override
    public String toString() {
        return isClean()
                ? "no anomalies"
                : examples().stream().map(Anomaly::toString).collect(Collectors.joining("\n", counts + "\n", ""));
    }
}
