package io.keelson.compatibility.differential;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestPartition;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestTopic;

/** OffsetCommit, TxnOffsetCommit, OffsetFetch, OffsetDelete and DeleteGroups. */
class GroupOffsetsDifferentialTest {
    @Scenario
    void eachVersionCommitsAndFetches(Side side) {
        GroupRequests group = GroupRequests.on(side);
        Connection node = side.groupCoordinator(group.group());
        for (int version = 2; version <= 9; version++) {
            node.compare("commit v" + version, group.commit(0, version, "note " + version), version);
            node.compare("fetch after v" + version, group.fetch(9, 0), 9);
        }
        for (int version = 1; version <= 9; version++) {
            node.compare("fetch v" + version, group.fetch(version, 0, 1, 7), version);
            node.compare("fetch of no topic v" + version, absentTopic(group).fetch(version, 0), version);
            side.otherThan(node).compare("fetch elsewhere v" + version, group.fetch(version, 0), version);
            if (version > 1) {
                node.compare("fetch all v" + version, group.fetch(version), version);
            }
        }
        node.compare("describe", group.describe(), 5);
        group.compareListing(side, node, new ListGroupsRequestData(), 5);
    }

    @Scenario
    void oddCommitsAreJudgedPartitionByPartition(Side side) {
        GroupRequests group = GroupRequests.on(side);
        Connection node = side.groupCoordinator(group.group());
        OffsetCommitRequestData mixed = group.commit(0, 5, "m".repeat(4097));
        Stream.of(group.commit(1, 6, null), group.commit(2, 7, ""), group.commit(-1, 7, ""))
                .forEach(more -> mixed.topics()
                        .get(0)
                        .partitions()
                        .addAll(more.topics().get(0).partitions()));
        mixed.topics().addAll(absentTopic(group).commit(0, 8, "").topics());

        node.compare("a member of no group v8", group.commitAs("a", 1), 8);
        node.compare("a member of no group v9", group.commitAs("a", 1), 9);
        side.otherThan(node).compare("elsewhere", mixed, 9);
        node.compare("mixed", mixed, 9);
        node.compare("a negative offset", group.commit(0, -5, "note"), 9);
        node.compare("a member of an empty group", group.commitAs("a", 1), 9);
        node.compare("fetch", group.fetch(9), 9);
        node.compare("a member with no generation", group.commitAs("a", -1), 9);
        node.compare("nothing", group.commit(0, 0, "").setTopics(List.of()), 9);
        side.groupCoordinator("").compare("an empty group id", group.about("").commit(0, 1, ""), 9);
        side.differs("A group id has 1 to 255 characters", "errorCode");
    }

    @Scenario
    void offsetsAndGroupsAreDeleted(Side side) {
        GroupRequests group = GroupRequests.on(side);
        Connection node = side.groupCoordinator(group.group());
        node.compare("offsets of no group", group.deleteOffsets(0), 0);
        node.compare("offsets of an empty id", group.about("").deleteOffsets(0), 0);
        node.compare("no group", group.delete(), 2);
        node.compare("describe no group", group.describe().setIncludeAuthorizedOperations(true), 5);
        node.ask(group.commit(0, 5, ""), 9);
        node.ask(group.commit(1, 6, ""), 9);

        node.compare("offsets", group.deleteOffsets(0, 7), 0);
        node.compare("offsets of no topic", absentTopic(group).deleteOffsets(0), 0);
        node.compare("what is left", group.fetch(9), 9);
        Connection other = side.otherThan(node);
        other.compare("offsets elsewhere", group.deleteOffsets(1), 0);
        other.compare("the group elsewhere", group.delete(), 2);
        other.compare("describe elsewhere", group.describe().setIncludeAuthorizedOperations(true), 5);
        node.compare("the group", group.delete(), 0);
        node.compare("nothing is left", group.fetch(9, 1), 9);

        node.ask(group.join("").setProtocolType("connect"), 3);
        node.compare("offsets of workers", group.deleteOffsets(0), 0);
    }

