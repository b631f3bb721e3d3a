package io.keelson.coordinator.group;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.keelson.coordinator.journal.Coordinator;
import io.keelson.coordinator.journal.Journal;
import io.keelson.coordinator.journal.Ledger;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Surroundings;
import io.keelson.coordinator.journal.Tally;
import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.GroupRecordKey;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.peer.v1.MemberRecord;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.HeartbeatRequest;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The groups of one partition of {@code __groups}, for one epoch of its leader. Owned by that partition's loop. */
public final class GroupCoordinator implements Coordinator {
    private static final long EXPIRY_MILLIS = 10_000;

    private final Surroundings around;
    private final Journal journal;
    private final Heartbeats heartbeats;
    private final GroupTable table;
    private final Rebalancing rebalancing;
    private final Roster roster;
    private final Offsets offsets;
    private final TransactionalCommits transactional;
    private final KafkaCalls kafka;
    private final Descriptions descriptions;
    private final Tally groupCount;
    private final Tally memberCount;
    private long expiredMillis;
    private boolean isMended;

    public GroupCoordinator(Ledger ledger, Surroundings around) {
        this.around = around;
        journal = new Journal(ledger, around.loop(), () -> this);
        heartbeats = new Heartbeats(journal, around);
        table = new GroupTable(journal, around, heartbeats::release);
        rebalancing = new Rebalancing(table, around);
        roster = new Roster(table, rebalancing, around);
        offsets = new Offsets(table, journal, around);
        transactional = new TransactionalCommits(offsets, journal, around.host());
        kafka = new KafkaCalls(table, journal, roster, offsets, transactional, around);
        descriptions = new Descriptions(table, offsets, around.host());
        groupCount = new Tally(around.metrics().counter("coordinator.groups"));
        memberCount = new Tally(around.metrics().counter("coordinator.group.members"));
        expiredMillis = around.clocks().awakeMillis();
    }

    @Override
    public void replay(ByteString key, @Nullable ByteString value) throws InvalidProtocolBufferException {
        table.replay(GroupRecordKey.parseFrom(key), value);
    }

    @Override
    public void answer(LeaderCall call, Consumer<LeaderReply> reply) {
        if (!isMended && !journal.decide(this::mend, reply)) {
            return;
        }
        LeaderReply.Builder result = LeaderReply.newBuilder();
        switch (call.getKindCase()) {
            case HEARTBEAT -> heartbeat(call.getHeartbeat(), reply);
            case COMMIT_OFFSETS -> commit(call.getCommitOffsets(), call.getWasEnlisted(), reply);
            case FETCH_OFFSETS ->
                journal.answer(
                        () -> result.setFetchOffsets(offsets.fetch(call.getFetchOffsets()))
                                .build(),
                        reply);
            case LIST_GROUPS ->
                journal.answer(() -> result.setListGroups(descriptions.list()).build(), reply);
            case DESCRIBE_GROUP ->
                journal.answer(
                        () -> result.setDescribeGroup(descriptions.describe(
                                        call.getDescribeGroup().getGroup()))
                                .build(),
                        reply);
            case DELETE_GROUP ->
                journal.carryOut(
                        () -> offsets.deleteGroup(
                                table.named(call.getDeleteGroup().getGroup())),
                        reply);
            case KAFKA_GROUP -> kafka.answer(call.getKafkaGroup(), call.getWasEnlisted(), reply);
            case VERDICT -> transactional.resolve(call.getVerdict(), reply);
            default -> reply.accept(Replies.refusing(Replies.unavailable("That partition coordinates groups.")));
        }
    }

    @Override
    public void tick() {
        journal.attempt(() -> {
            mend();
            roster.removeLapsed();
            rebalancing.advanceAll();
            kafka.tick();
            if (around.clocks().awakeMillis() - expiredMillis >= EXPIRY_MILLIS) {
                expiredMillis = around.clocks().awakeMillis();
                offsets.expire();
            }
        });
        groupCount.set(table.size());
        memberCount.set(Stream.concat(table.withMembers().stream(), table.withClassicMembers().stream())
                .mapToInt(Group::size)
                .sum());
    }

    @Override
    public void close(Refusal why) {
        heartbeats.close(why);
        kafka.close(why);
        groupCount.set(0);
        memberCount.set(0);
    }

    private void mend() {
        if (!isMended) {
            roster.mend();
            roster.onTakeover();
            kafka.onTakeover();
            isMended = true;
        }
    }

    private void heartbeat(HeartbeatRequest request, Consumer<LeaderReply> reply) {
        if (request.getDeparture() != Departure.STAYING) {
            journal.carryOut(() -> roster.onHeartbeat(request), reply);
            return;
        }
        Optional<MemberRecord> before = table.find(request.getGroup())
                .map(group -> group.members.get(request.getMemberId()))
                .map(Member::record);
        if (journal.decide(() -> roster.onHeartbeat(request), reply)) {
            Group group = table.named(request.getGroup());
            Member member = requireNonNull(group.members.get(request.getMemberId()));
            boolean hasNews =
                    member.epoch() != request.getMemberEpoch() || !before.equals(Optional.of(member.record()));
            int waitMillis = Math.min(request.getMaxWaitMillis(), Limits.MAX_HEARTBEAT_WAIT_MILLIS);
            heartbeats.answer(group, member, hasNews ? 0 : waitMillis, reply);
        }
    }

    private void commit(CommitOffsetsRequest request, boolean wasEnlisted, Consumer<LeaderReply> reply) {
        if (request.hasTransaction() && !request.getDryRun()) {
            transactional.commit(
                    request.getTransaction(), wasEnlisted, serial -> offsets.commit(request, serial), reply);
        } else {
            journal.carryOut(() -> offsets.commit(request, 0), reply);
        }
    }
}
