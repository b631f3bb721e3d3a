package io.keelson.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.proto.v1.AbortTransactionRequest;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.CommitOffsetsResponse;
import io.keelson.proto.v1.CommittedOffset;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DeleteGroupRequest;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.DescribeStorageRequest;
import io.keelson.proto.v1.EndTransactionRequest;
import io.keelson.proto.v1.EndTransactionResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.FetchOffsetsRequest;
import io.keelson.proto.v1.FetchOffsetsResponse;
import io.keelson.proto.v1.FetchRequest;
import io.keelson.proto.v1.FetchResponse;
import io.keelson.proto.v1.GroupSummary;
import io.keelson.proto.v1.HangingTransaction;
import io.keelson.proto.v1.InitTransactionsRequest;
import io.keelson.proto.v1.InitTransactionsResponse;
import io.keelson.proto.v1.Isolation;
import io.keelson.proto.v1.ListGroupsRequest;
import io.keelson.proto.v1.ListOffsetsRequest;
import io.keelson.proto.v1.OffsetQuery;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.ProduceRequest;
import io.keelson.proto.v1.Subscribe;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.wire.Route;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CoordinatorRequestsTest {
    private final TestNode node = new TestNode(Map.of(
            "offsets.topic.num.partitions", "1",
            "transaction.state.log.num.partitions", "2",
            "offsets.topic.segment.bytes", "1024",
            "log.cleaner.backoff.ms", "100",
            "log.cleaner.delete.retention.ms", "100",
            "auto.create.topics.enable", "true"));
    private final PartitionRef orders = node.createTopic("orders", 1);

    @Test
    void eachIsolationSeesItsOwnRecordsAndNoMarkerAcrossARestart() {
        TransactionRef aborted = init();
        write(aborted, "aborted");
        TransactionRef committed = end(aborted, false).getNext();
        write(committed, "committed");
        write(end(committed, true).getNext(), "open");
        node.stop();
        node.start();

        assertThat(read(Isolation.READ_COMMITTED)).containsExactly("committed");
        assertThat(read(Isolation.READ_UNCOMMITTED)).containsExactly("aborted", "committed", "open");
        assertThat(find(OffsetQuery.newBuilder().setUnreadFrom(0))).isEqualTo(2);
        assertThat(find(OffsetQuery.newBuilder().setBound(OffsetQuery.Bound.LATEST)))
                .isEqualTo(4);
        assertThat((Long) node.gauge("broker.transactions.oldest.millis")).isPositive();

        node.loop.advance(61_000);
        assertThat(find(OffsetQuery.newBuilder().setBound(OffsetQuery.Bound.LATEST)))
                .isEqualTo(6);
        assertThat(node.gauge("broker.transactions.oldest.millis")).isEqualTo(0L);
    }

    @Test
    void aNewCoordinatorLoadsTheLastOffsetsFromACompactedLog() {
        for (int offset = 0; offset <= 100; offset++) {
            commit(commitOf(offset).setGroup(offset % 2 == 0 ? "billing" : "deleted"));
        }
        node.call(
                Route.DELETE_GROUP,
                DeleteGroupRequest.newBuilder().setGroup("deleted").build());
        node.loop.advance(1000);
        assertThat(node.call(
                                Route.DESCRIBE_STORAGE,
                                DescribeStorageRequest.newBuilder()
                                        .addPartitions(node.firstPartitionOf("__groups"))
                                        .build())
                        .getResults(0)
                        .getStorage()
                        .getCompactedEndOffset())
                .isPositive();
        node.stop();
        node.start();

        FetchOffsetsRequest fetch = FetchOffsetsRequest.newBuilder()
                .setGroup("billing")
                .addPartitions(orders)
                .build();
        assertThat(retrying(Route.FETCH_OFFSETS, fetch, FetchOffsetsResponse::getFailure)
                        .getOffsets(0)
                        .getOffset())
                .isEqualTo(100);
        assertThat(node.call(Route.LIST_GROUPS, ListGroupsRequest.getDefaultInstance())
                        .getGroupsList())
                .extracting(GroupSummary::getGroup)
                .containsExactly("billing");
    }

    @Test
    void commitsDoNotPileUpWithoutBoundBehindAStalledDisk() {
        commit(commitOf(0));
        CommitOffsetsRequest.Builder large = commitOf(1);
        large.getOffsetsBuilder(0).setMetadata("x".repeat(4096));
        node.holdDisk();
        List<Client<CommitOffsetsRequest, CommitOffsetsResponse>> calls = Stream.generate(
                        () -> node.dial(Route.COMMIT_OFFSETS))
                .limit(1100)
                .toList();
        calls.forEach(call -> call.link.send(large.build()));
        node.loop.advance(50);

        assertThat(calls.stream()
                        .flatMap(call -> call.received.stream())
                        .map(response -> response.getFailure().getCode()))
                .hasSizeBetween(100, 400)
                .containsOnly(ErrorCode.COORDINATOR_UNAVAILABLE);
        node.releaseDisk();
        assertThat(commit(commitOf(2)).hasFailure()).isFalse();
    }

    @Test
    void noClientCreatesWritesReshapesOrDeletesAnInternalTopic() {
        assertThat(node.call(
                                Route.CREATE_TOPIC,
                                CreateTopicRequest.newBuilder()
                                        .setName("__groups")
                                        .build())
                        .getFailure()
                        .getCode())
                .isEqualTo(ErrorCode.INTERNAL_TOPIC);
        commit(commitOf(0));
        AlterTopicRequest alter =
                AlterTopicRequest.newBuilder().setName("__groups").build();

        assertThat(List.of(
                        node.call(Route.PRODUCE, TestNode.writeOf(node.firstPartitionOf("__groups"), "forged"))
                                .getResults(0)
                                .getFailure(),
                        node.call(
                                        Route.ALTER_TOPIC,
                                        alter.toBuilder().setPartitions(2).build())
                                .getFailure(),
                        node.call(
                                        Route.ALTER_TOPIC,
                                        alter.toBuilder()
                                                .putSet("cleanup.policy", "delete")
                                                .build())
                                .getFailure(),
                        node.call(
                                        Route.ALTER_TOPIC,
                                        alter.toBuilder()
                                                .addReset("cleanup.policy")
                                                .build())
                                .getFailure(),
                        node.call(
                                        Route.DELETE_TOPIC,
                                        DeleteTopicRequest.newBuilder()
                                                .setName("__groups")
                                                .build())
                                .getFailure()))
                .extracting(Failure::getCode)
                .containsOnly(ErrorCode.INTERNAL_TOPIC);
    }

    @Test
    void badInputIsRefusedWithItsRemedy() {
        CommitOffsetsRequest.Builder wordy = commitOf(1);
        wordy.getOffsetsBuilder(0).setMetadata("x".repeat(4097));
        InitTransactionsRequest patient = InitTransactionsRequest.newBuilder()
                .setTransactionalId("t")
                .setTimeoutMillis(900_001)
                .build();

        assertThat(commit(wordy).getFailure().getMessage()).contains("offset.metadata.max.bytes");
        assertThat(commit(commitOf(-1)).getFailure().getMessage()).contains("cannot be -1");
        assertThat(commit(commitOf(1).setGroup("")).getFailure().getMessage()).contains("1 to 255");
        assertThat(node.call(Route.INIT_TRANSACTIONS, patient).getFailure().getMessage())
                .contains("transaction.max.timeout.ms");
    }

    @Test
    void onlyATransactionThatIsOpenAndUnknownToEveryCoordinatorCountsAsHanging() {
        TransactionRef live = init();
        write(live, "paid");

        assertThat(abortAsHanging(orders, live.getProducerId()).getMessage()).contains("does not hang");
        assertThat(List.of(
                        abortAsHanging(orders, 999),
                        abortAsHanging(orders.toBuilder().setPartition(5).build(), 999),
                        abortAsHanging(node.firstPartitionOf("__transactions"), 999)))
                .extracting(Failure::getCode)
                .containsOnly(ErrorCode.UNKNOWN_TRANSACTIONAL_ID);
        assertThat(end(live, true).getCommitted()).isTrue();
    }

    private Failure abortAsHanging(PartitionRef partition, long producerId) {
        HangingTransaction.Builder hanging =
                HangingTransaction.newBuilder().setPartition(partition).setProducerId(producerId);
        return node.call(
                        Route.ABORT_TRANSACTION,
                        AbortTransactionRequest.newBuilder().setHanging(hanging).build())
                .getFailure();
    }

    private CommitOffsetsRequest.Builder commitOf(long offset) {
        return CommitOffsetsRequest.newBuilder()
                .setGroup("billing")
                .addOffsets(CommittedOffset.newBuilder().setPartition(orders).setOffset(offset));
    }

    private CommitOffsetsResponse commit(CommitOffsetsRequest.Builder request) {
        return retrying(Route.COMMIT_OFFSETS, request.build(), CommitOffsetsResponse::getFailure);
    }

    private TransactionRef init() {
        InitTransactionsRequest.Builder request = InitTransactionsRequest.newBuilder()
                .setTransactionalId("transfers")
                .setTimeoutMillis(60_000);
        request.getInstanceBuilder();
        return retrying(Route.INIT_TRANSACTIONS, request.build(), InitTransactionsResponse::getFailure)
                .getNext();
    }

    private void write(TransactionRef transaction, String value) {
        RecordBatch batch = Batches.builderOf(value)
                .build(Compression.NONE, transaction.getProducerId(), (short) transaction.getProducerEpoch(), 0);
        batch.stampTransactional();
        ProduceRequest.Builder request =
                ProduceRequest.newBuilder().setAcks(Acks.ACKS_ALL).setTransactionalId(transaction.getTransactionalId());
        request.addBatchesBuilder().setPartition(orders).setBatch(batch.toByteString());
        assertThat(node.call(Route.PRODUCE, request.build()).getResults(0).hasFailure())
                .isFalse();
    }

    private EndTransactionResponse end(TransactionRef transaction, boolean commits) {
        return node.call(
                Route.END_TRANSACTION,
                EndTransactionRequest.newBuilder()
                        .setTransaction(transaction)
                        .setCommit(commits)
                        .build());
    }

    private List<String> read(Isolation isolation) {
        Client<FetchRequest, FetchResponse> reader = node.dial(Route.FETCH);
        reader.link.send(FetchRequest.newBuilder()
                .addSubscribe(Subscribe.newBuilder()
                        .setPartition(orders)
                        .setIsolation(isolation)
                        .setCreditBytes(1 << 20))
                .build());
        node.loop.advance(500);
        return reader.all(FetchResponse::getResultsList).stream()
                .flatMap(result ->
                        Batches.valuesOf(RecordBatch.split(
                                        ByteBuffer.wrap(result.getBatches().toByteArray())))
                                .stream())
                .toList();
    }

    private long find(OffsetQuery.Builder query) {
        query.setPartition(orders).setIsolation(Isolation.READ_COMMITTED);
        return node.call(
                        Route.LIST_OFFSETS,
                        ListOffsetsRequest.newBuilder().addQueries(query).build())
                .getAnswers(0)
                .getOffset();
    }

    /** As a client does, while the coordinator is being created or is loading. */
    private <Q, R> R retrying(Route<Q, R> route, Q request, Function<R, Failure> failure) {
        R response = node.call(route, request);
        for (int left = 20;
                left > 0 && failure.apply(response).getCode() == ErrorCode.COORDINATOR_UNAVAILABLE;
                left--) {
            node.loop.advance(50);
            response = node.call(route, request);
        }
        return response;
    }
}
