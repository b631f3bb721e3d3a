package io.keelson.kafka.groups;

import static io.keelson.kafka.groups.Coordination.about;
import static io.keelson.kafka.groups.Coordination.claimOf;
import static io.keelson.kafka.groups.Coordination.orEmpty;
import static io.keelson.kafka.groups.Coordination.orNull;

import com.google.protobuf.ByteString;
import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.proto.peer.v1.Claim;
import io.keelson.proto.peer.v1.ClassicEnrolment;
import io.keelson.proto.peer.v1.ClassicJoin;
import io.keelson.proto.peer.v1.ClassicJoined;
import io.keelson.proto.peer.v1.ClassicLeave;
import io.keelson.proto.peer.v1.ClassicSync;
import io.keelson.proto.peer.v1.ClassicSynced;
import io.keelson.proto.v1.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;

/** JoinGroup, SyncGroup, Heartbeat and LeaveGroup. */
final class ClassicMembership {
    private static final int FIRST_JOIN_WITH_INVITATION = 4;
    private static final int FIRST_JOIN_WITH_NULL_PROTOCOL = 7;
    private static final int FIRST_JOIN_WITH_SKIP_ASSIGNMENT = 9;
    private static final int FIRST_LEAVE_OF_SEVERAL = 3;

    private static final Map<ErrorCode, KafkaError> JOIN_ERRORS = Map.of(
            ErrorCode.INVALID_SETTING, KafkaError.INVALID_SESSION_TIMEOUT,
            ErrorCode.COORDINATOR_FULL, KafkaError.GROUP_MAX_SIZE_REACHED);

    private ClassicMembership() {}

    static void join(Caller caller, JoinGroupRequestData request, Consumer<JoinGroupResponseData> reply) {
        ClassicEnrolment.Builder enrolment = ClassicEnrolment.newBuilder()
                .setInstanceId(orEmpty(request.groupInstanceId()))
                .setClientId(Coordination.clientIdOf(caller))
                .setClientHost(caller.client().host())
                .setSessionTimeoutMillis(request.sessionTimeoutMs())
                .setRebalanceTimeoutMillis(
                        request.rebalanceTimeoutMs() > 0 ? request.rebalanceTimeoutMs() : request.sessionTimeoutMs());
        request.protocols()
                .forEach(protocol -> enrolment
                        .addProtocolsBuilder()
                        .setName(protocol.name())
                        .setMetadata(ByteString.copyFrom(protocol.metadata())));
        ClassicJoin.Builder join = ClassicJoin.newBuilder()
                .setMemberId(request.memberId())
                .setNeedsInvitation(caller.version() >= FIRST_JOIN_WITH_INVITATION)
                .setCanKeepAssignments(caller.version() >= FIRST_JOIN_WITH_SKIP_ASSIGNMENT)
                .setProtocolType(request.protocolType())
                .setEnrolment(enrolment);
        Coordination.ask(caller, about(request.groupId()).setJoin(join), JOIN_ERRORS, outcome -> {
            ClassicJoined joined = outcome.content().getJoined();
            if (outcome.isRefused()) {
                reply.accept(refusedJoin(
                        caller,
                        outcome.error(),
                        outcome.error() == KafkaError.NOT_COORDINATOR ? "" : request.memberId()));
            } else if (!joined.hasGeneration()) {
                reply.accept(refusedJoin(caller, KafkaError.MEMBER_ID_REQUIRED, joined.getMemberId()));
            } else {
                reply.accept(responseOf(joined));
            }
        });
    }

    static void sync(Caller caller, SyncGroupRequestData request, Consumer<SyncGroupResponseData> reply) {
        ClassicSync.Builder sync = ClassicSync.newBuilder()
                .setClaim(claimOf(request.memberId(), request.groupInstanceId(), request.generationId()));
        Optional.ofNullable(request.protocolType()).ifPresent(sync::setProtocolType);
        Optional.ofNullable(request.protocolName()).ifPresent(sync::setProtocol);
        request.assignments()
                .forEach(given -> sync.putAssignments(given.memberId(), ByteString.copyFrom(given.assignment())));
        Coordination.ask(caller, about(request.groupId()).setSync(sync), Map.of(), outcome -> {
            ClassicSynced synced = outcome.content().getSynced();
            reply.accept(new SyncGroupResponseData()
                    .setErrorCode(outcome.error().code())
                    .setProtocolType(orNull(synced.getProtocolType()))
                    .setProtocolName(outcome.isRefused() ? null : synced.getProtocol())
                    .setAssignment(synced.getAssignment().toByteArray()));
        });
    }

    static void heartbeat(Caller caller, HeartbeatRequestData request, Consumer<HeartbeatResponseData> reply) {
        Claim claim = claimOf(request.memberId(), request.groupInstanceId(), request.generationId());
        Coordination.ask(
                caller,
                about(request.groupId()).setClassicHeartbeat(claim),
                Map.of(),
                outcome -> reply.accept(
                        new HeartbeatResponseData().setErrorCode(outcome.error().code())));
    }

    static void leave(Caller caller, LeaveGroupRequestData request, Consumer<LeaveGroupResponseData> reply) {
        boolean isOfSeveral = caller.version() >= FIRST_LEAVE_OF_SEVERAL;
        List<LeaveGroupRequestData.MemberIdentity> members = isOfSeveral
                ? request.members()
                : List.of(new LeaveGroupRequestData.MemberIdentity().setMemberId(request.memberId()));
        ClassicLeave.Builder leave = ClassicLeave.newBuilder();
        members.forEach(member -> leave.addMembers(claimOf(member.memberId(), member.groupInstanceId(), -1)));
        Coordination.ask(caller, about(request.groupId()).setLeave(leave), Map.of(), outcome -> {
            LeaveGroupResponseData response =
                    new LeaveGroupResponseData().setErrorCode(outcome.error().code());
            List<ErrorCode> outcomes = outcome.content().getLeft().getOutcomesList();
            for (int i = 0; i < outcomes.size(); i++) {
                KafkaError error = outcomes.get(i) == ErrorCode.ERROR_CODE_UNSPECIFIED
                        ? KafkaError.NONE
                        : KafkaError.of(outcomes.get(i));
                if (isOfSeveral) {
                    response.members()
                            .add(new LeaveGroupResponseData.MemberResponse()
                                    .setMemberId(members.get(i).memberId())
                                    .setGroupInstanceId(members.get(i).groupInstanceId())
                                    .setErrorCode(error.code()));
                } else {
                    response.setErrorCode(error.code());
                }
            }
            reply.accept(response);
        });
    }

    private static JoinGroupResponseData refusedJoin(Caller caller, KafkaError error, String memberId) {
        return new JoinGroupResponseData()
                .setErrorCode(error.code())
                .setMemberId(memberId)
                .setProtocolName(caller.version() >= FIRST_JOIN_WITH_NULL_PROTOCOL ? null : "");
    }

    private static JoinGroupResponseData responseOf(ClassicJoined joined) {
        return new JoinGroupResponseData()
                .setMemberId(joined.getMemberId())
                .setGenerationId(joined.getGeneration())
                .setProtocolType(joined.getProtocolType())
                .setProtocolName(joined.getProtocol())
                .setLeader(joined.getLeaderId())
                .setSkipAssignment(joined.getKeepsAssignments())
                .setMembers(joined.getMembersList().stream()
                        .map(member -> new JoinGroupResponseMember()
                                .setMemberId(member.getMemberId())
                                .setGroupInstanceId(orNull(member.getInstanceId()))
                                .setMetadata(member.getMetadata().toByteArray()))
                        .toList());
    }
}
