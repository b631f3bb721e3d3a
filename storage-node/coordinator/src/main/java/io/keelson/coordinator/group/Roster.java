package io.keelson.coordinator.group;

import com.codahale.metrics.Counter;
import io.keelson.coordinator.journal.Clocks;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Surroundings;
import io.keelson.model.PartitionId;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicId;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.MemberRecord;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.Enrolment;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.HeartbeatRequest;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides who is in a group: by what heartbeats say, and by those that do not come. */
final class Roster {
    private static final Logger LOG = LoggerFactory.getLogger(Roster.class);
    private static final int MAX_REMEMBERED = 200;

    private record Departed(String group, String memberId) {}

    private final GroupTable table;
    private final Rebalancing rebalancing;
    private final Surroundings around;
    private final Clocks clocks;
    private final Counter removals;

    /** The latest to have left, so that a request to join which was delayed does not bring one back as a ghost. */
    private final Set<Departed> departed = new LinkedHashSet<>();

    Roster(GroupTable table, Rebalancing rebalancing, Surroundings around) {
        this.table = table;
        this.rebalancing = rebalancing;
        this.around = around;
        this.clocks = around.clocks();
        this.removals = around.metrics().counter("coordinator.group.members.expired");
    }

    static RefusedException unknownMember(String group) {
        return Replies.refuse(
                ErrorCode.UNKNOWN_MEMBER,
                "This consumer is no longer a member of group %s: it left, was silent for session.timeout.ms, or did"
                        + " not poll within max.poll.interval.ms. Others may own its partitions. Join again.",
                UserText.quote(group));
    }

    static RefusedException fenced(String instanceId) {
        return Replies.refuse(
                ErrorCode.INSTANCE_FENCED,
                "Another member has taken group.instance.id %s. Give each running consumer its own.",
                UserText.quote(instanceId));
    }

    static void requireAssigned(Group group) {
        if (!group.classic.members.isEmpty()) {
            throw Replies.refuse(
                    ErrorCode.INCONSISTENT_PROTOCOL,
                    "The members of %s are Kafka clients that speak the classic protocol, and assign its partitions"
                            + " themselves. Stop them first, or use another group.id.",
                    group);
        }
    }

    static void requireSeat(Group group, Settings node) {
        if (group.size() >= node.get(NodeSettings.GROUP_MAX_SIZE)) {
            throw Replies.refuse(
                    ErrorCode.COORDINATOR_FULL,
                    "Group %s has %d members. Keep one consumer for many polls, or raise group.max.size.",
                    UserText.quote(group.name),
                    group.size());
        }
    }

    void onHeartbeat(HeartbeatRequest request) {
        Group group = table.find(request.getGroup()).orElse(null);
        Member member = group == null ? null : group.members.get(request.getMemberId());
        Departed sender = new Departed(request.getGroup(), request.getMemberId());
        if (request.getDeparture() != Departure.STAYING) {
            remember(sender);
            if (group != null && member != null) {
                leave(group, member, request.getDeparture());
            }
        } else if (group != null && member != null && !member.isAway()) {
            stay(group, member, request);
        } else if (member == null && request.getMemberEpoch() == 0 && !departed.contains(sender)) {
            join(request);
        } else {
            throw unknownMember(request.getGroup());
        }
    }

    void onTakeover() {
        long nowMillis = clocks.awakeMillis();
        table.withMembers().forEach(group -> group.members.values().forEach(member -> member.onTakeover(nowMillis)));
    }

    /** Has the members of each group join again if its records contradict each other, as they can after a salvage. */
    void mend() {
        for (Group group : table.all()) {
            int epoch = group.highestEpoch();
            boolean isMixed = group.record().hasClassic() && !group.members.isEmpty();
            if (epoch > group.record().getEpoch()
                    || isMixed
                    || !group.hasOneOwnerForEach()
                    || !group.classic.isCoherent()) {
                table.put(
                        group,
                        group.record().toBuilder()
                                .setEpoch(epoch)
                                .clearClassic()
                                .setLeftMillis(clocks.stampMillis())
                                .build());
                List.copyOf(group.members.keySet()).forEach(id -> table.putMember(group, id, null));
                List.copyOf(group.classic.members.keySet()).forEach(id -> table.putClassicMember(group, id, null));
                LOG.warn(
                        "Some records of {} have been lost, so its members must join again. Check its offsets.", group);
            }
        }
    }

    void removeLapsed() {
        long nowMillis = clocks.awakeMillis();
        for (Group group : table.withMembers()) {
            for (Member member : List.copyOf(group.members.values())) {
                Optional<String> lapse = member.lapse(nowMillis);
                if (lapse.isPresent()) {
                    leave(group, member, member.hasSuccessor() ? Departure.RESTARTING : Departure.LEAVING);
                    removals.inc();
                    LOG.info("Removed member {} of {}: {}.", UserText.quote(member.id()), group, lapse.get());
                }
            }
        }
    }

