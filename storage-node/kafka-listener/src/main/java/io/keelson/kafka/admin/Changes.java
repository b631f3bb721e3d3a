package io.keelson.kafka.admin;

import io.keelson.broker.ClusterCalls;
import io.keelson.broker.Lookup;
import io.keelson.broker.OperatorCalls;
import io.keelson.broker.SecurityCalls;
import io.keelson.kafka.protocol.Caller;
import io.keelson.proto.v1.AlterAclsRequest;
import io.keelson.proto.v1.AlterQuotasRequest;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.AlterUsersRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.ConfigureClusterRequest;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.ElectLeaderRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.MoveReplicasRequest;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes the changes of one request to the controller, one after another. Once one has found no quorum, the rest get
 * its answer. Each would otherwise wait by itself, and could be made long after its client had given up.
 */
final class Changes {
    private final ClusterCalls cluster;
    private final SecurityCalls security;
    private final OperatorCalls operator;
    private @Nullable ChangeResponse noQuorum;

    Changes(Caller caller) {
        this.cluster = caller.broker().cluster();
        this.security = caller.broker().security();
        this.operator = caller.broker().operator();
    }

    /** Runs the work with a view that has every change acknowledged so far, if the quorum allows. */
    static void afterSync(Caller caller, Consumer<Lookup> work) {
        caller.broker().cluster().lookUp(List.of(), false, work);
    }

    void create(CreateTopicRequest request, Consumer<ChangeResponse> done) {
        make(cluster::createTopic, request, done);
    }

    void alter(AlterTopicRequest request, Consumer<ChangeResponse> done) {
        make(cluster::alterTopic, request, done);
    }

    void delete(DeleteTopicRequest request, Consumer<ChangeResponse> done) {
        make(cluster::deleteTopic, request, done);
    }

    void elect(ElectLeaderRequest request, Consumer<ChangeResponse> done) {
        make(cluster::electLeader, request, done);
    }

    void move(MoveReplicasRequest request, Consumer<ChangeResponse> done) {
        make(operator::moveReplicas, request, done);
    }

    void alter(ConfigureClusterRequest request, Consumer<ChangeResponse> done) {
        make(operator::configure, request, done);
    }

    void alter(AlterUsersRequest request, Consumer<ChangeResponse> done) {
        make(security::alterUsers, request, done);
    }

    void alter(AlterAclsRequest request, Consumer<ChangeResponse> done) {
        make(security::alterAcls, request, done);
    }

    void alter(AlterQuotasRequest request, Consumer<ChangeResponse> done) {
        make(security::alterQuotas, request, done);
    }

    private <Q> void make(BiConsumer<Q, Consumer<ChangeResponse>> call, Q request, Consumer<ChangeResponse> done) {
        if (noQuorum != null) {
            done.accept(noQuorum);
            return;
        }
        call.accept(request, response -> {
            if (response.getFailure().getCode() == ErrorCode.NO_QUORUM) {
                noQuorum = response;
            }
            done.accept(response);
        });
    }
}
