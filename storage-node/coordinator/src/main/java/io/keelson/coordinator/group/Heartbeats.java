package io.keelson.coordinator.group;

import io.keelson.coordinator.journal.Journal;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Surroundings;
import io.keelson.loop.Alarm;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.HeartbeatResponse;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Answers heartbeats. One with no news is held until its member's record changes, so a rebalance takes a few round
 * trips, however rarely the members would otherwise ask.
 */
final class Heartbeats {
    private record Held(Consumer<LeaderReply> reply, Alarm alarm) {}

    private final Journal journal;
    private final Surroundings around;
    private final Map<Member, Held> held = new LinkedHashMap<>();

    Heartbeats(Journal journal, Surroundings around) {
        this.journal = journal;
        this.around = around;
    }

    void answer(Group group, Member member, long waitMillis, Consumer<LeaderReply> reply) {
        release(group, member);
        if (waitMillis <= 0) {
            send(group, member, reply);
        } else {
            held.put(member, new Held(reply, around.loop().schedule(waitMillis, () -> release(group, member))));
        }
    }

    /** Answers the member's held heartbeat, in the next turn, when any decision under way has been made in full. */
    void release(Group group, Member member) {
        Held waiting = held.remove(member);
        if (waiting != null) {
            waiting.alarm.cancel();
            around.loop().execute(() -> send(group, member, waiting.reply));
        }
    }

    void close(Refusal why) {
        for (Held waiting : List.copyOf(held.values())) {
            waiting.alarm.cancel();
            waiting.reply.accept(Replies.refusing(why));
        }
        held.clear();
    }

    private void send(Group group, Member member, Consumer<LeaderReply> reply) {
        if (member.isAway() || !member.equals(group.members.get(member.id()))) {
            journal.refuse(Roster.unknownMember(group.name).refusal(), reply);
            return;
        }
        HeartbeatResponse.Builder response = HeartbeatResponse.newBuilder()
                .setMemberEpoch(member.epoch())
                .addAllAssignment(member.grants().kept().describe(around.host().topics()))
                .addAllStandby(group.standbys.orElse(Map.of()).getOrDefault(member.id(), List.of()))
                .setSettled(group.isSettled(member));
        journal.send(LeaderReply.newBuilder().setHeartbeat(response).build(), reply);
    }
}
