package io.keelson.coordinator;

import com.codahale.metrics.MetricRegistry;
import io.keelson.coordinator.group.GroupCoordinator;
import io.keelson.coordinator.journal.Clocks;
import io.keelson.coordinator.journal.Coordinator;
import io.keelson.coordinator.journal.Ledger;
import io.keelson.coordinator.journal.Surroundings;
import io.keelson.coordinator.transaction.TransactionCoordinator;
import io.keelson.loop.ManualLoop;
import io.keelson.model.InternalTopic;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.Enlist;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.CommittedOffset;
import io.keelson.proto.v1.DescribeGroupRequest;
import io.keelson.proto.v1.DescribeGroupResponse;
import io.keelson.proto.v1.EndTransactionRequest;
import io.keelson.proto.v1.EndTransactionResponse;
import io.keelson.proto.v1.Enrolment;
import io.keelson.proto.v1.FetchOffsetsRequest;
import io.keelson.proto.v1.GroupMember;
import io.keelson.proto.v1.InitTransactionsRequest;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.settings.NodeSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;

/** A group coordinator and a transaction coordinator on one loop, and the topic "orders" with four partitions. */
class Stage {
    static final String GROUP = "billing";
    static final String ID = "transfers";
    static final int SESSION_MILLIS = 3000;
    static final int REBALANCE_MILLIS = 5000;
    static final int TRANSACTION_MILLIS = 20_000;
    static final int MAX_EPOCH = 6;
    /** Past a retention or expiration of a minute, and the check that follows. */
    static final int PAST_EXPIRY_MILLIS = 71_000;

    final ManualLoop loop = new ManualLoop();
    final MetricRegistry metrics = new MetricRegistry();
    final FakeHost host = new FakeHost(loop);
    final Seat groups;
    final Seat transactions;

    private final Map<String, String> settings =
            new HashMap<>(Map.of("offsets.retention.minutes", "1", "transactional.id.expiration.ms", "60000"));
    private final Clocks clocks = new Clocks(loop);

    Stage() {
        this(1);
    }

    Stage(long seed) {
        Random random = new Random(seed);
        host.shape("orders", 4);
        groups = seat(InternalTopic.GROUPS, random, ledger -> new GroupCoordinator(ledger, surroundings()));
        transactions = seat(
                InternalTopic.TRANSACTIONS,
                random,
                ledger -> new TransactionCoordinator(ledger, surroundings(), MAX_EPOCH));
    }

    static LeaderCall.Builder call() {
        return LeaderCall.newBuilder();
    }

    static Enrolment.Builder enrolment() {
        return Enrolment.newBuilder()
                .addTopics("orders")
                .setSessionTimeoutMillis(SESSION_MILLIS)
                .setRebalanceTimeoutMillis(REBALANCE_MILLIS);
    }

    final void configure(String setting, long value) {
        settings.put(setting, String.valueOf(value));
        groups.failOver();
        transactions.failOver();
    }

    final PartitionId orders(int index) {
        return host.partition("orders", index);
    }

    final TestMember member(String id, Enrolment.Builder enrolment) {
        return new TestMember(groups, GROUP, id, enrolment.build());
    }

    final TestMember join(String id) {
        TestMember member = member(id, enrolment());
        member.beat().get();
        return member;
    }

    /** Has the members send heartbeats until nothing more changes. */
    final void settle(TestMember... members) {
        for (int round = 0; round < 3; round++) {
            Stream.of(members).forEach(member -> member.beat().get());
        }
    }

    /** Lets time pass, with heartbeats from these members. */
    final void pass(long millis, TestMember... members) {
        for (long left = millis; left > 0; left -= 500) {
            loop.advance(Math.min(left, 500));
            settle(members);
        }
    }

    final DescribeGroupResponse describeGroup() {
        return askToDescribeGroup().get().getDescribeGroup();
    }

    final Reply askToDescribeGroup() {
        return groups.ask(
                call().setDescribeGroup(DescribeGroupRequest.newBuilder().setGroup(GROUP)));
    }

    final List<String> memberIds() {
        return describeGroup().getMembersList().stream()
                .map(GroupMember::getMemberId)
                .toList();
    }

    /** From a client that is no member. */
    static CommitOffsetsRequest.Builder commitOf(PartitionId partition, long offset) {
        return CommitOffsetsRequest.newBuilder()
                .setGroup(GROUP)
                .addOffsets(CommittedOffset.newBuilder()
                        .setPartition(partition.toProto())
                        .setOffset(offset));
    }

    static CommitOffsetsRequest.Builder commitOf(TestMember member, PartitionId partition, long offset) {
        return commitOf(partition, offset).setMemberId(member.id).setMemberEpoch(member.epoch);
    }

    final Reply commit(CommitOffsetsRequest.Builder request) {
        return groups.ask(call().setCommitOffsets(request));
    }

    final Reply fetch(PartitionId... partitions) {
        return groups.ask(fetchOf(partitions));
    }

    static LeaderCall.Builder fetchOf(PartitionId... partitions) {
        return call().setFetchOffsets(FetchOffsetsRequest.newBuilder()
                .setGroup(GROUP)
                .addAllPartitions(
                        Stream.of(partitions).map(PartitionId::toProto).toList()));
    }

    /** Null if the group has none. */
    final Long offsetOf(PartitionId partition) {
        return fetch(partition).get().getFetchOffsets().getOffsetsList().stream()
                .map(CommittedOffset::getOffset)
                .findFirst()
                .orElse(null);
    }

    final Reply askToInit(String id, long instance) {
        return transactions.ask(call().setInitTransactions(InitTransactionsRequest.newBuilder()
                .setTransactionalId(id)
                .setTimeoutMillis(TRANSACTION_MILLIS)
                .setInstance(new TopicId(0, instance).toProto())));
    }

    final TransactionRef init(long instance) {
        return askToInit(ID, instance).get().getInitTransactions().getNext();
    }

    final Reply enlist(TransactionRef transaction, PartitionId partition) {
        return transactions.ask(enlistmentOf(transaction, partition));
    }

    static LeaderCall.Builder enlistmentOf(TransactionRef transaction, PartitionId partition) {
        return call().setEnlist(Enlist.newBuilder().setTransaction(transaction).addPartitions(partition.toProto()));
    }

    final Reply askToEnd(TransactionRef transaction, boolean commits) {
        return transactions.ask(call().setEndTransaction(EndTransactionRequest.newBuilder()
                .setTransaction(transaction)
                .setCommit(commits)));
    }

    final EndTransactionResponse end(TransactionRef transaction, boolean commits) {
        return askToEnd(transaction, commits).get().getEndTransaction();
    }

    final long count(String metric) {
        loop.advance(100);
        return metrics.counter(metric).getCount();
    }

    private Surroundings surroundings() {
        return new Surroundings(loop, clocks, NodeSettings.CATALOG.parse(settings), host, metrics);
    }

    private Seat seat(InternalTopic topic, Random random, Function<Ledger, Coordinator> factory) {
        host.shape(topic.topicName(), 1);
        Seat seat = new Seat(loop, host.partition(topic.topicName(), 0), random, factory);
        host.coordinators.put(seat.partition, (call, reply) -> seat.coordinator.answer(call, reply));
        return seat;
    }
}