    /** The member takes over what its predecessor, which may have had the same id, was to keep. */
    void admit(Group known, String memberId, Enrolment enrolment, Optional<Member> predecessor) {
        if (predecessor.isEmpty()) {
            requireSeat(known, around.settings());
        }
        requireRoom(known.name, known.members.values(), enrolment, predecessor);

        rebalancing.followTopics();
        Group group = table.establish(known.name);
        if (group.record().hasClassic()) {
            table.put(group, group.record().toBuilder().clearClassic().build());
        }
        if (group.members.isEmpty()) {
            group.notBeforeMillis =
                    clocks.awakeMillis() + around.settings().get(NodeSettings.GROUP_INITIAL_REBALANCE_DELAY_MS);
        }
        MemberRecord.Builder record = MemberRecord.newBuilder().setEnrolment(enrolment);
        int epoch = table.nextEpoch(group);
        predecessor.ifPresent(former -> {
            record.addAllGrants(
                    Grants.NONE.granting(former.grants().kept().all(), epoch).encode());
            table.putMember(group, former.id(), null);
        });
        table.putMember(group, memberId, record.setEpoch(epoch).build());
        LOG.info("Member {} has joined {}.", UserText.quote(memberId), group);
        rebalancing.onEnrolled(group);
    }

    /** The epoch rises, so that a delayed heartbeat cannot bring the earlier enrolment back. */
    void enrolAgain(Group group, Member member, Enrolment enrolment) {
        if (!enrolment.getInstanceId().equals(member.enrolment().getInstanceId())) {
            throw Replies.refuse(
                    ErrorCode.INVALID_REQUEST, "A member cannot change its instance id. Leave, and join again.");
        }
        MemberRecord.Builder record = member.record().toBuilder().setEnrolment(enrolment);
        requireRoom(group.name, group.members.values(), enrolment, Optional.of(member));
        rebalancing.followTopics();
        table.putMember(
                group, member.id(), record.setEpoch(table.nextEpoch(group)).build());
        rebalancing.onEnrolled(group);
    }

    /** Passes on those of the member's revoked partitions that it has handed back. */
    void takeBack(Group group, Member member, BiPredicate<PartitionId, Grants.Term> isHandedBack) {
        Grants left =
                member.grants().without((partition, term) -> term.isRevoked() && isHandedBack.test(partition, term));
        if (!left.equals(member.grants())) {
            table.putMember(group, member.id(), member.with(left).build());
            rebalancing.advance(group);
            // A new plan may have revoked more, which must not reach the member unchecked.
            takeBack(group, member, isHandedBack);
        }
    }

    void leave(Group group, Member member, Departure departure) {
        if (departure == Departure.LEAVING || member.enrolment().getInstanceId().isEmpty()) {
            table.noteDeparture(group);
            table.putMember(group, member.id(), null);
            remember(new Departed(group.name, member.id()));
        } else if (!member.isAway()) {
            table.putMember(
                    group,
                    member.id(),
                    member.with(member.grants().kept()).setAway(true).build());
            member.onHeard(clocks.awakeMillis());
        }
        rebalancing.advance(group);
    }

    private void join(HeartbeatRequest request) {
        Enrolment enrolment = request.getEnrolment();
        Enrolments.validate(enrolment, around.settings());
        Group group = table.orBlank(request.getGroup());
        requireAssigned(group);
        Optional<Member> predecessor = group.withInstance(enrolment.getInstanceId());
        predecessor.ifPresent(Roster::requireAway);
        admit(group, request.getMemberId(), enrolment, predecessor);
    }

    private static void requireAway(Member predecessor) {
        if (!predecessor.isAway()) {
            predecessor.onSuccessor();
            throw Replies.refuse(
                    ErrorCode.INSTANCE_ID_IN_USE,
                    "Another member has group.instance.id %s. This one takes over when that one closes, or has been"
                            + " silent for %d ms. Give each running consumer its own.",
                    UserText.quote(predecessor.enrolment().getInstanceId()),
                    predecessor.enrolment().getSessionTimeoutMillis());
        }
    }

    /** Counts the partitions that the enrolment would bring into the group, since a short pattern can match many. */
    private void requireRoom(String group, Collection<Member> members, Enrolment enrolment, Optional<Member> replaced) {
        Map<TopicId, Integer> owned = new HashMap<>();
        members.forEach(
                member -> member.grants().all().forEach(partition -> owned.merge(partition.topic(), 1, Integer::sum)));
        long unowned = Enrolments.topicsOf(enrolment, around.host().topics()).stream()
                .distinct()
                .mapToLong(topic -> topic.partitions() - owned.getOrDefault(topic.id(), 0))
                .sum();
        long freedBytes =
                replaced.map(member -> Member.weightOf(member.enrolment())).orElse(0L);
        table.requireRoom(group, Member.weightOf(enrolment) - freedBytes + unowned * Member.GRANT_BYTES);
    }

    private void stay(Group group, Member member, HeartbeatRequest request) {
        member.onHeard(clocks.awakeMillis());
        if (request.hasEnrolment()
                && request.getMemberEpoch() == member.epoch()
                && !request.getEnrolment().equals(member.enrolment())) {
            Enrolments.validate(request.getEnrolment(), around.settings());
            enrolAgain(group, member, request.getEnrolment());
        }
        Set<PartitionId> owned = Grants.partitionsIn(request.getOwnedList());
        takeBack(
                group,
                member,
                (partition, term) -> term.revokedEpoch() <= request.getMemberEpoch() && !owned.contains(partition));
    }

    private void remember(Departed member) {
        departed.add(member);
        if (departed.size() > MAX_REMEMBERED) {
            departed.remove(departed.iterator().next());
        }
    }
}
