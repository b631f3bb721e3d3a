package io.keelson.coordinator.group;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.Counter;
import io.keelson.coordinator.journal.Clocks;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Surroundings;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.Claim;
import io.keelson.proto.peer.v1.ClassicEnrolment;
import io.keelson.proto.peer.v1.ClassicJoin;
import io.keelson.proto.peer.v1.ClassicJoined;
import io.keelson.proto.peer.v1.ClassicLeave;
import io.keelson.proto.peer.v1.ClassicLeft;
import io.keelson.proto.peer.v1.ClassicMemberRecord;
import io.keelson.proto.peer.v1.ClassicRecord;
import io.keelson.proto.peer.v1.KafkaGroupReply;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.GroupState;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides who is in a classic group, and which changes call for a new generation. Its methods are decisions. */
final class ClassicRoster {
    private static final Logger LOG = LoggerFactory.getLogger(ClassicRoster.class);

    private final GroupTable table;
    private final Generations generations;
    private final MemberIds ids;
    private final Settings settings;
    private final Clocks clocks;
    private final Invitations invitations;
    private final Counter removals;

    ClassicRoster(GroupTable table, Generations generations, MemberIds ids, Surroundings around) {
        this.table = table;
        this.generations = generations;
        this.ids = ids;
        this.settings = around.settings();
        this.clocks = around.clocks();
        this.invitations = new Invitations(clocks);
        this.removals = around.metrics().counter("coordinator.group.members.expired");
    }

    /** Unless it throws, it sees to the reply. */
    void onJoin(Group group, ClassicJoin request, Consumer<LeaderReply> reply) {
        Enrolments.validate(request, settings);
        String instanceId = request.getEnrolment().getInstanceId();
        String memberId = request.getMemberId();
        if (!memberId.isEmpty() && !(instanceId.isEmpty() && invitations.isOpen(group.name, memberId))) {
            ClassicMember member = group.classic.identify(memberId, instanceId);
            requireCompatible(group, request);
            rejoin(group, member, request.getEnrolment(), reply);
            return;
        }
        requireCompatible(group, request);
        Optional<ClassicMember> predecessor = group.classic.withInstance(instanceId);
        if (predecessor.isPresent()) {
            replace(group, predecessor.get(), request, reply);
            return;
        }
        Roster.requireSeat(group, settings);
        if (memberId.isEmpty() && instanceId.isEmpty() && request.getNeedsInvitation()) {
            String invited = newIdFor(request.getEnrolment());
            invitations.add(group.name, invited, request.getEnrolment().getSessionTimeoutMillis());
            answer(ClassicJoined.newBuilder().setMemberId(invited), reply);
        } else {
            admit(group.name, memberId.isEmpty() ? newIdFor(request.getEnrolment()) : memberId, request, reply);
        }
    }

    void onHeartbeat(Group group, Claim claim) {
        group.classic.identify(claim).onHeard(clocks.awakeMillis());
        if (group.classic.state() == GroupState.JOINING) {
            throw group.classic.rebalancing();
        }
    }

    ClassicLeft onLeave(Group group, ClassicLeave request) {
        ClassicLeft.Builder left = ClassicLeft.newBuilder();
        for (Claim claim : request.getMembersList()) {
            Optional<ClassicMember> member = claim.getInstanceId().isEmpty()
                    ? Optional.ofNullable(group.classic.members.get(claim.getMemberId()))
                    : group.classic.withInstance(claim.getInstanceId());
            if (member.isEmpty()) {
                boolean wasInvited = invitations.isOpen(group.name, claim.getMemberId());
                invitations.remove(group.name, claim.getMemberId());
                left.addOutcomes(wasInvited ? ErrorCode.ERROR_CODE_UNSPECIFIED : ErrorCode.UNKNOWN_MEMBER);
            } else if (claim.getMemberId().isEmpty() || member.get().id().equals(claim.getMemberId())) {
                remove(group, member.get());
                left.addOutcomes(ErrorCode.ERROR_CODE_UNSPECIFIED);
            } else {
                left.addOutcomes(ErrorCode.INSTANCE_FENCED);
            }
        }
        return left.build();
    }

