package io.keelson.coordinator.group;

import static java.util.Objects.requireNonNull;

import io.keelson.coordinator.journal.Topics;
import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.proto.v1.Assignor;
import io.keelson.proto.v1.KeptState;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;

/**
 * A group whose members all keep state. The partitions of one number share that state, so they have one owner between
 * them, even if the members want different topics. A partition whose number's owner does not want it is not read.
 */
final class StatefulGroup {
    private StatefulGroup() {}

    static boolean is(Group group, SortedMap<String, List<Topics.Shape>> subscriptions) {
        return group.assignor() == Assignor.RANGE
                && group.members.values().stream()
                        .allMatch(member -> member.enrolment().hasState())
                && countOf(subscriptions) <= Limits.MAX_STATEFUL_PARTITIONS;
    }

    static StatefulPlanner.Plan plan(
            Group group, SortedMap<String, List<Topics.Shape>> subscriptions, Map<PartitionId, String> owners) {
        SortedMap<String, KeptState> states = new TreeMap<>();
        group.members.forEach((id, member) -> states.put(id, member.enrolment().getState()));
        int count = countOf(subscriptions);
        Map<Integer, String> present = new HashMap<>();
        new TreeMap<>(owners).forEach((partition, owner) -> present.putIfAbsent(partition.index(), owner));
        present.keySet().removeIf(number -> number >= count);
        return StatefulPlanner.plan(states, count, present);
    }

    static Map<String, Set<PartitionId>> partitionsOf(
            StatefulPlanner.Plan plan, SortedMap<String, List<Topics.Shape>> subscriptions) {
        Map<String, Set<PartitionId>> partitions = new TreeMap<>();
        subscriptions.forEach((id, topics) -> partitions.put(
                id,
                requireNonNull(plan.owned().get(id)).stream()
                        .flatMap(number -> topics.stream()
                                .filter(topic -> number < topic.partitions())
                                .map(topic -> new PartitionId(topic.id(), number)))
                        .collect(Collectors.toCollection(TreeSet::new))));
        return partitions;
    }

    /** Says whether some other member than the one given still holds a partition of the same number. */
    static BiPredicate<PartitionId, Member> sharesStateWithAnother(Map<Member, Grants> held) {
        Map<Integer, Set<Member>> holders = new HashMap<>();
        held.forEach((member, grants) -> grants.all()
                .forEach(partition -> holders.computeIfAbsent(partition.index(), number -> new HashSet<>())
                        .add(member)));
        return (partition, member) ->
                holders.getOrDefault(partition.index(), Set.of()).stream().anyMatch(holder -> !holder.equals(member));
    }

    private static int countOf(SortedMap<String, List<Topics.Shape>> subscriptions) {
        return subscriptions.values().stream()
                .flatMap(List::stream)
                .mapToInt(Topics.Shape::partitions)
                .max()
                .orElse(0);
    }
}
