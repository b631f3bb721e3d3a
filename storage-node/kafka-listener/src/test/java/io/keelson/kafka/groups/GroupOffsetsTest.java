package io.keelson.kafka.groups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keelson.model.Answer;
import io.keelson.model.InternalTopic;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.Enlist;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.CommittedOffset;
import io.keelson.proto.v1.EndTransactionRequest;
import io.keelson.proto.v1.FetchOffsetsRequest;
import io.keelson.proto.v1.InitTransactionsRequest;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.TransactionRef;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartition;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestPartition;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestTopic;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GroupOffsetsTest extends GroupStage {
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5, 6, 7, 8, 9})
    void anOffsetComesBackWithItsMetadataAndEpochInEveryVersion(int version) {
        OffsetCommitRequestData commit = commitOf("orders", 1, 42);
        commit.topics().get(0).partitions().get(0).setCommittedMetadata("note").setCommittedLeaderEpoch(3);

        assertThat(commit(commit, version)).containsExactly(Errors.NONE);

        assertThat(fetch(fetchOf(1, 0, 7), Math.min(version - 1, 7)))
                .containsExactly(
                        new OffsetFetchResponsePartition()
                                .setPartitionIndex(1)
                                .setCommittedOffset(42)
                                .setCommittedLeaderEpoch(version >= 6 ? 3 : -1)
                                .setMetadata("note"),
                        new OffsetFetchResponsePartition().setCommittedOffset(-1),
                        new OffsetFetchResponsePartition().setPartitionIndex(7).setCommittedOffset(-1));
    }

    @Test
    void aPartitionThatIsWrongDoesNotStopTheOthers() {
        OffsetCommitRequestData commit = commitOf("orders", 0, 5);
        commit.topics().get(0).partitions().get(0).setCommittedMetadata("m".repeat(4097));
        Stream.of(commitOf("orders", 1, 6), commitOf("orders", 2, 7), commitOf("absent", 0, 8))
                .forEach(more -> commit.topics().addAll(more.topics()));

        assertThat(commit(commit, 9))
                .containsExactly(
                        Errors.OFFSET_METADATA_TOO_LARGE,
                        Errors.NONE,
                        Errors.UNKNOWN_TOPIC_OR_PARTITION,
                        Errors.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(List.of(offsetOf(0), offsetOf(1))).containsExactly(-1L, 6L);
    }

    @Test
    void aMemberThatIsOutOfDateIsToldInTheWordsOfItsVersion() {
        OffsetCommitRequestData commit =
                commitOf("orders", 0, 5).setMemberId("a").setGenerationIdOrMemberEpoch(99);
        assertThat(commit(commit, 8)).containsExactly(Errors.ILLEGAL_GENERATION);
        assertThat(commit(commit, 9)).containsExactly(Errors.GROUP_ID_NOT_FOUND);

        beat(consumerJoinOf("a"));

        assertThat(commit(commit, 9)).containsExactly(Errors.STALE_MEMBER_EPOCH);
        assertThat(commit(commitOf("orders", 0, 5), 9)).containsExactly(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void severalGroupsAreFetchedAtOnceEachWithAllItsOffsetsOrItsOwnError() {
        commit(commitOf("orders", 1, 6).setGroupId("audit"), 9);
        beat(consumerJoinOf("a"));

        OffsetFetchResponseData fetched = client.call(
                new OffsetFetchRequestData()
                        .setGroups(Stream.of("audit", GROUP, "absent", "audit")
                                .map(group -> new OffsetFetchRequestGroup()
                                        .setGroupId(group)
                                        .setMemberId("stranger")
                                        .setTopics(null))
                                .toList()),
                9);

        assertThat(fetched.groups())
                .extracting(
                        group -> Errors.forCode(group.errorCode()),
                        group -> group.topics().stream()
                                .flatMap(topic -> topic.partitions().stream())
                                .map(partition -> partition.committedOffset())
                                .toList())
                .containsExactly(
                        tuple(Errors.NONE, List.of(6L)),
                        tuple(Errors.UNKNOWN_MEMBER_ID, List.of()),
                        tuple(Errors.NONE, List.of()));
    }

    @Test
    void eachWireReadsWhatTheOtherCommitted() {
        PartitionRef first = new PartitionId(orders, 0).toProto();
        askNatively(LeaderCall.newBuilder()
                .setCommitOffsets(CommitOffsetsRequest.newBuilder()
                        .setGroup(GROUP)
                        .addOffsets(
                                CommittedOffset.newBuilder().setPartition(first).setOffset(10))));
        assertThat(offsetOf(0)).isEqualTo(10);

        commit(commitOf("orders", 0, 20), 9);

        assertThat(askNatively(LeaderCall.newBuilder()
                                .setFetchOffsets(FetchOffsetsRequest.newBuilder()
                                        .setGroup(GROUP)
                                        .addPartitions(first)))
                        .getFetchOffsets()
                        .getOffsets(0)
                        .getOffset())
                .isEqualTo(20);
    }

    @Test
    void aPendingOffsetMakesOnlyItsPartitionUnstableAndOnlyForThoseWhoAsk() {
        commit(commitOf("orders", 0, 10), 9);
        JoinGroupResponseData member = settle(joinOf(""));
        TransactionRef transaction = begin();
        TxnOffsetCommitRequestData commit = commitIn(transaction).setMemberId(member.memberId());

        assertThat(errorOf(commit.setGenerationIdOrMemberEpoch(7), 5)).isEqualTo(Errors.ILLEGAL_GENERATION);
        assertThat(errorOf(commit.setGenerationIdOrMemberEpoch(member.generationId()), 5))
                .isEqualTo(Errors.NONE);

        assertThat(offsetOf(0)).isEqualTo(10);
        assertThat(fetch(fetchOf(0, 1).setRequireStable(true), 7))
                .extracting(partition -> Errors.forCode(partition.errorCode()))
                .containsExactly(Errors.UNSTABLE_OFFSET_COMMIT, Errors.NONE);
        askTransactions(LeaderCall.newBuilder()
                .setEndTransaction(EndTransactionRequest.newBuilder()
                        .setTransaction(transaction)
                        .setCommit(true)));
        node.loop.advance(100);
        assertThat(fetch(fetchOf(0).setRequireStable(true), 7).get(0).committedOffset())
                .isEqualTo(20);
        assertThat(errorOf(commit, 5)).isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4})
    void anOlderProducerCommitsWithNoMemberOnceItHasEnlistedTheGroup(int version) {
        settle(joinOf(""));
        TransactionRef transaction = begin();
        assertThat(errorOf(commitIn(transaction), version))
                .isEqualTo(version < 4 ? Errors.INVALID_TXN_STATE : Errors.TRANSACTION_ABORTABLE);

        node.<Answer<PartitionId>>ask(done -> node.broker().coordinators().locate(InternalTopic.GROUPS, GROUP, done))
                .handle(
                        partition -> askTransactions(LeaderCall.newBuilder()
                                .setEnlist(Enlist.newBuilder()
                                        .setTransaction(transaction)
                                        .addPartitions(partition.toProto()))),
                        refusal -> {});

        assertThat(errorOf(commitIn(transaction), version)).isEqualTo(Errors.NONE);
    }

    private TransactionRef begin() {
        node.startCoordinators(InternalTopic.TRANSACTIONS);
        return askTransactions(LeaderCall.newBuilder()
                        .setInitTransactions(InitTransactionsRequest.newBuilder()
                                .setTransactionalId("transfers")
                                .setTimeoutMillis(60_000)
                                .setInstance(orders.toProto())))
                .getInitTransactions()
                .getNext();
    }

    private LeaderReply askTransactions(LeaderCall.Builder call) {
        return node.ask(done -> node.broker().coordinators().ask(InternalTopic.TRANSACTIONS, "transfers", call, done));
    }

    private static TxnOffsetCommitRequestData commitIn(TransactionRef transaction) {
        return new TxnOffsetCommitRequestData()
                .setGroupId(GROUP)
                .setTransactionalId(transaction.getTransactionalId())
                .setProducerId(transaction.getProducerId())
                .setProducerEpoch((short) transaction.getProducerEpoch())
                .setTopics(List.of(new TxnOffsetCommitRequestTopic()
                        .setName("orders")
                        .setPartitions(List.of(new TxnOffsetCommitRequestPartition().setCommittedOffset(20)))));
    }

    private Errors errorOf(TxnOffsetCommitRequestData commit, int version) {
        TxnOffsetCommitResponseData reply = client.call(commit, version);
        return Errors.forCode(reply.topics().get(0).partitions().get(0).errorCode());
    }
}
