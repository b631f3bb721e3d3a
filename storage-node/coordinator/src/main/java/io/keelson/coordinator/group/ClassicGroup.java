package io.keelson.coordinator.group;

import io.keelson.coordinator.journal.Replies;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.Claim;
import io.keelson.proto.peer.v1.ClassicJoined;
import io.keelson.proto.peer.v1.ClassicRecord;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.GroupState;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * The part of a {@link Group} that speaks Kafka's classic protocol, in which the members' leader assigns the work.
 *
 * <p>Invariants: the members have a protocol in common, and no two have the same instance id.
 */
final class ClassicGroup {
    private final Group group;
    final NavigableMap<String, ClassicMember> members = new TreeMap<>();

    /** The replies that are held, by member id and in order of arrival: to joins while joining, and then to syncs. */
    final Map<String, Consumer<LeaderReply>> waiting = new LinkedHashMap<>();

    /** When the members were asked to join, or when the generation formed. */
    long sinceMillis;

    /** While a group that was empty waits for more members: until when. */
    OptionalLong gatheringUntilMillis = OptionalLong.empty();

    ClassicGroup(Group group) {
        this.group = group;
    }

    ClassicRecord record() {
        return group.record().getClassic();
    }

    GroupState state() {
        return record().getState();
    }

    int generation() {
        return group.record().getEpoch();
    }

    /** Whether its payloads are those of {@link ConsumerPayloads}. */
    boolean hasConsumers() {
        return record().getProtocolType().equals("consumer");
    }

    boolean isLeader(String memberId) {
        return record().getLeaderId().equals(memberId);
    }

    Optional<ClassicMember> withInstance(String instanceId) {
        return instanceId.isEmpty()
                ? Optional.empty()
                : members.values().stream()
                        .filter(member -> member.enrolment().getInstanceId().equals(instanceId))
                        .findFirst();
    }

    /** @throws RefusedException unless there is such a member */
    ClassicMember identify(String memberId, String instanceId) {
        ClassicMember member = members.get(memberId);
        if (member != null
                && (instanceId.isEmpty() || member.enrolment().getInstanceId().equals(instanceId))) {
            return member;
        }
        throw withInstance(instanceId).isPresent() ? Roster.fenced(instanceId) : Roster.unknownMember(group.name);
    }

    /** @throws RefusedException unless there is such a member, and it knows the present generation */
    ClassicMember identify(Claim claim) {
        ClassicMember member = identify(claim.getMemberId(), claim.getInstanceId());
        if (claim.getGeneration() != generation()) {
            throw Replies.refuse(
                    ErrorCode.WRONG_GENERATION,
                    "Generation %d is not that of %s, which is %d. Join again.",
                    claim.getGeneration(),
                    group,
                    generation());
        }
        return member;
    }

    RefusedException rebalancing() {
        return Replies.refuse(ErrorCode.REBALANCE_IN_PROGRESS, "The members of %s are rebalancing. Join again.", group);
    }

    /** Whether the members have had the longest time that any of them asked for, to join or to sync. */
    boolean isOverdue(long nowMillis) {
        return members.values().stream()
                .allMatch(member -> nowMillis - sinceMillis > member.enrolment().getRebalanceTimeoutMillis());
    }

    Set<String> commonProtocols() {
        Set<String> common = new HashSet<>(members.values().stream()
                .findFirst()
                .map(ClassicMember::protocols)
                .orElse(List.of()));
        members.values().forEach(member -> common.retainAll(member.protocols()));
        return common;
    }

    /** Each member votes for its favourite among those that all support. The leader's taste settles a tie. */
    String vote(ClassicMember leader) {
        Set<String> candidates = commonProtocols();
        Map<String, Integer> votes = new HashMap<>();
        members.values()
                .forEach(member -> member.protocols().stream()
                        .filter(candidates::contains)
                        .findFirst()
                        .ifPresent(favourite -> votes.merge(favourite, 1, Integer::sum)));
        return leader.protocols().stream()
                .min(Comparator.comparingInt(protocol -> -votes.getOrDefault(protocol, 0)))
                .orElseThrow();
    }

    /** What a member is told of the present generation. */
    ClassicJoined.Builder joined(String memberId) {
        ClassicJoined.Builder joined = ClassicJoined.newBuilder()
                .setMemberId(memberId)
                .setGeneration(generation())
                .setProtocolType(record().getProtocolType())
                .setProtocol(record().getProtocol())
                .setLeaderId(record().getLeaderId());
        if (isLeader(memberId)) {
            members.values()
                    .forEach(member -> joined.addMembersBuilder()
                            .setMemberId(member.id())
                            .setInstanceId(member.enrolment().getInstanceId())
                            .setMetadata(member.metadataFor(record().getProtocol())));
        }
        return joined;
    }

    /** False if its records contradict each other, as they can after a salvage. */
    boolean isCoherent() {
        if (members.isEmpty() || state() == GroupState.EMPTY) {
            return members.isEmpty() && state() == GroupState.EMPTY;
        }
        Set<String> instances = new HashSet<>();
        return (state() == GroupState.JOINING || members.containsKey(record().getLeaderId()))
                && !commonProtocols().isEmpty()
                && members.values().stream()
                        .filter(ClassicMember::isStatic)
                        .allMatch(member -> instances.add(member.enrolment().getInstanceId()));
    }
}
