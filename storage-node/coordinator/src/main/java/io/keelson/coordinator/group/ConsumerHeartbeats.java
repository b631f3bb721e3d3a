package io.keelson.coordinator.group;

import static java.util.Objects.requireNonNull;

import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Surroundings;
import io.keelson.model.PartitionId;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicName;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.Claim;
import io.keelson.proto.peer.v1.ConsumerHeartbeat;
import io.keelson.proto.peer.v1.ConsumerStanding;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.Enrolment;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.settings.NodeSettings;
import java.util.Optional;
import java.util.Set;

/**
 * Lets Kafka's consumers be members of a {@link Roster}, by KIP-848. Unlike the SDK's, they say only what has changed,
 * keep their ids when they join again, and cannot wait for news. Each has one heartbeat in flight at a time, with the
 * epoch of the last answer that reached it. Its methods are decisions.
 */
final class ConsumerHeartbeats {
    /** For a member that has partitions to get or to give up. */
    private static final int UNSETTLED_INTERVAL_MILLIS = 200;

    private final GroupTable table;
    private final Roster roster;
    private final MemberIds ids;
    private final Surroundings around;
    private final int sessionMillis;
    private final int intervalMillis;

    ConsumerHeartbeats(GroupTable table, Roster roster, MemberIds ids, Surroundings around) {
        this.table = table;
        this.roster = roster;
        this.ids = ids;
        this.around = around;
        this.sessionMillis = around.settings().get(NodeSettings.GROUP_CONSUMER_SESSION_TIMEOUT_MS);
        this.intervalMillis =
                Math.min(around.settings().get(NodeSettings.GROUP_CONSUMER_HEARTBEAT_INTERVAL_MS), sessionMillis / 3);
    }

    /** Epochs rise between a member's heartbeats, so any that it has had is good. */
    static Member identify(Group group, Claim claim) {
        Member member = group.members.get(claim.getMemberId());
        String instanceId = claim.getInstanceId();
        if (member == null
                || !(instanceId.isEmpty() || member.enrolment().getInstanceId().equals(instanceId))) {
            throw group.withInstance(instanceId).isPresent()
                    ? Roster.fenced(instanceId)
                    : Roster.unknownMember(group.name);
        }
        if (claim.getGeneration() > member.epoch()) {
            throw wrongEpoch(member, claim);
        }
        return member;
    }

    ConsumerStanding onHeartbeat(Group group, ConsumerHeartbeat request) {
        Claim claim = request.getClaim();
        Roster.requireAssigned(group);
        String memberId = claim.getMemberId().isEmpty() ? ids.next(request.getClientId()) : claim.getMemberId();
        if (claim.getGeneration() == 0) {
            join(group, memberId, request);
        } else if (request.getDeparture() != Departure.STAYING) {
            roster.leave(group, identify(group, claim), request.getDeparture());
            return ConsumerStanding.newBuilder()
                    .setMemberId(memberId)
                    .setMemberEpoch(claim.getGeneration())
                    .build();
        } else {
            stay(group, identify(group, claim), request);
        }
        Group joined = table.named(group.name);
        Member member = requireNonNull(joined.members.get(memberId));
        // If this join was a delayed copy, the member's next heartbeat is fenced, since it may have lost partitions.
        member.heardEpoch = claim.getGeneration() == 0 ? member.epoch() : claim.getGeneration();
        return standingOf(joined, member);
    }

    private void join(Group group, String memberId, ConsumerHeartbeat request) {
        String instanceId = request.getClaim().getInstanceId();
        Optional<Member> itself = Optional.ofNullable(group.members.get(memberId));
        Optional<Member> holder = group.withInstance(instanceId);
        if (holder.isPresent()
                && !holder.equals(itself)
                && (itself.isPresent() || !holder.get().isAway())) {
            throw Replies.refuse(
                    ErrorCode.INSTANCE_ID_IN_USE,
                    "Another member has group.instance.id %s, and has neither closed nor timed out. Give each running"
                            + " consumer its own.",
                    UserText.quote(instanceId));
        }
        Enrolment enrolment =
                amended(Enrolment.newBuilder().setInstanceId(instanceId).build(), request);
        Enrolments.validate(enrolment);
        roster.admit(group, memberId, enrolment, itself.or(() -> holder));
    }

