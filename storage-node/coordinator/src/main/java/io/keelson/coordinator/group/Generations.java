package io.keelson.coordinator.group;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.keelson.coordinator.journal.Clocks;
import io.keelson.coordinator.journal.Journal;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Surroundings;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.ClassicMemberRecord;
import io.keelson.proto.peer.v1.ClassicRecord;
import io.keelson.proto.peer.v1.ClassicSync;
import io.keelson.proto.peer.v1.ClassicSynced;
import io.keelson.proto.peer.v1.KafkaGroupReply;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.GroupState;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes classic groups from one generation to the next: JOINING until every member has joined again, SYNCING until the
 * leader has given the assignments, and then STABLE. Each step is a record, so a successor goes on from there. Its
 * methods are parts of a decision.
 *
 * <p>Invariant: a member has at most one reply held, and none is held from one state into the next.
 */
final class Generations {
    private static final Logger LOG = LoggerFactory.getLogger(Generations.class);

    private final GroupTable table;
    private final Journal journal;
    private final Surroundings around;
    private final Clocks clocks;

    Generations(GroupTable table, Journal journal, Surroundings around) {
        this.table = table;
        this.journal = journal;
        this.around = around;
        this.clocks = around.clocks();
    }

    /** Asks the members to join again, unless they have been asked. */
    void begin(Group group) {
        ClassicGroup classic = group.classic;
        if (classic.state() != GroupState.JOINING) {
            put(group, classic.record().toBuilder().setState(GroupState.JOINING));
            classic.sinceMillis = clocks.awakeMillis();
            List.copyOf(classic.waiting.keySet()).forEach(id -> dismiss(classic, id, classic.rebalancing()));
        }
    }

    /** Forms the next generation, if every member has joined or the time for that is up. */
    void advance(Group group) {
        ClassicGroup classic = group.classic;
        long nowMillis = clocks.awakeMillis();
        if (classic.state() != GroupState.JOINING || classic.waiting.isEmpty()) {
            return;
        }
        boolean isComplete = classic.waiting.size() == classic.members.size()
                && nowMillis >= classic.gatheringUntilMillis.orElse(nowMillis);
        // The roster removes those that are late. Static members stay, and are given work in their absence.
        boolean lacksOnlyStatics = classic.isOverdue(nowMillis)
                && classic.members.values().stream()
                        .allMatch(member -> member.isStatic() || classic.waiting.containsKey(member.id()));
        if (isComplete || lacksOnlyStatics) {
            form(group);
        }
    }

    void onSync(Group group, ClassicSync request, Consumer<LeaderReply> reply) {
        ClassicGroup classic = group.classic;
        ClassicMember member = classic.identify(request.getClaim());
        ClassicRecord record = classic.record();
        if ((request.hasProtocolType() && !request.getProtocolType().equals(record.getProtocolType()))
                || (request.hasProtocol() && !request.getProtocol().equals(record.getProtocol()))) {
            throw Replies.refuse(
                    ErrorCode.INCONSISTENT_PROTOCOL, "That is not the protocol that %s has voted for.", group);
        }
        if (classic.state() == GroupState.JOINING) {
            throw classic.rebalancing();
        }
        if (classic.state() == GroupState.SYNCING && classic.isLeader(member.id())) {
            assign(group, request.getAssignmentsMap());
        }
        member.owesSync = false;
        hold(classic, member.id(), reply);
        if (classic.state() == GroupState.STABLE) {
            releaseAll(
                    classic,
                    synced -> KafkaGroupReply.newBuilder()
                            .setSynced(ClassicSynced.newBuilder()
                                    .setProtocolType(record.getProtocolType())
                                    .setProtocol(record.getProtocol())
                                    .setAssignment(synced.record().getAssignment())));
        }
    }

