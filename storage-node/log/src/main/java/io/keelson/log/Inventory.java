package io.keelson.log;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The logs that a data folder held at the start.
 *
 * @param stored those with a folder, a checkpoint entry or a copy, sorted by partition
 * @param setAside those with a set-aside copy
 * @param salvaged those with a salvaged copy that has yet to take their place
 * @param halfDeleted those whose deletion a crash cut short
 * @param leftovers those that have a folder, and also the remains of an earlier one that could not be deleted
 */
record Inventory(
        List<LogName> stored,
        Set<LogName> setAside,
        Set<LogName> salvaged,
        Set<LogName> halfDeleted,
        Set<LogName> leftovers) {
    static Inventory of(DataFolder folder) {
        List<String> names = folder.namesAtStart();
        Set<LogName> salvaged = endingIn(names, Disposal.SALVAGED);
        Set<LogName> live = endingIn(names, "");
        Set<LogName> setAside = endingIn(names, Disposal.FIRST_COPY);
        setAside.addAll(endingIn(names, Disposal.LATEST_COPY));
        Set<LogName> halfDeleted = endingIn(names, Disposal.DELETED);
        Set<LogName> leftovers = new LinkedHashSet<>(halfDeleted);
        leftovers.retainAll(live);
        halfDeleted.removeAll(live);

        Set<LogName> stored = new LinkedHashSet<>(folder.checkpointAtStart().keySet());
        stored.removeAll(halfDeleted);
        stored.addAll(live);
        stored.addAll(setAside);
        stored.addAll(salvaged);
        return new Inventory(
                stored.stream().sorted(Comparator.comparing(LogName::partition)).toList(),
                setAside,
                salvaged,
                halfDeleted,
                leftovers);
    }

    static Set<LogName> endingIn(List<String> folderNames, String suffix) {
        Set<LogName> names = new LinkedHashSet<>();
        for (String name : folderNames) {
            if (name.endsWith(suffix)) {
                LogName.parse(name.substring(0, name.length() - suffix.length()))
                        .ifPresent(names::add);
            }
        }
        return names;
    }
}
