package io.keelson.kafka.groups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keelson.kafka.KafkaClient;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.v1.DescribeGroupRequest;
import io.keelson.proto.v1.DescribeGroupResponse;
import io.keelson.proto.v1.GroupKind;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestPartition;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestTopic;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GroupToolsTest extends GroupStage {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5})
    void anUnknownGroupIsDeadAndAStableOneShowsItsMembersPayloads(int version) {
        assertThat(describe(version))
                .isEqualTo(new DescribeGroupsResponseData.DescribedGroup()
                        .setGroupId(GROUP)
                        .setGroupState("Dead"));

        JoinGroupResponseData joined = client.call(joinOf(""), 3);
        assertThat(describe(version).groupState()).isEqualTo("CompletingRebalance");
        client.call(syncOf(joined), 5);

        DescribeGroupsResponseData.DescribedGroup group = describe(version);
        assertThat(List.of(group.groupState(), group.protocolType(), group.protocolData()))
                .containsExactly("Stable", "consumer", "range");
        assertThat(group.members())
                .extracting(
                        DescribedGroupMember::clientId,
                        DescribedGroupMember::memberMetadata,
                        DescribedGroupMember::memberAssignment)
                .containsExactly(tuple(KafkaClient.CLIENT_ID, SUBSCRIPTION, ASSIGNMENT));
    }

    @Test
    void theSdkIsToldWhatAClassicConsumerOwns() {
        settle(joinOf(""));

        DescribeGroupResponse group = askNatively(LeaderCall.newBuilder()
                        .setDescribeGroup(DescribeGroupRequest.newBuilder().setGroup(GROUP)))
                .getDescribeGroup();

        assertThat(group.getSummary().getKind()).isEqualTo(GroupKind.CLASSIC);
        assertThat(group.getMembers(0).getOwnedList())
                .extracting(topic -> topic.getTopic(), topic -> topic.getPartitionsList())
                .containsExactly(tuple("orders", List.of(1)));
    }

    @Test
    void anAssignedGroupIsDescribedToNewToolsWithItsPlanAndToOldOnesInTheirOwnForm() {
        beat(consumerJoinOf("a").setRackId("east"));
        beat(consumerJoinOf("b"));
        commit(commitOf("orders", 0, 1).setGroupId("audit"), 9);

        List<ConsumerGroupDescribeResponseData.DescribedGroup> groups = client.<ConsumerGroupDescribeResponseData>call(
                        new ConsumerGroupDescribeRequestData().setGroupIds(List.of(GROUP, "audit", "absent")), 1)
                .groups();

        assertThat(groups)
                .extracting(group -> Errors.forCode(group.errorCode()), group -> group.groupState())
                .containsExactly(
                        tuple(Errors.NONE, "Reconciling"),
                        tuple(Errors.GROUP_ID_NOT_FOUND, ""),
                        tuple(Errors.GROUP_ID_NOT_FOUND, ""));
        ConsumerGroupDescribeResponseData.Member a = groups.get(0).members().get(0);
        assertThat(a.rackId()).isEqualTo("east");
        assertThat(a.assignment().topicPartitions().get(0).partitions()).containsExactly(0, 1);
        assertThat(a.targetAssignment().topicPartitions().get(0).partitions()).containsExactly(0);

        DescribedGroupMember old = describe(5).members().get(0);
        assertThat(ConsumerProtocol.deserializeSubscription(ByteBuffer.wrap(old.memberMetadata()))
                        .topics())
                .containsExactly("orders");
        assertThat(ConsumerProtocol.deserializeAssignment(ByteBuffer.wrap(old.memberAssignment()))
                        .partitions())
                .containsExactly(new TopicPartition("orders", 0), new TopicPartition("orders", 1));
    }

    @Test
    void groupsAreListedByStateAndType() {
        settle(joinOf("").setProtocolType("connect"));
        beat(consumerJoinOf("a").setGroupId("modern"));
        commit(commitOf("orders", 0, 1).setGroupId("audit"), 9);

        assertThat(list(new ListGroupsRequestData(), 5))
                .containsExactlyInAnyOrder(
                        "billing connect Stable classic", "modern consumer Stable consumer", "audit  Empty classic");
        assertThat(list(new ListGroupsRequestData(), 0)).hasSize(3);
        assertThat(list(
                        new ListGroupsRequestData()
                                .setStatesFilter(List.of("STABLE", "Dead"))
                                .setTypesFilter(List.of("Classic")),
                        5))
                .containsExactly("billing connect Stable classic");
    }

    @Test
    void onlyAnEmptyGroupIsDeleted() {
        settle(joinOf(""));
        commit(commitOf("orders", 0, 1).setGroupId("audit"), 9);

        DeleteGroupsResponseData deleted =
                client.call(new DeleteGroupsRequestData().setGroupsNames(List.of(GROUP, "audit", "absent")), 2);

        assertThat(deleted.results().valuesList())
                .extracting(result -> Errors.forCode(result.errorCode()))
                .containsExactly(Errors.NON_EMPTY_GROUP, Errors.NONE, Errors.GROUP_ID_NOT_FOUND);
        assertThat(list(new ListGroupsRequestData(), 5)).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void offsetsAreDeletedOnlyOfTopicsThatNoMemberSubscribesTo(boolean isClassic) {
        assertThat(deleteOffsets("orders").errorCode()).isEqualTo(Errors.GROUP_ID_NOT_FOUND.code());
        node.createTopic("refunds", 1);
        commit(commitOf("orders", 0, 1), 9);
        commit(commitOf("refunds", 0, 2), 9);
        client.call(isClassic ? joinOf("") : consumerJoinOf("a"), 1);

        assertThat(deleteOffsets("orders", "refunds", "absent").topics().valuesList())
                .extracting(topic -> Errors.forCode(topic.partitions().find(0).errorCode()))
                .containsExactly(Errors.GROUP_SUBSCRIBED_TO_TOPIC, Errors.NONE, Errors.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(fetch(fetchOf().setTopics(null), 7))
                .extracting(partition -> partition.committedOffset())
                .containsExactly(1L);
    }

    @Test
    void noOffsetIsDeletedUnderAMemberWhoseSubscriptionCannotBeRead() {
        JoinGroupRequestData join = joinOf("");
        join.protocols().iterator().next().setMetadata(new byte[] {0, 0, 127, 0, 0, 0, -1, -1});
        settle(join);

        assertThat(deleteOffsets("orders").errorCode()).isEqualTo(Errors.NON_EMPTY_GROUP.code());
    }

    private DescribeGroupsResponseData.DescribedGroup describe(int version) {
        return client.<DescribeGroupsResponseData>call(
                        new DescribeGroupsRequestData().setGroups(List.of(GROUP)), version)
                .groups()
                .get(0);
    }

    private List<String> list(ListGroupsRequestData request, int version) {
        return client.<ListGroupsResponseData>call(request, version).groups().stream()
                .map(group ->
                        String.join(" ", group.groupId(), group.protocolType(), group.groupState(), group.groupType()))
                .toList();
    }

    private OffsetDeleteResponseData deleteOffsets(String... topics) {
        OffsetDeleteRequestData request = new OffsetDeleteRequestData().setGroupId(GROUP);
        Stream.of(topics)
                .forEach(topic -> request.topics()
                        .add(new OffsetDeleteRequestTopic()
                                .setName(topic)
                                .setPartitions(List.of(new OffsetDeleteRequestPartition()))));
        return client.call(request, 0);
    }
}