    /**
     * Gives every member its whole time again. One that still awaited its first answer may not know its id, and goes.
     */
    void onTakeover() {
        long fromMillis = clocks.awakeMillis() + Member.DEPOSED_MILLIS;
        for (Group group : table.withClassicMembers()) {
            ClassicGroup classic = group.classic;
            classic.members.values().stream()
                    .filter(member -> member.record().getAdmittedIn() == classic.generation())
                    .toList()
                    .forEach(member -> remove(group, member));
            classic.sinceMillis = fromMillis;
            for (ClassicMember member : classic.members.values()) {
                member.onHeard(fromMillis);
                member.owesSync = classic.state() == GroupState.SYNCING;
            }
        }
    }

    void removeLapsed(Group group) {
        // All are judged first, since a removal changes the state that they are judged by.
        Map<ClassicMember, String> lapses = new LinkedHashMap<>();
        boolean isOverdue = group.classic.isOverdue(clocks.awakeMillis());
        for (ClassicMember member : group.classic.members.values()) {
            lapseOf(group.classic, member, isOverdue).ifPresent(lapse -> lapses.put(member, lapse));
        }
        lapses.forEach((member, lapse) -> {
            remove(group, member);
            removals.inc();
            LOG.info("Removed member {} of {}: {}.", UserText.quote(member.id()), group, lapse);
        });
    }

    private Optional<String> lapseOf(ClassicGroup classic, ClassicMember member, boolean isOverdue) {
        if (classic.waiting.containsKey(member.id())) {
            return Optional.empty();
        }
        if (member.isSilent(clocks.awakeMillis())) {
            return Optional.of("it was silent for session.timeout.ms");
        }
        boolean isAwaited = classic.state() == GroupState.JOINING ? !member.isStatic() : member.owesSync;
        return isOverdue && isAwaited
                ? Optional.of("it did not take part in a rebalance within max.poll.interval.ms")
                : Optional.empty();
    }

    private void admit(String name, String memberId, ClassicJoin request, Consumer<LeaderReply> reply) {
        ClassicMemberRecord record = ClassicMemberRecord.newBuilder()
                .setEnrolment(request.getEnrolment())
                .setAdmittedIn(table.orBlank(name).classic.generation())
                .build();
        table.requireRoomForNewcomer(name, ClassicMember.weightOf(record));
        Group group = table.establish(name);
        ClassicGroup classic = group.classic;
        boolean isFirst = classic.members.isEmpty();
        if (isFirst) {
            table.put(
                    group,
                    group.record().toBuilder()
                            .clearTopics()
                            .setClassic(ClassicRecord.newBuilder().setProtocolType(request.getProtocolType()))
                            .build());
        }
        generations.begin(group);
        table.putClassicMember(group, memberId, record);
        invitations.remove(name, memberId);
        if (isFirst || classic.gatheringUntilMillis.isPresent()) {
            classic.gatheringUntilMillis =
                    OptionalLong.of(clocks.awakeMillis() + settings.get(NodeSettings.GROUP_INITIAL_REBALANCE_DELAY_MS));
        }
        generations.hold(classic, memberId, reply);
        LOG.info("Member {} has joined {}.", UserText.quote(memberId), group);
    }

    /** A member whose answer was lost is told the same again. A leader joins a stable group to have it rebalance. */
    private void rejoin(Group group, ClassicMember member, ClassicEnrolment offered, Consumer<LeaderReply> reply) {
        ClassicGroup classic = group.classic;
        boolean rebalances = classic.state() == GroupState.JOINING
                || (classic.state() == GroupState.STABLE && classic.isLeader(member.id()))
                || !offered.getProtocolsList().equals(member.enrolment().getProtocolsList());
        ClassicMemberRecord record = recordAfter(group, member, offered);
        if (rebalances) {
            generations.begin(group);
        }
        if (!record.equals(member.record())) {
            table.putClassicMember(group, member.id(), record);
        }
        if (rebalances) {
            generations.hold(classic, member.id(), reply);
        } else {
            member.onHeard(clocks.awakeMillis());
            answer(classic.joined(member.id()), reply);
        }
    }

