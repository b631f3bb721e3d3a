package io.keelson.log;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The logs that a data folder held at the start.
 *
 * @param stored those with a folder, a checkpoint entry or a set-aside copy, sorted by partition
 * @param setAside those with a set-aside copy
 * @param halfDeleted those whose deletion a crash cut short
 * @param leftovers those that have a folder, and also the remains of an earlier one that could not be deleted
 */
record Inventory(List<LogName> stored, Set<LogName> setAside, Set<LogName> halfDeleted, Set<LogName> leftovers) {
    static Inventory of(DataFolder folder) {
        Set<LogName> live = endingIn(folder, "");
        Set<LogName> setAside = endingIn(folder, Disposal.FIRST_COPY);
        setAside.addAll(endingIn(folder, Disposal.LATEST_COPY));
        Set<LogName> halfDeleted = endingIn(folder, Disposal.DELETED);
        Set<LogName> leftovers = new LinkedHashSet<>(halfDeleted);
        leftovers.retainAll(live);
        halfDeleted.removeAll(live);

        Set<LogName> stored = new LinkedHashSet<>(folder.checkpointAtStart().keySet());
        stored.removeAll(halfDeleted);
        stored.addAll(live);
        stored.addAll(setAside);
        return new Inventory(
                stored.stream().sorted(Comparator.comparing(LogName::partition)).toList(),
                setAside,
                halfDeleted,
                leftovers);
    }

    private static Set<LogName> endingIn(DataFolder folder, String suffix) {
        Set<LogName> names = new LinkedHashSet<>();
        for (String name : folder.namesAtStart()) {
            if (name.endsWith(suffix)) {
                LogName.parse(name.substring(0, name.length() - suffix.length()))
                        .ifPresent(names::add);
            }
        }
        return names;
    }
}
