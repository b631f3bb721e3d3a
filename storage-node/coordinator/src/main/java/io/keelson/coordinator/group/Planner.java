package io.keelson.coordinator.group;

import static java.util.Objects.requireNonNull;

import io.keelson.coordinator.journal.Topics;
import io.keelson.model.PartitionId;
import io.keelson.proto.v1.Assignor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Plans who is to own what. Partitions stay with their owners, those with none go to the least loaded subscribers, and
 * then as few move as it takes for no subscriber of a topic to have two more than another.
 */
final class Planner {
    /** Partitions that go to one member together, and count as one. They have the same index. */
    private record Unit(List<PartitionId> partitions) {
        /** By index first, so that a member which gives some away keeps a share of each topic. */
        static final Comparator<Unit> ORDER = Comparator.comparing(
                unit -> unit.partitions.get(0),
                Comparator.comparingInt(PartitionId::index).thenComparing(Comparator.naturalOrder()));
    }

    /** The units of all the topics that have the same subscribers, by who holds them. */
    private record Pool(Map<String, NavigableSet<Unit>> held, List<Unit> free) {}

    private final Map<String, Integer> loads = new HashMap<>();

    private Planner() {}

    /**
     * @param subscriptions the topics of each member
     * @param owners who has each partition now
     */
    static Map<String, Set<PartitionId>> plan(
            Assignor assignor, SortedMap<String, List<Topics.Shape>> subscriptions, Map<PartitionId, String> owners) {
        Planner planner = new Planner();
        List<Pool> pools = new ArrayList<>();
        topicsBySubscribers(subscriptions)
                .forEach((members, topics) -> pools.add(planner.keep(members, unitsOf(assignor, topics), owners)));
        pools.sort(Comparator.comparingInt(pool -> pool.held.size()));
        for (boolean isMoving = true; isMoving; ) {
            isMoving = false;
            pools.forEach(planner::fill);
            for (Pool pool : pools) {
                isMoving |= planner.level(pool);
            }
        }
        Map<String, Set<PartitionId>> plan = new TreeMap<>();
        subscriptions.keySet().forEach(member -> plan.put(member, new TreeSet<>()));
        for (Pool pool : pools) {
            pool.held.forEach((member, units) ->
                    units.forEach(unit -> requireNonNull(plan.get(member)).addAll(unit.partitions)));
        }
        return plan;
    }

    private static Map<Set<String>, List<Topics.Shape>> topicsBySubscribers(
            SortedMap<String, List<Topics.Shape>> subscriptions) {
        Map<Topics.Shape, Set<String>> subscribers = new TreeMap<>(Comparator.comparing(Topics.Shape::name));
        subscriptions.forEach((member, topics) -> topics.forEach(topic ->
                subscribers.computeIfAbsent(topic, any -> new LinkedHashSet<>()).add(member)));
        Map<Set<String>, List<Topics.Shape>> topics = new LinkedHashMap<>();
        subscribers.forEach((topic, members) ->
                topics.computeIfAbsent(members, any -> new ArrayList<>()).add(topic));
        return topics;
    }

    private static List<Unit> unitsOf(Assignor assignor, List<Topics.Shape> topics) {
        Stream<PartitionId> partitions = topics.stream()
                .flatMap(topic -> IntStream.range(0, topic.partitions()).mapToObj(i -> new PartitionId(topic.id(), i)));
        Stream<List<PartitionId>> units = assignor == Assignor.RANGE
                ? partitions
                        .collect(Collectors.groupingBy(PartitionId::index, TreeMap::new, Collectors.toList()))
                        .values()
                        .stream()
                : partitions.map(List::of);
        return units.map(Unit::new).toList();
    }

    private Pool keep(Set<String> members, List<Unit> units, Map<PartitionId, String> owners) {
        Pool pool = new Pool(new LinkedHashMap<>(), new ArrayList<>());
        members.forEach(member -> pool.held.put(member, new TreeSet<>(Unit.ORDER)));
        for (Unit unit : units) {
            unit.partitions.stream()
                    .map(owners::get)
                    .filter(members::contains)
                    .findFirst()
                    .ifPresentOrElse(owner -> give(pool, owner, unit), () -> pool.free.add(unit));
        }
        return pool;
    }

    private void fill(Pool pool) {
        NavigableSet<String> byLoad = byLoad(pool);
        for (Unit unit : pool.free) {
            String lightest = requireNonNull(byLoad.pollFirst());
            give(pool, lightest, unit);
            byLoad.add(lightest);
        }
        pool.free.clear();
    }

    /** Says whether anything moved. Each move lowers the sum of the squares of the loads, so they come to an end. */
    private boolean level(Pool pool) {
        NavigableSet<String> byLoad = byLoad(pool);
        boolean hasMoved = false;
        while (loadOf(byLoad.last()) - loadOf(byLoad.first()) >= 2) {
            String heaviest = requireNonNull(byLoad.pollLast());
            Unit unit = requireNonNull(pool.held.get(heaviest)).pollLast();
            if (unit != null) {
                String lightest = requireNonNull(byLoad.pollFirst());
                loads.merge(heaviest, -1, Integer::sum);
                give(pool, lightest, unit);
                byLoad.addAll(List.of(lightest, heaviest));
                hasMoved = true;
            }
        }
        return hasMoved;
    }

    private void give(Pool pool, String member, Unit unit) {
        requireNonNull(pool.held.get(member)).add(unit);
        loads.merge(member, 1, Integer::sum);
    }

    /** Take a member out before its load changes. */
    private NavigableSet<String> byLoad(Pool pool) {
        NavigableSet<String> members =
                new TreeSet<>(Comparator.comparingInt(this::loadOf).thenComparing(Comparator.naturalOrder()));
        members.addAll(pool.held.keySet());
        return members;
    }

    private int loadOf(String member) {
        return loads.getOrDefault(member, 0);
    }
}