    /** A static member has restarted. In a stable group it inherits the assignment, and no other member notices. */
    private void replace(Group group, ClassicMember former, ClassicJoin request, Consumer<LeaderReply> reply) {
        ClassicGroup classic = group.classic;
        String memberId = newIdFor(request.getEnrolment());
        boolean leads = classic.isLeader(former.id());
        ClassicMemberRecord record = recordAfter(group, former, request.getEnrolment());
        table.putClassicMember(group, former.id(), null);
        table.putClassicMember(group, memberId, record);
        generations.dismiss(
                classic, former.id(), Roster.fenced(former.enrolment().getInstanceId()));
        if (leads) {
            generations.put(group, classic.record().toBuilder().setLeaderId(memberId));
        }
        LOG.info("Member {} has replaced {} in {}.", UserText.quote(memberId), UserText.quote(former.id()), group);
        // While the group syncs, its leader is assigning to the former id.
        if (classic.state() != GroupState.STABLE
                || !classic.vote(requireNonNull(
                                classic.members.get(classic.record().getLeaderId())))
                        .equals(classic.record().getProtocol())) {
            generations.begin(group);
            generations.hold(classic, memberId, reply);
        } else if (leads && !request.getCanKeepAssignments()) {
            // Told that it leads, an older client would make assignments that nobody is going to get.
            answer(classic.joined(memberId).setLeaderId(former.id()).clearMembers(), reply);
        } else {
            answer(classic.joined(memberId).setKeepsAssignments(leads), reply);
        }
    }

    /** @throws RefusedException if there is no room for it */
    private ClassicMemberRecord recordAfter(Group group, ClassicMember member, ClassicEnrolment offered) {
        ClassicMemberRecord record = member.record().toBuilder()
                .setEnrolment(
                        offered.toBuilder().setInstanceId(member.enrolment().getInstanceId()))
                .build();
        table.requireRoom(group.name, ClassicMember.weightOf(record) - ClassicMember.weightOf(member.record()));
        return record;
    }

    private void remove(Group group, ClassicMember member) {
        table.noteDeparture(group);
        table.putClassicMember(group, member.id(), null);
        generations.dismiss(group.classic, member.id(), Roster.unknownMember(group.name));
        if (group.classic.members.isEmpty()) {
            generations.onEmpty(group);
        } else {
            generations.begin(group);
        }
    }

    private String newIdFor(ClassicEnrolment enrolment) {
        return ids.next(enrolment.getInstanceId().isEmpty() ? enrolment.getClientId() : enrolment.getInstanceId());
    }

    private void answer(ClassicJoined.Builder joined, Consumer<LeaderReply> reply) {
        generations.send(KafkaGroupReply.newBuilder().setJoined(joined), reply);
    }

    private static void requireCompatible(Group group, ClassicJoin request) {
        if (!group.members.isEmpty()) {
            throw Replies.refuse(
                    ErrorCode.INCONSISTENT_PROTOCOL,
                    "The coordinator assigns the partitions of %s, whose members use the SDK or"
                            + " group.protocol=consumer. Do as they do, stop them first, or use another group.id.",
                    group);
        }
        ClassicGroup classic = group.classic;
        Set<String> common = classic.commonProtocols();
        boolean fits = request.getProtocolType().equals(classic.record().getProtocolType())
                && request.getEnrolment().getProtocolsList().stream()
                        .anyMatch(protocol -> common.contains(protocol.getName()));
        if (!fits && !classic.members.isEmpty()) {
            throw Replies.refuse(
                    ErrorCode.INCONSISTENT_PROTOCOL,
                    "The members of %s have protocol type %s, and all support only %s. Offer one of those too, or use"
                            + " another group.id.",
                    group,
                    UserText.quote(classic.record().getProtocolType()),
                    UserText.quote(String.join(", ", new TreeSet<>(common))));
        }
    }
}