    private void stay(Group group, Member member, ConsumerHeartbeat request) {
        if (member.isAway()) {
            throw Roster.unknownMember(group.name);
        }
        if (request.getClaim().getGeneration() < member.heardEpoch) {
            throw wrongEpoch(member, request.getClaim());
        }
        member.onHeard(around.clocks().awakeMillis());

        requireReportIfInherited(member, request);
        Enrolment enrolment = amended(member.enrolment(), request);
        if (!enrolment.equals(member.enrolment())) {
            Enrolments.validate(enrolment);
            roster.enrolAgain(group, member, enrolment);
        }
        Optional<Set<PartitionId>> owned = Optional.of(request)
                .filter(ConsumerHeartbeat::hasOwned)
                .map(said -> Grants.partitionsIn(said.getOwned().getTopicsList()));
        roster.takeBack(
                group,
                member,
                (partition, term) -> request.getClaim().getGeneration() >= term.revokedEpoch()
                        && (hasSkipped(member, term)
                                || owned.filter(all -> !all.contains(partition)).isPresent()));
    }

    private ConsumerStanding standingOf(Group group, Member member) {
        return ConsumerStanding.newBuilder()
                .setMemberId(member.id())
                .setMemberEpoch(member.epoch())
                .addAllAssignment(member.grants().kept().describe(around.host().topics()))
                .setHeartbeatIntervalMillis(
                        group.isSettled(member) ? intervalMillis : Math.min(intervalMillis, UNSETTLED_INTERVAL_MILLIS))
                .build();
    }

    /**
     * Whether a member that has now heard of a revocation never knew of the grant, and so would never report. It would
     * have sent one of the grant's epochs, to the coordinator that told it of the revocation.
     */
    private static boolean hasSkipped(Member member, Grants.Term term) {
        return term.revokedEpoch() > member.inheritedEpoch() && member.heardEpoch < term.epoch();
    }

    /** A client does not notice a takeover by the same node, and repeats what it owns only after an error. */
    private static void requireReportIfInherited(Member member, ConsumerHeartbeat request) {
        boolean isInDoubt = member.grants().terms().values().stream()
                .anyMatch(term -> term.isRevoked() && term.revokedEpoch() <= member.inheritedEpoch());
        if (isInDoubt
                && !member.wasAskedToReport
                && !request.hasOwned()
                && request.getClaim().getGeneration() >= member.inheritedEpoch()) {
            member.wasAskedToReport = true;
            throw new RefusedException(Replies.unavailable("It is new, and needs to hear what the member owns."));
        }
    }

    private Enrolment amended(Enrolment before, ConsumerHeartbeat request) {
        Enrolment.Builder enrolment = before.toBuilder()
                .setClientId(request.getClientId())
                .setClientHost(request.getClientHost())
                .setPrincipal(request.getPrincipal())
                .setSessionTimeoutMillis(sessionMillis);
        if (request.hasRack()) {
            enrolment.setRack(request.getRack());
        }
        if (request.hasRebalanceTimeoutMillis()) {
            enrolment.setRebalanceTimeoutMillis(request.getRebalanceTimeoutMillis());
        }
        if (request.hasTopics()) {
            // The client learns from the metadata that a name is not valid. Here it is one that matches nothing.
            enrolment
                    .clearTopics()
                    .addAllTopics(request.getTopics().getNamesList().stream()
                            .filter(name -> TopicName.problemWith(name).isEmpty())
                            .distinct()
                            .sorted()
                            .toList());
        }
        if (request.hasPattern()) {
            enrolment.setPattern(request.getPattern());
        }
        if (request.hasAssignor()) {
            enrolment.setAssignor(request.getAssignor());
        }
        return enrolment.build();
    }

    private static RefusedException wrongEpoch(Member member, Claim claim) {
        return Replies.refuse(
                ErrorCode.WRONG_MEMBER_EPOCH,
                "The member's epoch is %d, and it cannot have %d. Give up all partitions, and join again.",
                member.epoch(),
                claim.getGeneration());
    }
}