    /** The last member has gone, and its generation with it. */
    void onEmpty(Group group) {
        table.nextEpoch(group);
        put(
                group,
                ClassicRecord.newBuilder()
                        .setProtocolType(group.classic.record().getProtocolType()));
    }

    /** Nothing may refuse the decision after this, or the call would be answered twice. */
    void hold(ClassicGroup classic, String memberId, Consumer<LeaderReply> reply) {
        dismiss(classic, memberId, classic.rebalancing());
        classic.waiting.put(memberId, reply);
    }

    /** Refuses the member's held call, if it has one. */
    void dismiss(ClassicGroup classic, String memberId, RefusedException why) {
        Consumer<LeaderReply> reply = classic.waiting.remove(memberId);
        if (reply != null) {
            Optional.ofNullable(classic.members.get(memberId))
                    .ifPresent(member -> member.onHeard(clocks.awakeMillis()));
            around.loop().execute(() -> journal.refuse(why.refusal(), reply));
        }
    }

    /** Sends it in the next turn, when the decision under way has been made in full. */
    void send(KafkaGroupReply.Builder decided, Consumer<LeaderReply> reply) {
        LeaderReply built = LeaderReply.newBuilder().setKafkaGroup(decided).build();
        around.loop().execute(() -> journal.send(built, reply));
    }

    void put(Group group, ClassicRecord.Builder record) {
        table.put(group, group.record().toBuilder().setClassic(record).build());
    }

    void close(Refusal why) {
        for (Group group : table.withClassicMembers()) {
            List<Consumer<LeaderReply>> held = List.copyOf(group.classic.waiting.values());
            group.classic.waiting.clear();
            held.forEach(reply -> reply.accept(Replies.refusing(why)));
        }
    }

    private void form(Group group) {
        ClassicGroup classic = group.classic;
        String leaderId = classic.waiting.containsKey(classic.record().getLeaderId())
                ? classic.record().getLeaderId()
                : classic.waiting.keySet().iterator().next();
        table.put(
                group,
                group.record().toBuilder()
                        .setEpoch(classic.generation() + 1)
                        .setClassic(classic.record().toBuilder()
                                .setState(GroupState.SYNCING)
                                .setLeaderId(leaderId)
                                .setProtocol(classic.vote(requireNonNull(classic.members.get(leaderId)))))
                        .build());
        classic.sinceMillis = clocks.awakeMillis();
        classic.gatheringUntilMillis = OptionalLong.empty();
        classic.members.values().forEach(member -> member.owesSync = true);
        releaseAll(classic, member -> KafkaGroupReply.newBuilder().setJoined(classic.joined(member.id())));
        LOG.info("Generation {} of {} has formed. Members: {}.", classic.generation(), group, classic.members.size());
    }

    private void assign(Group group, Map<String, ByteString> assignments) {
        Map<String, ClassicMemberRecord> changes = new LinkedHashMap<>();
        long growthBytes = 0;
        for (ClassicMember member : group.classic.members.values()) {
            ClassicMemberRecord next = member.record().toBuilder()
                    .setAssignment(assignments.getOrDefault(member.id(), ByteString.EMPTY))
                    .build();
            if (!next.equals(member.record())) {
                changes.put(member.id(), next);
                growthBytes += ClassicMember.weightOf(next) - ClassicMember.weightOf(member.record());
            }
        }
        table.requireRoom(group.name, growthBytes);
        // The state goes last, so that it is not stable if only some of the records survive.
        changes.forEach((id, record) -> table.putClassicMember(group, id, record));
        put(group, group.classic.record().toBuilder().setState(GroupState.STABLE));
    }

    private void releaseAll(ClassicGroup classic, Function<ClassicMember, KafkaGroupReply.Builder> answer) {
        classic.waiting.forEach((id, reply) -> {
            ClassicMember member = requireNonNull(classic.members.get(id));
            member.onHeard(clocks.awakeMillis());
            send(answer.apply(member), reply);
        });
        classic.waiting.clear();
    }
}
