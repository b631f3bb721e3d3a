package io.keelson.client.produce;

import io.keelson.client.FakeCluster;
import io.keelson.client.Stage;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.CommitOffsetsResponse;
import io.keelson.proto.v1.EndTransactionRequest;
import io.keelson.proto.v1.EndTransactionResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.InitTransactionsRequest;
import io.keelson.proto.v1.InitTransactionsResponse;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.wire.Closure;
import io.keelson.wire.Endpoint;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The coordinator of one transactional id, behind every node of a {@link Stage}. */
final class ScriptedCoordinator {
    enum Mood {
        ANSWER,
        DECIDE_AND_SAY_UNAVAILABLE,
        SAY_UNAVAILABLE
    }

    final List<EndTransactionRequest> ends = new ArrayList<>();
    final List<CommitOffsetsRequest> offsets = new ArrayList<>();
    final List<InitTransactionsRequest> inits = new ArrayList<>();
    Mood mood = Mood.ANSWER;

    /** How it refuses offsets, if it does. */
    ErrorCode offsetsRefusal;

    TransactionRef current = TransactionRef.newBuilder()
            .setTransactionalId("till")
            .setProducerId(7)
            .build();

    private final Stage stage;
    private TransactionRef ended;
    private EndTransactionResponse.Builder verdict;

    ScriptedCoordinator(Stage stage) {
        this.stage = stage;
        stage.cluster.nodes.values().forEach(node -> {
            Map<Route<?, ?>, Endpoint<?, ?>> endpoints = new LinkedHashMap<>();
            Stream.concat(
                            node.endpoints().stream(),
                            Stream.of(
                                    unary(Route.INIT_TRANSACTIONS, this::init),
                                    unary(Route.END_TRANSACTION, this::end),
                                    unary(Route.COMMIT_OFFSETS, this::commit)))
                    .forEach(endpoint -> endpoints.put(endpoint.route(), endpoint));
            stage.network.kill(node.address);
            stage.network.listen(node.address, List.copyOf(endpoints.values()));
        });
    }

    void decide(boolean commits, String cause) {
        ended = current;
        current = current.toBuilder()
                .setProducerEpoch(current.getProducerEpoch() + 1)
                .build();
        verdict = EndTransactionResponse.newBuilder()
                .setCommitted(commits)
                .setAbortCause(cause)
                .setNext(current);
    }

    /** Another producer takes the id, and has yet to end a transaction. */
    void supersede() {
        verdict.clearNext();
    }

    private InitTransactionsResponse init(InitTransactionsRequest request) {
        inits.add(request);
        InitTransactionsResponse.Builder response = InitTransactionsResponse.newBuilder();
        return (mood == Mood.ANSWER ? response.setNext(current) : response.setFailure(unavailable())).build();
    }

    private EndTransactionResponse end(EndTransactionRequest request) {
        ends.add(request);
        if (mood != Mood.SAY_UNAVAILABLE && request.getTransaction().equals(current)) {
            decide(request.getCommit(), "");
        }
        if (mood == Mood.ANSWER && request.getTransaction().equals(ended)) {
            return verdict.build();
        }
        return EndTransactionResponse.newBuilder()
                .setFailure(mood == Mood.ANSWER ? FakeCluster.failure(ErrorCode.PRODUCER_FENCED) : unavailable())
                .build();
    }

    private CommitOffsetsResponse commit(CommitOffsetsRequest request) {
        offsets.add(request);
        CommitOffsetsResponse.Builder response = CommitOffsetsResponse.newBuilder();
        return (offsetsRefusal == null ? response : response.setFailure(FakeCluster.failure(offsetsRefusal))).build();
    }

    private static Failure unavailable() {
        return FakeCluster.failure(ErrorCode.COORDINATOR_UNAVAILABLE);
    }

    private <Q, R> Endpoint<Q, R> unary(Route<Q, R> route, Function<Q, R> answer) {
        return new Endpoint<>(route, List.of(stage.loop), (loop, link) -> new Link.Listener<Q>() {
            @Override
            public void onMessage(Q request) {
                link.send(answer.apply(request));
                link.close();
            }

            @Override
            public void onClosed(Closure closure) {}
        });
    }
}
