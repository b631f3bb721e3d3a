package io.keelson.server.api;

import io.keelson.broker.Broker;
import io.keelson.proto.peer.v1.MemberStatus;
import io.keelson.proto.peer.v1.QuorumStatus;
import io.keelson.proto.v1.CheckStopRequest;
import io.keelson.proto.v1.CheckStopResponse;
import io.keelson.proto.v1.DescribeActivityRequest;
import io.keelson.proto.v1.DescribeActivityResponse;
import io.keelson.proto.v1.DescribeQuorumRequest;
import io.keelson.proto.v1.DescribeQuorumResponse;
import io.keelson.proto.v1.ListClusterSettingsRequest;
import io.keelson.proto.v1.ListClusterSettingsResponse;
import io.keelson.proto.v1.QuorumMember;
import java.util.function.Consumer;

/** Translates the looks of the operations service. */
final class OperatorRequests {
    private OperatorRequests() {}

    static void checkStop(Broker broker, CheckStopRequest request, Consumer<CheckStopResponse> reply) {
        broker.operator().checkStop(request.getNodeIdsList(), answer -> {
            CheckStopResponse.Builder response = CheckStopResponse.newBuilder();
            answer.handle(response::addAllRisks, refusal -> response.setFailure(refusal.toProto()));
            reply.accept(response.build());
        });
    }

    static void listSettings(
            Broker broker, ListClusterSettingsRequest request, Consumer<ListClusterSettingsResponse> reply) {
        broker.operator().listSettings(answer -> {
            ListClusterSettingsResponse.Builder response = ListClusterSettingsResponse.newBuilder();
            answer.handle(response::addAllSettings, refusal -> response.setFailure(refusal.toProto()));
            reply.accept(response.build());
        });
    }

    static void describeActivity(
            Broker broker, DescribeActivityRequest request, Consumer<DescribeActivityResponse> reply) {
        broker.operator()
                .describeActivity()
                .handle(
                        reply,
                        refusal -> reply.accept(DescribeActivityResponse.newBuilder()
                                .setFailure(refusal.toProto())
                                .build()));
    }

    static void describeQuorum(Broker broker, DescribeQuorumRequest request, Consumer<DescribeQuorumResponse> reply) {
        broker.cluster().describeQuorum(answer -> {
            DescribeQuorumResponse.Builder response = DescribeQuorumResponse.newBuilder();
            answer.handle(status -> describe(status, response), refusal -> response.setFailure(refusal.toProto()));
            reply.accept(response.build());
        });
    }

    private static void describe(QuorumStatus status, DescribeQuorumResponse.Builder response) {
        response.setLeaderId(status.getLeaderId()).setTerm(status.getTerm()).setCommitIndex(status.getCommitIndex());
        for (MemberStatus each : status.getMembersList()) {
            QuorumMember.Builder member = response.addMembersBuilder()
                    .setNodeId(each.getMember().getNodeId())
                    .setVoter(each.getVoter());
            if (each.hasSyncedIndex()) {
                member.setSyncedIndex(each.getSyncedIndex()).setSilentMillis(each.getSilentMillis());
            }
        }
    }
}
