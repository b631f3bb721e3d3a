package io.keelson.coordinator.group;

import static java.util.Objects.requireNonNull;

import io.keelson.proto.v1.KeptState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Plans for members that keep state for each partition number, which is slow to build. A number with no owner goes to
 * the warmest copy, however uneven that is. One that should move to even the load stays where it is until its next
 * owner has caught up, as a standby. The same copies and owners always give the same plan.
 */
final class StatefulPlanner {
    private static final long NO_COPY = Long.MAX_VALUE;

    /** Both are by member. */
    record Plan(Map<String, List<Integer>> owned, Map<String, List<Integer>> standby) {}

    private final SortedMap<String, KeptState> members;
    private final int count;

    private StatefulPlanner(SortedMap<String, KeptState> members, int count) {
        this.members = members;
        this.count = count;
    }

    /**
     * @param count how many partition numbers there are
     * @param present who has each now
     */
    static Plan plan(SortedMap<String, KeptState> members, int count, Map<Integer, String> present) {
        StatefulPlanner planner = new StatefulPlanner(members, count);
        List<String> owners = planner.adoptOrphans(present);
        List<String> heirs = planner.level(owners);
        for (int number = 0; number < count; number++) {
            String owner = owners.get(number);
            // An owner that has yet to report is taken to be at work.
            long ownersLag = planner.stateOf(owner).getLagsOrDefault(number, present.containsKey(number) ? 0 : NO_COPY);
            if (planner.lagOf(heirs.get(number), number) <= ownersLag) {
                owners.set(number, heirs.get(number));
            }
        }
        Map<String, List<Integer>> owned = planner.nothingForEach();
        IntStream.range(0, count)
                .forEach(number -> requireNonNull(owned.get(owners.get(number))).add(number));
        return new Plan(owned, planner.standbys(owners, heirs));
    }

    private List<String> adoptOrphans(Map<Integer, String> present) {
        SortedMap<Integer, String> owners = new TreeMap<>(present);
        Map<String, Integer> loads = loadsOf(owners.values());
        IntStream.range(0, count)
                .boxed()
                .filter(number -> !present.containsKey(number))
                // Those that nobody has a copy of come last, and fill the gaps.
                .sorted(Comparator.comparing(
                        number -> members.keySet().stream().allMatch(id -> lagOf(id, number) == NO_COPY)))
                .forEachOrdered(number -> {
                    String warmest =
                            Collections.min(members.keySet(), warmthFor(number).thenComparing(byLoad(loads)));
                    owners.put(number, warmest);
                    loads.merge(warmest, 1, Integer::sum);
                });
        return new ArrayList<>(owners.values());
    }

    /** Who would own each number if the loads were even. The lightest takes what it has the warmest copy of. */
    private List<String> level(List<String> owners) {
        List<String> heirs = new ArrayList<>(owners);
        Map<String, Integer> loads = loadsOf(owners);
        while (true) {
            String lightest = Collections.min(members.keySet(), byLoad(loads));
            int highest = loads.values().stream().reduce(0, Math::max);
            if (highest - loads.getOrDefault(lightest, 0) < 2) {
                return heirs;
            }
            int number = IntStream.range(0, count)
                    .filter(candidate -> loads.getOrDefault(heirs.get(candidate), 0) == highest)
                    .boxed()
                    .min(Comparator.comparingLong(candidate -> lagOf(lightest, candidate)))
                    .orElseThrow();
            loads.merge(heirs.set(number, lightest), -1, Integer::sum);
            loads.merge(lightest, 1, Integer::sum);
        }
    }

    /** Copies stay where they are, up to an even share. An heir's copy is one more, so that none is lost to a move. */
    private Map<String, List<Integer>> standbys(List<String> owners, List<String> heirs) {
        int asked =
                members.values().stream().mapToInt(KeptState::getStandbys).max().orElse(0);
        int wanted = Math.min(asked, members.size() - 1);
        int share = (count * wanted + members.size() - 1) / members.size();
        Map<String, List<Integer>> standby = nothingForEach();
        Map<String, Integer> loads = loadsOf(List.of());
        for (int index = 0; index < count; index++) {
            int number = index;
            Comparator<String> preference = Comparator.<String, Boolean>comparing(
                            id -> loads.getOrDefault(id, 0) >= share)
                    .thenComparing(warmthFor(number))
                    .thenComparing(byLoad(loads));
            Set<String> chosen = members.keySet().stream()
                    .filter(id -> !id.equals(owners.get(number)))
                    .sorted(preference)
                    .limit(wanted)
                    .collect(Collectors.toCollection(TreeSet::new));
            chosen.forEach(id -> loads.merge(id, 1, Integer::sum));
            chosen.add(heirs.get(number));
            chosen.remove(owners.get(number));
            chosen.forEach(id -> requireNonNull(standby.get(id)).add(number));
        }
        return standby;
    }

    private Comparator<String> warmthFor(int number) {
        return Comparator.comparingLong(id -> lagOf(id, number));
    }

    private static Comparator<String> byLoad(Map<String, Integer> loads) {
        return Comparator.<String>comparingInt(id -> loads.getOrDefault(id, 0))
                .thenComparing(Comparator.naturalOrder());
    }

    private long lagOf(String member, int number) {
        return stateOf(member).getLagsOrDefault(number, NO_COPY);
    }

    private KeptState stateOf(String member) {
        return requireNonNull(members.get(member));
    }

    private static Map<String, Integer> loadsOf(Collection<String> owners) {
        Map<String, Integer> loads = new HashMap<>();
        owners.forEach(id -> loads.merge(id, 1, Integer::sum));
        return loads;
    }

    private Map<String, List<Integer>> nothingForEach() {
        Map<String, List<Integer>> lists = new TreeMap<>();
        members.keySet().forEach(id -> lists.put(id, new ArrayList<>()));
        return lists;
    }
}