    @Scenario
    void aTransactionsOffsetsArePendingUntilItEnds(Side side) {
        GroupRequests group = GroupRequests.on(side);
        Connection node = side.groupCoordinator(group.group());
        Connection transactions = side.transactionCoordinator(side.name("id"));
        TxnOffsetCommitRequestData commit = begin(side, transactions, group);
        node.ask(group.commit(0, 10, ""), 9);
        JoinGroupResponseData member = node.ask(group.join(""), 3);

        node.compare("before the group is added", commit, 4);
        transactions.ask(
                new AddOffsetsToTxnRequestData()
                        .setTransactionalId(commit.transactionalId())
                        .setProducerId(commit.producerId())
                        .setProducerEpoch(commit.producerEpoch())
                        .setGroupId(group.group()),
                3);
        for (int version = 0; version <= 4; version++) {
            node.compare("of no member v" + version, commit, version);
        }
        node.compare("of a stranger", commit.duplicate().setMemberId("b").setGenerationIdOrMemberEpoch(1), 4);
        commit.setMemberId(member.memberId());
        node.compare("of another generation", commit.setGenerationIdOrMemberEpoch(7), 4);
        node.compare("of a member", commit.setGenerationIdOrMemberEpoch(1), 4);
        side.otherThan(node).compare("elsewhere", commit, 4);
        node.compare("fetch", group.fetch(7, 0, 1), 7);
        node.compare("fetch stable", group.fetch(7, 0, 1).setRequireStable(true), 7);
        node.compare("fetch all stable", group.fetch(9).setRequireStable(true), 9);

        transactions.ask(endOf(commit), 3);
        compareOnceStable(node, group);
    }

    @Scenario
    void theSecondProtocolEnlistsTheGroupAndALaterCommitWins(Side side) {
        GroupRequests group = GroupRequests.on(side);
        Connection node = side.groupCoordinator(group.group());
        Connection transactions = side.transactionCoordinator(side.name("id"));
        TxnOffsetCommitRequestData commit = begin(side, transactions, group);

        node.compare("commit", commit, 5);
        node.compare("a plain commit", group.commit(0, 3, ""), 9);
        transactions.ask(endOf(commit), 5);
        compareOnceStable(node, group);
        node.compare("after its end", commit, 5);
    }

    private static TxnOffsetCommitRequestData begin(Side side, Connection transactions, GroupRequests group) {
        InitProducerIdResponseData producer = transactions.askUntil(
                new InitProducerIdRequestData()
                        .setTransactionalId(side.name("id"))
                        .setTransactionTimeoutMs(60_000),
                4,
                reply -> reply.errorCode() == 0);
        return new TxnOffsetCommitRequestData()
                .setTransactionalId(side.name("id"))
                .setProducerId(producer.producerId())
                .setProducerEpoch(producer.producerEpoch())
                .setGroupId(group.group())
                .setTopics(List.of(new TxnOffsetCommitRequestTopic()
                        .setName(group.topic())
                        .setPartitions(IntStream.of(0, 1, 7)
                                .mapToObj(index -> new TxnOffsetCommitRequestPartition()
                                        .setPartitionIndex(index)
                                        .setCommittedOffset(20)
                                        .setCommittedMetadata("pending"))
                                .toList())));
    }

    private static EndTxnRequestData endOf(TxnOffsetCommitRequestData commit) {
        return new EndTxnRequestData()
                .setTransactionalId(commit.transactionalId())
                .setProducerId(commit.producerId())
                .setProducerEpoch(commit.producerEpoch())
                .setCommitted(true);
    }

    private static void compareOnceStable(Connection node, GroupRequests group) {
        node.<OffsetFetchResponseData>compareWhen(
                "fetch after the end",
                group.fetch(7, 0, 1).setRequireStable(true),
                7,
                reply -> reply.topics().get(0).partitions().stream().allMatch(partition -> partition.errorCode() == 0));
    }

    private static GroupRequests absentTopic(GroupRequests group) {
        return new GroupRequests(group.group(), "absent");
    }
}
