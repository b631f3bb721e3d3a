package io.keelson.coordinator.group;

import static io.keelson.model.Invariant.check;
import static java.util.Objects.requireNonNull;

import io.keelson.coordinator.journal.Clocks;
import io.keelson.coordinator.journal.CoordinatorHost;
import io.keelson.coordinator.journal.Surroundings;
import io.keelson.coordinator.journal.Topics;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.SubscribedTopic;
import io.keelson.proto.v1.Id;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.ToIntFunction;

/**
 * Moves groups toward their plans. It asks members for the partitions that are to go to others, and hands out those
 * that have no owner. Its methods are parts of a decision.
 *
 * <p>Invariant: a partition is in the grants of at most one member of a group.
 */
final class Rebalancing {
    private final GroupTable table;
    private final Clocks clocks;
    private final CoordinatorHost host;

    /** The groups that may have a step to take. */
    private final Set<Group> restless = new LinkedHashSet<>();

    /** Those that the plans were made for. */
    private Topics topics = Topics.NONE;

    Rebalancing(GroupTable table, Surroundings around) {
        this.table = table;
        this.clocks = around.clocks();
        this.host = around.host();
    }

    /** Notes which topics and partitions have come into being under the groups. Call it before a member enrols. */
    void followTopics() {
        if (!topics.equals(host.topics())) {
            for (Group group : table.withMembers()) {
                noteSubscriptions(group, topic -> 0);
                group.plan = null;
                restless.add(group);
            }
            topics = host.topics();
        }
    }

    /** A member has joined, or has changed its mind. What is new to the group now was there before it. */
    void onEnrolled(Group group) {
        noteSubscriptions(group, Topics.Shape::partitions);
        advance(group);
    }

    void advanceAll() {
        followTopics();
        List.copyOf(restless).forEach(this::advance);
    }

    void advance(Group group) {
        restless.add(group);
        followTopics();
        if (!group.members.isEmpty() && clocks.awakeMillis() < group.notBeforeMillis) {
            return;
        }
        Map<String, Set<PartitionId>> plan = group.plan != null ? group.plan : plan(group);
        group.plan = plan;
        int epoch = group.record().getEpoch() + 1;
        Map<Member, Grants> next = new LinkedHashMap<>();
        Set<PartitionId> owned = new HashSet<>();
        for (Member member : group.members.values()) {
            Grants grants = member.grants().revokingAllBut(requireNonNull(plan.get(member.id())), epoch);
            // One that is away reads nothing, so there is nobody to wait for.
            Grants held = member.isAway() ? grants.kept() : grants;
            next.put(member, held);
            for (PartitionId partition : held.all()) {
                check(owned.add(partition), "a partition has one owner", group);
            }
        }
        BiPredicate<PartitionId, Member> sharesState =
                group.standbys.isPresent() ? StatefulGroup.sharesStateWithAnother(next) : (partition, member) -> false;
        next.replaceAll((member, grants) -> grants.granting(
                requireNonNull(plan.get(member.id())).stream()
                        .filter(partition -> !owned.contains(partition) && !sharesState.test(partition, member))
                        .toList(),
                epoch));
        next.entrySet()
                .removeIf(change -> change.getValue().equals(change.getKey().grants()));
        if (!next.isEmpty()) {
            table.nextEpoch(group);
            // Those that are away go first, so that no partition has two owners if only some of the records survive.
            next.entrySet().stream()
                    .sorted(Comparator.comparing(change -> !change.getKey().isAway()))
                    .forEach(change -> table.putMember(
                            group,
                            change.getKey().id(),
                            change.getKey()
                                    .with(change.getValue())
                                    .setEpoch(epoch)
                                    .build()));
        }
        restless.remove(group);
    }

    private Map<String, Set<PartitionId>> plan(Group group) {
        Map<PartitionId, String> owners = new HashMap<>();
        group.members.forEach(
                (id, member) -> member.grants().kept().all().forEach(partition -> owners.put(partition, id)));
        SortedMap<String, List<Topics.Shape>> subscriptions = subscriptionsOf(group);
        if (!StatefulGroup.is(group, subscriptions)) {
            group.standbys = Optional.empty();
            return Planner.plan(group.assignor(), subscriptions, owners);
        }
        StatefulPlanner.Plan planned = StatefulGroup.plan(group, subscriptions, owners);
        group.standbys = Optional.of(planned.standby());
        return StatefulGroup.partitionsOf(planned, subscriptions);
    }

    private SortedMap<String, List<Topics.Shape>> subscriptionsOf(Group group) {
        Map<List<Object>, List<Topics.Shape>> resolved = new HashMap<>();
        SortedMap<String, List<Topics.Shape>> subscriptions = new TreeMap<>();
        group.members.forEach((id, member) -> subscriptions.put(
                id,
                resolved.computeIfAbsent(
                        List.of(
                                member.enrolment().getTopicsList(),
                                member.enrolment().getPattern(),
                                member.enrolment().getPrincipal(),
                                member.enrolment().getPrincipal().isEmpty()
                                        ? ""
                                        : member.enrolment().getClientHost()),
                        any -> Enrolments.topicsOf(member.enrolment(), host.topics()))));
        return subscriptions;
    }

    private void noteSubscriptions(Group group, ToIntFunction<Topics.Shape> firstAdded) {
        Map<Id, SubscribedTopic> known = new HashMap<>();
        group.record().getTopicsList().forEach(topic -> known.put(topic.getId(), topic));
        List<SubscribedTopic> subscribed = subscriptionsOf(group).values().stream()
                .flatMap(List::stream)
                .distinct()
                .sorted(Comparator.comparing(Topics.Shape::name))
                .map(topic -> known.getOrDefault(
                        topic.id().toProto(),
                        SubscribedTopic.newBuilder()
                                .setId(topic.id().toProto())
                                .setFirstAddedPartition(firstAdded.applyAsInt(topic))
                                .build()))
                .toList();
        if (!subscribed.equals(group.record().getTopicsList())) {
            table.put(
                    group,
                    group.record().toBuilder()
                            .clearTopics()
                            .addAllTopics(subscribed)
                            .build());
        }
    }
}
