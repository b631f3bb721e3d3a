package io.keelson.server.api;

import static io.keelson.model.InternalTopic.GROUPS;
import static io.keelson.model.InternalTopic.TRANSACTIONS;

import com.google.protobuf.Message;
import io.keelson.broker.Broker;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.AbortTransactionRequest;
import io.keelson.proto.v1.AbortTransactionResponse;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.CommitOffsetsResponse;
import io.keelson.proto.v1.DeleteGroupRequest;
import io.keelson.proto.v1.DeleteGroupResponse;
import io.keelson.proto.v1.DescribeGroupRequest;
import io.keelson.proto.v1.DescribeGroupResponse;
import io.keelson.proto.v1.DescribeTransactionRequest;
import io.keelson.proto.v1.DescribeTransactionResponse;
import io.keelson.proto.v1.EndTransactionRequest;
import io.keelson.proto.v1.EndTransactionResponse;
import io.keelson.proto.v1.FetchOffsetsRequest;
import io.keelson.proto.v1.FetchOffsetsResponse;
import io.keelson.proto.v1.GroupSummary;
import io.keelson.proto.v1.HeartbeatRequest;
import io.keelson.proto.v1.HeartbeatResponse;
import io.keelson.proto.v1.InitTransactionsRequest;
import io.keelson.proto.v1.InitTransactionsResponse;
import io.keelson.proto.v1.ListGroupsRequest;
import io.keelson.proto.v1.ListGroupsResponse;
import io.keelson.proto.v1.ListTransactionsRequest;
import io.keelson.proto.v1.ListTransactionsResponse;
import java.util.Comparator;
import java.util.function.Consumer;
import java.util.function.Function;

/** Translates the requests of the group and transaction services. */
final class CoordinatorRequests {
    private CoordinatorRequests() {}

    static void heartbeat(Broker broker, HeartbeatRequest request, Consumer<HeartbeatResponse> done) {
        broker.coordinators()
                .ask(
                        GROUPS,
                        request.getGroup(),
                        call().setHeartbeat(request),
                        respond(LeaderReply::getHeartbeat, done));
    }

    static void commitOffsets(Broker broker, CommitOffsetsRequest request, Consumer<CommitOffsetsResponse> done) {
        broker.coordinators()
                .ask(
                        GROUPS,
                        request.getGroup(),
                        call().setCommitOffsets(request),
                        respond(reply -> CommitOffsetsResponse.getDefaultInstance(), done));
    }

    static void fetchOffsets(Broker broker, FetchOffsetsRequest request, Consumer<FetchOffsetsResponse> done) {
        broker.coordinators()
                .ask(
                        GROUPS,
                        request.getGroup(),
                        call().setFetchOffsets(request),
                        respond(LeaderReply::getFetchOffsets, done));
    }

    static void describeGroup(Broker broker, DescribeGroupRequest request, Consumer<DescribeGroupResponse> done) {
        broker.coordinators()
                .ask(
                        GROUPS,
                        request.getGroup(),
                        call().setDescribeGroup(request),
                        respond(LeaderReply::getDescribeGroup, done));
    }

    static void deleteGroup(Broker broker, DeleteGroupRequest request, Consumer<DeleteGroupResponse> done) {
        broker.coordinators()
                .ask(
                        GROUPS,
                        request.getGroup(),
                        call().setDeleteGroup(request),
                        respond(reply -> DeleteGroupResponse.getDefaultInstance(), done));
    }

    static void initTransactions(
            Broker broker, InitTransactionsRequest request, Consumer<InitTransactionsResponse> done) {
        broker.coordinators()
                .ask(
                        TRANSACTIONS,
                        request.getTransactionalId(),
                        call().setInitTransactions(request),
                        respond(LeaderReply::getInitTransactions, done));
    }

    static void endTransaction(Broker broker, EndTransactionRequest request, Consumer<EndTransactionResponse> done) {
        broker.coordinators()
                .ask(
                        TRANSACTIONS,
                        request.getTransaction().getTransactionalId(),
                        call().setEndTransaction(request),
                        respond(LeaderReply::getEndTransaction, done));
    }

    static void describeTransaction(
            Broker broker, DescribeTransactionRequest request, Consumer<DescribeTransactionResponse> done) {
        broker.coordinators()
                .ask(
                        TRANSACTIONS,
                        request.getTransactionalId(),
                        call().setDescribeTransaction(request),
                        respond(LeaderReply::getDescribeTransaction, done));
    }

    static void listGroups(Broker broker, ListGroupsRequest request, Consumer<ListGroupsResponse> done) {
        Function<LeaderReply, ListGroupsResponse> sorted = reply -> ListGroupsResponse.newBuilder()
                .addAllGroups(reply.getListGroups().getGroupsList().stream()
                        .sorted(Comparator.comparing(GroupSummary::getGroup))
                        .toList())
                .build();
        broker.coordinators().askAll(GROUPS, call().setListGroups(request), respond(sorted, done));
    }

    static void listTransactions(
            Broker broker, ListTransactionsRequest request, Consumer<ListTransactionsResponse> done) {
        Function<LeaderReply, ListTransactionsResponse> sorted = reply -> ListTransactionsResponse.newBuilder()
                .setPartial(reply.getListTransactions().getPartial())
                .addAllTransactions(reply.getListTransactions().getTransactionsList().stream()
                        .sorted(Comparator.comparing(
                                info -> info.getTransaction().getTransactionalId()))
                        .toList())
                .build();
        broker.coordinators().askAll(TRANSACTIONS, call().setListTransactions(request), respond(sorted, done));
    }

    static void abortTransaction(
            Broker broker, AbortTransactionRequest request, Consumer<AbortTransactionResponse> done) {
        if (request.hasHanging()) {
            broker.coordinators()
                    .abortHanging(
                            request.getHanging(),
                            respond(
                                    reply -> AbortTransactionResponse.newBuilder()
                                            .setAborted(!reply.hasFailure())
                                            .build(),
                                    done));
        } else {
            broker.coordinators()
                    .ask(
                            TRANSACTIONS,
                            request.getTransaction().getTransactionalId(),
                            call().setAbortTransaction(request.getTransaction()),
                            respond(LeaderReply::getAbortTransaction, done));
        }
    }

    private static LeaderCall.Builder call() {
        return LeaderCall.newBuilder();
    }

    /** Every response of these services has a field named failure, and is otherwise empty when that is set. */
    @SuppressWarnings("unchecked")
    private static <R extends Message> Consumer<LeaderReply> respond(
            Function<LeaderReply, R> content, Consumer<R> done) {
        return reply -> {
            Message.Builder response = content.apply(reply).toBuilder();
            if (reply.hasFailure()) {
                response.setField(response.getDescriptorForType().findFieldByName("failure"), reply.getFailure());
            }
            done.accept((R) response.build());
        };
    }
}
