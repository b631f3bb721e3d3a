package io.keelson.kafka.groups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keelson.kafka.KafkaClient;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClassicMembershipTest extends GroupStage {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9})
    void aMemberOfEveryVersionJoinsSyncsStaysAndLeaves(int version) {
        JoinGroupResponseData joined = client.call(joinOf(""), version);
        if (version >= 4) {
            assertThat(joined.errorCode()).isEqualTo(Errors.MEMBER_ID_REQUIRED.code());
            joined = client.call(joinOf(joined.memberId()), version);
        }
        assertThat(joined.leader()).isEqualTo(joined.memberId()).startsWith(KafkaClient.CLIENT_ID + "-");
        assertThat(joined.protocolName()).isEqualTo("range");
        assertThat(joined.members().get(0).metadata()).isEqualTo(SUBSCRIPTION);

        int later = Math.min(version, 5);
        assertThat(client.<SyncGroupResponseData>call(syncOf(joined), later).assignment())
                .isEqualTo(ASSIGNMENT);
        assertThat(heartbeat(joined, Math.min(version, 4))).isEqualTo(Errors.NONE);

        assertThat(leave(joined.memberId(), later)).isEqualTo(Errors.NONE);
        assertThat(leave(joined.memberId(), later)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void aJoinIsHeldWithoutHoldingOtherConnectionsAndAMemberThatIsGivenNothingGetsEmptyBytes() {
        JoinGroupResponseData leader = settle(joinOf("").setProtocolType("connect"));
        KafkaClient other = node.connect().send(joinOf("").setProtocolType("connect"), 3);
        assertThat(heartbeat(leader, 4)).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
        assertThat(other.hasReply()).isFalse();

        JoinGroupResponseData again = client.call(joinOf(leader.memberId()).setProtocolType("connect"), 9);
        other.send(syncOf(other.receive()), 5);
        client.call(syncOf(again), 5);

        assertThat(other.<SyncGroupResponseData>receive())
                .isEqualTo(
                        new SyncGroupResponseData().setProtocolType("connect").setProtocolName("range"));
        assertThat(heartbeat(leader, 4)).isEqualTo(Errors.ILLEGAL_GENERATION);
    }

    @Test
    void aClientThatHangsUpWhileItsJoinIsHeldIsRemovedInTime() {
        JoinGroupResponseData leader = settle(joinOf(""));
        node.connect().send(joinOf(""), 3).close();
        JoinGroupResponseData again = settle(joinOf(leader.memberId()));
        assertThat(again.members()).hasSize(2);

        node.loop.advance(SESSION_MILLIS / 2);
        heartbeat(again, 4);
        node.loop.advance(SESSION_MILLIS / 2 + 200);

        assertThat(settle(joinOf(leader.memberId())).members()).hasSize(1);
    }

    @Test
    void aStaticLeaderThatRestartsSkipsTheAssignmentAndFencesItsPredecessor() {
        JoinGroupResponseData former = settle(joinOf("").setGroupInstanceId("host-1"));

        JoinGroupResponseData next = client.call(joinOf("").setGroupInstanceId("host-1"), 9);

        assertThat(next.skipAssignment()).isTrue();
        assertThat(next.generationId()).isEqualTo(former.generationId());
        assertThat(errorOf(joinOf(former.memberId()).setGroupInstanceId("host-1")))
                .isEqualTo(Errors.FENCED_INSTANCE_ID);
    }

    @Test
    void aGroupOutlivesARestartOfItsNodeWithNoRebalance() {
        JoinGroupResponseData member = settle(joinOf(""));

        node.stop();
        node.start();
        node.loop.advance(1000);

        assertThat(node.connect()
                        .<SyncGroupResponseData>call(syncOf(member).setAssignments(List.of()), 5)
                        .assignment())
                .isEqualTo(ASSIGNMENT);
    }

    @Test
    void eachKindOfWrongJoinHasItsError() {
        JoinGroupRequestData huge = joinOf("");
        huge.protocols().iterator().next().setMetadata(new byte[1 << 20]);

        assertThat(errorOf(joinOf("").setGroupId(""))).isEqualTo(Errors.INVALID_GROUP_ID);
        assertThat(errorOf(joinOf("").setGroupId("g".repeat(256)))).isEqualTo(Errors.INVALID_GROUP_ID);
        assertThat(errorOf(joinOf("").setSessionTimeoutMs(1))).isEqualTo(Errors.INVALID_SESSION_TIMEOUT);
        assertThat(errorOf(joinOf("").setProtocolType(""))).isEqualTo(Errors.INCONSISTENT_GROUP_PROTOCOL);
        assertThat(errorOf(joinOf("stranger"))).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(errorOf(joinOf("").setGroupInstanceId("i".repeat(256)))).isEqualTo(Errors.INVALID_REQUEST);
        assertThat(errorOf(huge)).isEqualTo(Errors.INVALID_REQUEST);
    }

    @Test
    void aNodeThatIsNotTheCoordinatorSaysSoAndListsNothing() {
        settle(joinOf(""));
        KafkaClient elsewhere = node.startNode(2, Map.of()).connect();

        assertThat(elsewhere.<JoinGroupResponseData>call(joinOf(""), 9).errorCode())
                .isEqualTo(Errors.NOT_COORDINATOR.code());
        assertThat(elsewhere
                        .<OffsetFetchResponseData>call(fetchOf(0), 1)
                        .topics()
                        .get(0)
                        .partitions())
                .extracting(partition -> partition.errorCode(), partition -> partition.committedOffset())
                .containsExactly(tuple(Errors.NOT_COORDINATOR.code(), -1L));
        assertThat(elsewhere.<ListGroupsResponseData>call(new ListGroupsRequestData(), 5))
                .isEqualTo(new ListGroupsResponseData());
    }

    private Errors errorOf(JoinGroupRequestData join) {
        return Errors.forCode(client.<JoinGroupResponseData>call(join, 9).errorCode());
    }

    private Errors leave(String memberId, int version) {
        LeaveGroupRequestData leave = new LeaveGroupRequestData().setGroupId(GROUP);
        if (version < 3) {
            return Errors.forCode(client.<LeaveGroupResponseData>call(leave.setMemberId(memberId), version)
                    .errorCode());
        }
        leave.members().add(new LeaveGroupRequestData.MemberIdentity().setMemberId(memberId));
        return Errors.forCode(client.<LeaveGroupResponseData>call(leave, version)
                .members()
                .get(0)
                .errorCode());
    }
}
