package io.keelson.simulation.random;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How much of each thing a number of runs held. A thing that never happened was not tested. */
final class Tally {
    private final Map<String, Long> counts = new LinkedHashMap<>();

    void add(Fault fault) {
        add(nameOf(fault), 1);
    }

    void add(String what, long count) {
        counts.merge(what, count, Long::sum);
    }

    void expectEveryFault() {
        Stream.of(Fault.values()).forEach(fault -> add(nameOf(fault), 0));
    }

    synchronized void addAll(Tally other) {
        other.counts.forEach(this::add);
    }

    List<String> thingsThatNeverHappened() {
        return counts.keySet().stream().filter(what -> counts.get(what) == 0).toList();
    }

    private static String nameOf(Fault fault) {
        return "fault: " + fault.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    @Override
    public String toString() {
        return counts.keySet().stream()
                .sorted(Comparator.comparing(what -> what.startsWith("fault")))
                .map(what -> String.format(Locale.ROOT, "%,14d  %s", counts.get(what), what))
                .collect(Collectors.joining("\n"));
    }
}
