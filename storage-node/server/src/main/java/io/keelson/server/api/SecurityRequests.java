package io.keelson.server.api;

import io.keelson.broker.Broker;
import io.keelson.proto.v1.ListAclsRequest;
import io.keelson.proto.v1.ListAclsResponse;
import io.keelson.proto.v1.ListQuotasRequest;
import io.keelson.proto.v1.ListQuotasResponse;
import io.keelson.proto.v1.ListUsersRequest;
import io.keelson.proto.v1.ListUsersResponse;
import java.util.function.Consumer;

/** Translates the lists of the security service. */
final class SecurityRequests {
    private SecurityRequests() {}

    static void listUsers(Broker broker, ListUsersRequest request, Consumer<ListUsersResponse> reply) {
        broker.security().listUsers(answer -> {
            ListUsersResponse.Builder response = ListUsersResponse.newBuilder();
            answer.handle(response::addAllUsers, refusal -> response.setFailure(refusal.toProto()));
            reply.accept(response.build());
        });
    }

    static void listAcls(Broker broker, ListAclsRequest request, Consumer<ListAclsResponse> reply) {
        broker.security().listAcls(answer -> {
            ListAclsResponse.Builder response = ListAclsResponse.newBuilder();
            answer.handle(response::addAllAcls, refusal -> response.setFailure(refusal.toProto()));
            reply.accept(response.build());
        });
    }

    static void listQuotas(Broker broker, ListQuotasRequest request, Consumer<ListQuotasResponse> reply) {
        broker.security().listQuotas(answer -> {
            ListQuotasResponse.Builder response = ListQuotasResponse.newBuilder();
            answer.handle(response::addAllQuotas, refusal -> response.setFailure(refusal.toProto()));
            reply.accept(response.build());
        });
    }
}
