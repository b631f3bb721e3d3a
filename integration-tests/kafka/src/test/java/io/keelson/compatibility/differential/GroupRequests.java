package io.keelson.compatibility.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestPartition;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.utils.Utils;

/** Makes the requests about one group and one topic. Unless it says otherwise, each is from no member. */
record GroupRequests(String group, String topic) {
    static final int SESSION_MILLIS = 30_000;

    /** A group, and a new topic of two partitions. */
    static GroupRequests on(Side side) {
        return new GroupRequests(side.name("group"), side.createTopic("orders", 2));
    }

    GroupRequests about(String otherGroup) {
        return new GroupRequests(otherGroup, topic);
    }

    JoinGroupRequestData join(String memberId, String... protocols) {
        JoinGroupRequestData join = new JoinGroupRequestData()
                .setGroupId(group)
                .setMemberId(memberId)
                .setSessionTimeoutMs(SESSION_MILLIS)
                .setRebalanceTimeoutMs(SESSION_MILLIS)
                .setProtocolType("consumer");
        byte[] subscription = Utils.toArray(
                ConsumerProtocol.serializeSubscription(new ConsumerPartitionAssignor.Subscription(List.of(topic))));
        for (String protocol : protocols.length == 0 ? new String[] {"range"} : protocols) {
            join.protocols()
                    .add(new JoinGroupRequestProtocol().setName(protocol).setMetadata(subscription));
        }
        return join;
    }

    /** A leader gives itself something, and the others nothing. */
    SyncGroupRequestData sync(JoinGroupResponseData member) {
        return new SyncGroupRequestData()
                .setGroupId(group)
                .setMemberId(member.memberId())
                .setGenerationId(member.generationId())
                .setProtocolType("consumer")
                .setProtocolName(member.protocolName())
                .setAssignments(List.of(new SyncGroupRequestAssignment()
                        .setMemberId(member.memberId())
                        .setAssignment(new byte[] {'a', 'l', 'l'})));
    }

    HeartbeatRequestData heartbeat(JoinGroupResponseData member) {
        return new HeartbeatRequestData()
                .setGroupId(group)
                .setMemberId(member.memberId())
                .setGenerationId(member.generationId());
    }

    LeaveGroupRequestData leave(String memberId, int version) {
        LeaveGroupRequestData leave = new LeaveGroupRequestData().setGroupId(group);
        return version < 3
                ? leave.setMemberId(memberId)
                : leave.setMembers(List.of(new LeaveGroupRequestData.MemberIdentity().setMemberId(memberId)));
    }

    ConsumerGroupHeartbeatRequestData consumerJoin(String memberId) {
        return consumerBeat(memberId, 0)
                .setRebalanceTimeoutMs(SESSION_MILLIS)
                .setSubscribedTopicNames(List.of(topic))
                .setTopicPartitions(List.of());
    }

    ConsumerGroupHeartbeatRequestData consumerBeat(String memberId, int epoch) {
        return new ConsumerGroupHeartbeatRequestData()
                .setGroupId(group)
                .setMemberId(memberId)
                .setMemberEpoch(epoch);
    }

    OffsetCommitRequestData commit(int partition, long offset, String metadata) {
        return new OffsetCommitRequestData()
                .setGroupId(group)
                .setTopics(new ArrayList<>(List.of(new OffsetCommitRequestTopic()
                        .setName(topic)
                        .setPartitions(new ArrayList<>(List.of(new OffsetCommitRequestPartition()
                                .setPartitionIndex(partition)
                                .setCommittedOffset(offset)
                                .setCommittedLeaderEpoch(0)
                                .setCommittedMetadata(metadata)))))));
    }

    OffsetCommitRequestData commitAs(String memberId, int generation) {
        return commit(0, 5, "").setMemberId(memberId).setGenerationIdOrMemberEpoch(generation);
    }

    /** With no partitions, it asks for all. */
    OffsetFetchRequestData fetch(int version, Integer... partitions) {
        boolean isOfAll = partitions.length == 0;
        if (version < 8) {
            OffsetFetchRequestTopic named =
                    new OffsetFetchRequestTopic().setName(topic).setPartitionIndexes(List.of(partitions));
            return new OffsetFetchRequestData().setGroupId(group).setTopics(isOfAll ? null : List.of(named));
        }
        OffsetFetchRequestTopics named =
                new OffsetFetchRequestTopics().setName(topic).setPartitionIndexes(List.of(partitions));
        return new OffsetFetchRequestData()
                .setGroups(List.of(
                        new OffsetFetchRequestGroup().setGroupId(group).setTopics(isOfAll ? null : List.of(named))));
    }

    OffsetDeleteRequestData deleteOffsets(int... partitions) {
        OffsetDeleteRequestData request = new OffsetDeleteRequestData().setGroupId(group);
        request.topics()
                .add(new OffsetDeleteRequestTopic()
                        .setName(topic)
                        .setPartitions(IntStream.of(partitions)
                                .mapToObj(index -> new OffsetDeleteRequestPartition().setPartitionIndex(index))
                                .toList()));
        return request;
    }

    DescribeGroupsRequestData describe() {
        return new DescribeGroupsRequestData().setGroups(List.of(group));
    }

    ConsumerGroupDescribeRequestData describeConsumers() {
        return new ConsumerGroupDescribeRequestData().setGroupIds(List.of(group));
    }

    DeleteGroupsRequestData delete() {
        return new DeleteGroupsRequestData().setGroupsNames(List.of(group));
    }

    /** Compares what the node lists of this group. */
    void compareListing(Side side, Connection node, ListGroupsRequestData request, int version) {
        ListGroupsResponseData listed = node.ask(request, version);
        listed.groups().removeIf(other -> !other.groupId().equals(group));
        side.compare("list v" + version, listed, version);
    }
}
