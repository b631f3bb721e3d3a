package io.keelson.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.client.admin.CoordinatorQueries;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.CommitOffsetsResponse;
import io.keelson.proto.v1.CommittedOffset;
import io.keelson.proto.v1.EndTransactionRequest;
import io.keelson.proto.v1.EndTransactionResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.FetchOffsetsRequest;
import io.keelson.proto.v1.FetchOffsetsResponse;
import io.keelson.proto.v1.InitTransactionsRequest;
import io.keelson.proto.v1.InitTransactionsResponse;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.wire.Route;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;

/** The requests of one transactional id, sent by hand, so that a story can send one late or twice. */
public final class SimulatedProducer {
    private static final int TIMEOUT_MILLIS = 600_000;

    private final SimulatedCluster cluster;
    private final TransactionRef first;

    /** Takes the transactional id. */
    public SimulatedProducer(SimulatedCluster cluster, String transactionalId) {
        this.cluster = cluster;
        InitTransactionsRequest request = InitTransactionsRequest.newBuilder()
                .setTransactionalId(transactionalId)
                .setTimeoutMillis(TIMEOUT_MILLIS)
                .setInstance(TopicId.random(new SplittableRandom(1)).toProto())
                .build();
        this.first = call(Route.INIT_TRANSACTIONS, request, InitTransactionsResponse::getFailure)
                .getNext();
    }

    public TransactionRef first() {
        return first;
    }

    /** One attempt at the transaction's first write to the partition. The text is both key and value. */
    public ProduceResult write(TransactionRef transaction, SimulatedPartition partition, String text) {
        RecordBatch batch = new BatchBuilder(128)
                .add(Batches.TIMESTAMP_MILLIS, text.getBytes(UTF_8), text.getBytes(UTF_8), List.of())
                .build(Compression.NONE, transaction.getProducerId(), (short) transaction.getProducerEpoch(), 0);
        batch.stampTransactional();
        return partition
                .produceOnceVia(partition.leader(), batch, transaction.getTransactionalId())
                .await();
    }

    public EndTransactionResponse end(TransactionRef transaction, boolean commits) {
        EndTransactionRequest request = EndTransactionRequest.newBuilder()
                .setTransaction(transaction)
                .setCommit(commits)
                .build();
        return call(Route.END_TRANSACTION, request, EndTransactionResponse::getFailure);
    }

    public void sendOffset(TransactionRef transaction, String group, SimulatedPartition partition, long offset) {
        CommitOffsetsRequest request = CommitOffsetsRequest.newBuilder()
                .setGroup(group)
                .setTransaction(transaction)
                .addOffsets(CommittedOffset.newBuilder()
                        .setPartition(partition.ref())
                        .setOffset(offset))
                .build();
        call(Route.COMMIT_OFFSETS, request, CommitOffsetsResponse::getFailure);
    }

    /** What the next owner of the partition would be told now, by whichever node has become the coordinator. */
    public FetchOffsetsResponse fetchOffset(String group, SimulatedPartition partition) {
        FetchOffsetsRequest request = FetchOffsetsRequest.newBuilder()
                .setGroup(group)
                .addPartitions(partition.ref())
                .build();
        return call(
                Route.FETCH_OFFSETS,
                request,
                response -> response.getFailure().getCode() == ErrorCode.OFFSETS_PENDING
                        ? Failure.getDefaultInstance()
                        : response.getFailure());
    }

    private <Q, R> R call(Route<Q, R> route, Q request, Function<R, Failure> failureOf) {
        return cluster.askOnSession(
                (session, reply) -> new CoordinatorQueries(session).ask(route, request, failureOf, reply));
    }
}
