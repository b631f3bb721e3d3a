package io.keelson.coordinator.group;

import io.keelson.coordinator.journal.Journal;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Surroundings;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.KafkaCommit;
import io.keelson.proto.peer.v1.KafkaCommitted;
import io.keelson.proto.peer.v1.KafkaGroupCall;
import io.keelson.proto.peer.v1.KafkaGroupReply;
import io.keelson.proto.peer.v1.LeaderReply;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;

/** Takes each call of the Kafka listener to the rules that decide it. */
final class KafkaCalls {
    private final GroupTable table;
    private final Journal journal;
    private final Generations generations;
    private final ClassicRoster classics;
    private final ConsumerHeartbeats consumers;
    private final KafkaOffsets offsets;
    private final TransactionalCommits transactional;

    KafkaCalls(
            GroupTable table,
            Journal journal,
            Roster roster,
            Offsets offsets,
            TransactionalCommits transactional,
            Surroundings around) {
        this.table = table;
        this.journal = journal;
        this.generations = new Generations(table, journal, around);
        MemberIds ids = new MemberIds(journal.ledger().leaderEpoch(), around.clocks());
        this.classics = new ClassicRoster(table, generations, ids, around);
        this.consumers = new ConsumerHeartbeats(table, roster, ids, around);
        this.offsets = new KafkaOffsets(table, offsets, journal, around);
        this.transactional = transactional;
    }

    void answer(KafkaGroupCall call, boolean wasEnlisted, Consumer<LeaderReply> reply) {
        Group group = table.orBlank(call.getGroup());
        switch (call.getKindCase()) {
            case JOIN -> {
                journal.decide(() -> classics.onJoin(group, call.getJoin(), reply), reply);
                advance(group.name);
            }
            case SYNC -> journal.decide(() -> generations.onSync(group, call.getSync(), reply), reply);
            case CLASSIC_HEARTBEAT ->
                journal.carryOut(() -> classics.onHeartbeat(group, call.getClassicHeartbeat()), reply);
            case LEAVE -> {
                decide(result -> result.setLeft(classics.onLeave(group, call.getLeave())), reply);
                advance(group.name);
            }
            case CONSUMER_HEARTBEAT ->
                decide(result -> result.setStanding(consumers.onHeartbeat(group, call.getConsumerHeartbeat())), reply);
            case COMMIT -> commit(group.name, call.getCommit(), wasEnlisted, reply);
            case FETCH -> decide(result -> result.setFetched(offsets.fetch(group, call.getFetch())), reply);
            case DELETE_OFFSETS ->
                decide(
                        result -> result.setOffsetsDeleted(
                                offsets.delete(table.named(group.name), call.getDeleteOffsets())),
                        reply);
            case KIND_NOT_SET -> reply.accept(Replies.refusing(Replies.unavailable("It does not know that call.")));
        }
    }

    void onTakeover() {
        classics.onTakeover();
    }

    /** Does what is due in the classic groups, as part of a decision. */
    void tick() {
        for (Group group : table.withClassicMembers()) {
            classics.removeLapsed(group);
            generations.advance(group);
        }
    }

    void close(Refusal why) {
        generations.close(why);
    }

    /** A decision of its own, since a reply may be held by now. If it is refused, the next tick makes it. */
    private void advance(String name) {
        journal.attempt(() -> table.find(name).ifPresent(generations::advance));
    }

    private void commit(String name, KafkaCommit request, boolean wasEnlisted, Consumer<LeaderReply> reply) {
        KafkaCommitted.Builder committed = KafkaCommitted.newBuilder();
        LongConsumer decision = serial -> committed.mergeFrom(offsets.commit(name, request, serial));
        Consumer<LeaderReply> confirm = decided -> reply.accept(
                decided.hasFailure()
                        ? decided
                        : LeaderReply.newBuilder()
                                .setKafkaGroup(KafkaGroupReply.newBuilder().setCommitted(committed))
                                .build());
        if (request.hasTransaction()) {
            transactional.commit(request.getTransaction(), wasEnlisted, decision, confirm);
        } else {
            journal.carryOut(() -> decision.accept(0), confirm);
        }
    }

    private void decide(UnaryOperator<KafkaGroupReply.Builder> decision, Consumer<LeaderReply> reply) {
        journal.answer(
                () -> LeaderReply.newBuilder()
                        .setKafkaGroup(decision.apply(KafkaGroupReply.newBuilder()))
                        .build(),
                reply);
    }
}
