package io.keelson.kafka.groups;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.kafka.protocol.Directory;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.v1.Enrolment;
import io.keelson.proto.v1.HeartbeatRequest;
import java.util.List;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class ConsumerMembershipTest extends GroupStage {
    @Test
    void aMemberIsSentItsAssignmentOnlyWhileItMayNotHaveIt() {
        ConsumerGroupHeartbeatResponseData joined = beat(consumerJoinOf("a"));
        assertThat(partitionsIn(joined)).containsExactly(0, 1);
        assertThat(beat(beatOf(joined)).assignment()).isNull();
        assertThat(partitionsIn(beat(consumerJoinOf("a").setMemberEpoch(joined.memberEpoch()))))
                .containsExactly(0, 1);

        beat(consumerJoinOf("b"));

        assertThat(partitionsIn(beat(beatOf(joined)))).containsExactly(0);
        assertThat(partitionsIn(beat(beatOf(joined)))).containsExactly(0);
    }

    @Test
    void aKafkaConsumerSharesAGroupWithAMemberOfTheSdk() {
        ConsumerGroupHeartbeatResponseData joined = beat(consumerJoinOf("a"));
        LeaderCall.Builder sdk = LeaderCall.newBuilder()
                .setHeartbeat(HeartbeatRequest.newBuilder()
                        .setGroup(GROUP)
                        .setMemberId("sdk")
                        .setEnrolment(Enrolment.newBuilder()
                                .addTopics("orders")
                                .setSessionTimeoutMillis(SESSION_MILLIS)
                                .setRebalanceTimeoutMillis(SESSION_MILLIS)));
        askNatively(sdk);
        ConsumerGroupHeartbeatResponseData revoked = beat(beatOf(joined));
        beat(beatOf(revoked));
        assertThat(askNatively(sdk).getHeartbeat().getAssignmentList()).isEmpty();

        beat(beatOf(revoked)
                .setTopicPartitions(List.of(new ConsumerGroupHeartbeatRequestData.TopicPartitions()
                        .setTopicId(Directory.uuidOf(orders))
                        .setPartitions(partitionsIn(revoked)))));

        assertThat(askNatively(sdk).getHeartbeat().getAssignment(0).getPartitionsList())
                .containsExactly(1);
    }

    @Test
    void aMemberOfVersionZeroIsGivenAnId() {
        ConsumerGroupHeartbeatResponseData joined = client.call(consumerJoinOf(""), 0);

        assertThat(beat(beatOf(joined).setMemberEpoch(-1)))
                .isEqualTo(new ConsumerGroupHeartbeatResponseData()
                        .setMemberId(joined.memberId())
                        .setMemberEpoch(-1));
        assertThat(errorOf(beatOf(joined))).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void aStaticMemberLeavesItsPartitionsToItsSuccessor() {
        ConsumerGroupHeartbeatResponseData joined = beat(consumerJoinOf("a").setInstanceId("host-1"));
        assertThat(errorOf(consumerJoinOf("b").setInstanceId("host-1"))).isEqualTo(Errors.UNRELEASED_INSTANCE_ID);

        beat(beatOf(joined).setMemberEpoch(-2).setInstanceId("host-1"));

        assertThat(partitionsIn(beat(consumerJoinOf("b").setInstanceId("host-1"))))
                .containsExactly(0, 1);
    }

    @Test
    void aPatternMatchesAndANameThatIsNotValidMatchesNothing() {
        assertThat(partitionsIn(beat(consumerJoinOf("a")
                        .setSubscribedTopicNames(List.of("no topic!"))
                        .setSubscribedTopicRegex(".*s")
                        .setServerAssignor("range"))))
                .containsExactly(0, 1);
    }

    @Test
    void eachKindOfWrongHeartbeatHasItsError() {
        assertThat(List.of(
                        consumerJoinOf(""),
                        consumerJoinOf("m".repeat(256)),
                        consumerJoinOf("a").setGroupId(""),
                        consumerJoinOf("a").setInstanceId(""),
                        consumerJoinOf("a").setRackId("r".repeat(256)),
                        consumerJoinOf("a").setRebalanceTimeoutMs(-1),
                        consumerJoinOf("a").setRebalanceTimeoutMs(0),
                        consumerJoinOf("a").setSubscribedTopicNames(null),
                        consumerJoinOf("a").setTopicPartitions(null),
                        consumerJoinOf("a").setMemberEpoch(-2),
                        consumerJoinOf("a").setMemberEpoch(-3)))
                .extracting(this::errorOf)
                .containsOnly(Errors.INVALID_REQUEST);
        assertThat(errorOf(consumerJoinOf("a").setServerAssignor("fair"))).isEqualTo(Errors.UNSUPPORTED_ASSIGNOR);
        assertThat(errorOf(consumerJoinOf("a").setSubscribedTopicRegex("(")))
                .isEqualTo(Errors.INVALID_REGULAR_EXPRESSION);
        assertThat(errorOf(beatOf(beat(consumerJoinOf("a"))).setMemberEpoch(99)))
                .isEqualTo(Errors.FENCED_MEMBER_EPOCH);
    }

    @Test
    void aLiveGroupOfEitherKindRefusesTheOther() {
        ConsumerGroupHeartbeatResponseData joined = beat(consumerJoinOf("a"));
        assertThat(client.<JoinGroupResponseData>call(joinOf(""), 9).errorCode())
                .isEqualTo(Errors.INCONSISTENT_GROUP_PROTOCOL.code());
        beat(beatOf(joined).setMemberEpoch(-1));

        settle(joinOf(""));

        ConsumerGroupHeartbeatResponseData refused = beat(consumerJoinOf("a"));
        assertThat(refused.errorCode()).isEqualTo(Errors.GROUP_ID_NOT_FOUND.code());
        assertThat(refused.errorMessage()).contains("classic protocol", "Stop them first");
    }

    private static ConsumerGroupHeartbeatRequestData beatOf(ConsumerGroupHeartbeatResponseData last) {
        return new ConsumerGroupHeartbeatRequestData()
                .setGroupId(GROUP)
                .setMemberId(last.memberId())
                .setMemberEpoch(last.memberEpoch());
    }

    private static List<Integer> partitionsIn(ConsumerGroupHeartbeatResponseData response) {
        return response.assignment().topicPartitions().stream()
                .flatMap(topic -> topic.partitions().stream())
                .toList();
    }

    private Errors errorOf(ConsumerGroupHeartbeatRequestData request) {
        return Errors.forCode(beat(request).errorCode());
    }
}
