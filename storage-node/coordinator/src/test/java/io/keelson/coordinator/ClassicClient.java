package io.keelson.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.keelson.proto.peer.v1.Claim;
import io.keelson.proto.peer.v1.ClassicEnrolment;
import io.keelson.proto.peer.v1.ClassicJoin;
import io.keelson.proto.peer.v1.ClassicJoined;
import io.keelson.proto.peer.v1.ClassicLeave;
import io.keelson.proto.peer.v1.ClassicSync;
import io.keelson.proto.peer.v1.KafkaGroupCall;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.v1.ErrorCode;
import java.util.stream.Stream;

/** A member of a classic group that does only what a test tells it to, and learns from the answers. */
final class ClassicClient {
    final ClassicJoin.Builder terms = ClassicJoin.newBuilder()
            .setProtocolType("consumer")
            .setCanKeepAssignments(true)
            .setEnrolment(ClassicEnrolment.newBuilder()
                    .setSessionTimeoutMillis(Stage.SESSION_MILLIS)
                    .setRebalanceTimeoutMillis(Stage.REBALANCE_MILLIS));
    ClassicJoined joined = ClassicJoined.getDefaultInstance();
    String assignment;

    private final Seat seat;

    ClassicClient(Seat seat, String name) {
        this.seat = seat;
        terms.getEnrolmentBuilder().setClientId(name);
        offering("range");
    }

    static LeaderCall.Builder callOf(KafkaGroupCall.Builder call) {
        return Stage.call().setKafkaGroup(call.setGroup(Stage.GROUP));
    }

    /** The metadata of each is its name and the client's. */
    ClassicClient offering(String... protocols) {
        ClassicEnrolment.Builder enrolment = terms.getEnrolmentBuilder().clearProtocols();
        Stream.of(protocols)
                .forEach(protocol -> enrolment
                        .addProtocolsBuilder()
                        .setName(protocol)
                        .setMetadata(ByteString.copyFromUtf8(protocol + " of " + enrolment.getClientId())));
        return this;
    }

    ClassicClient asInstance(String instanceId) {
        terms.getEnrolmentBuilder().setInstanceId(instanceId);
        return this;
    }

    String id() {
        return joined.getMemberId();
    }

    Claim claim() {
        return Claim.newBuilder()
                .setMemberId(id())
                .setInstanceId(terms.getEnrolment().getInstanceId())
                .setGeneration(joined.getGeneration())
                .build();
    }

    Reply join() {
        return ask(KafkaGroupCall.newBuilder().setJoin(terms.setMemberId(id())));
    }

    /** A leader gives each member the metadata that it offered. */
    ClassicSync.Builder syncRequest() {
        ClassicSync.Builder sync = ClassicSync.newBuilder().setClaim(claim());
        joined.getMembersList().forEach(peer -> sync.putAssignments(peer.getMemberId(), peer.getMetadata()));
        return sync;
    }

    Reply sync() {
        return ask(KafkaGroupCall.newBuilder().setSync(syncRequest()));
    }

    ErrorCode beat() {
        return ask(KafkaGroupCall.newBuilder().setClassicHeartbeat(claim())).error();
    }

    void leave() {
        assertThat(ask(KafkaGroupCall.newBuilder()
                                .setLeave(ClassicLeave.newBuilder().addMembers(claim())))
                        .get()
                        .getKafkaGroup()
                        .getLeft()
                        .getOutcomesList())
                .containsExactly(ErrorCode.ERROR_CODE_UNSPECIFIED);
    }

    Reply ask(KafkaGroupCall.Builder call) {
        return seat.ask(callOf(call), reply -> {
            if (reply.getKafkaGroup().hasJoined()) {
                joined = reply.getKafkaGroup().getJoined();
            } else if (reply.getKafkaGroup().hasSynced()) {
                assignment = reply.getKafkaGroup().getSynced().getAssignment().toStringUtf8();
            }
        });
    }
}
