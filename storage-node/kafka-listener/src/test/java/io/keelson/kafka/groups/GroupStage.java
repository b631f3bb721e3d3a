package io.keelson.kafka.groups;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.KafkaNode;
import io.keelson.model.InternalTopic;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopic;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartition;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Utils;

/** A node whose coordinators have loaded, the topic "orders" with two partitions, and requests about one group. */
class GroupStage {
    static final String GROUP = "billing";
    static final int SESSION_MILLIS = 10_000;
    static final byte[] SUBSCRIPTION = Utils.toArray(
            ConsumerProtocol.serializeSubscription(new ConsumerPartitionAssignor.Subscription(List.of("orders"))));
    static final byte[] ASSIGNMENT = Utils.toArray(ConsumerProtocol.serializeAssignment(
            new ConsumerPartitionAssignor.Assignment(List.of(new TopicPartition("orders", 1)))));

    final KafkaNode node = new KafkaNode(Map.of("offsets.topic.num.partitions", "2"));
    final TopicId orders = node.createTopic("orders", 2);
    final KafkaClient client = node.connect();

    GroupStage() {
        node.startCoordinators(InternalTopic.GROUPS);
    }

    static JoinGroupRequestData joinOf(String memberId) {
        JoinGroupRequestData join = new JoinGroupRequestData()
                .setGroupId(GROUP)
                .setMemberId(memberId)
                .setSessionTimeoutMs(SESSION_MILLIS)
                .setRebalanceTimeoutMs(SESSION_MILLIS)
                .setProtocolType("consumer");
        join.protocols().add(new JoinGroupRequestProtocol().setName("range").setMetadata(SUBSCRIPTION));
        return join;
    }

    /** It gives itself {@link #ASSIGNMENT}, and others nothing. */
    static SyncGroupRequestData syncOf(JoinGroupResponseData joined) {
        return new SyncGroupRequestData()
                .setGroupId(GROUP)
                .setMemberId(joined.memberId())
                .setGenerationId(joined.generationId())
                .setAssignments(List.of(new SyncGroupRequestAssignment()
                        .setMemberId(joined.memberId())
                        .setAssignment(ASSIGNMENT)));
    }

    /** Makes a stable classic group of one member. */
    final JoinGroupResponseData settle(JoinGroupRequestData join) {
        JoinGroupResponseData joined = client.call(join, join.groupInstanceId() == null ? 3 : 9);
        assertThat(client.<SyncGroupResponseData>call(syncOf(joined), 5).errorCode())
                .isZero();
        return joined;
    }

    final Errors heartbeat(JoinGroupResponseData member, int version) {
        HeartbeatResponseData reply = client.call(
                new HeartbeatRequestData()
                        .setGroupId(GROUP)
                        .setMemberId(member.memberId())
                        .setGenerationId(member.generationId()),
                version);
        return Errors.forCode(reply.errorCode());
    }

    static ConsumerGroupHeartbeatRequestData consumerJoinOf(String memberId) {
        return new ConsumerGroupHeartbeatRequestData()
                .setGroupId(GROUP)
                .setMemberId(memberId)
                .setRebalanceTimeoutMs(SESSION_MILLIS)
                .setSubscribedTopicNames(List.of("orders"))
                .setTopicPartitions(List.of());
    }

    final ConsumerGroupHeartbeatResponseData beat(ConsumerGroupHeartbeatRequestData request) {
        return client.call(request, 1);
    }

    /** From a caller that is no member. */
    static OffsetCommitRequestData commitOf(String topic, int partition, long offset) {
        return new OffsetCommitRequestData()
                .setGroupId(GROUP)
                .setTopics(new ArrayList<>(List.of(new OffsetCommitRequestTopic()
                        .setName(topic)
                        .setPartitions(List.of(new OffsetCommitRequestPartition()
                                .setPartitionIndex(partition)
                                .setCommittedOffset(offset))))));
    }

    final List<Errors> commit(OffsetCommitRequestData request, int version) {
        return client.<OffsetCommitResponseData>call(request, version).topics().stream()
                .flatMap(topic -> topic.partitions().stream())
                .map(partition -> Errors.forCode(partition.errorCode()))
                .toList();
    }

    static OffsetFetchRequestData fetchOf(Integer... partitions) {
        return new OffsetFetchRequestData()
                .setGroupId(GROUP)
                .setTopics(List.of(
                        new OffsetFetchRequestTopic().setName("orders").setPartitionIndexes(List.of(partitions))));
    }

    final List<OffsetFetchResponsePartition> fetch(OffsetFetchRequestData request, int version) {
        return client.<OffsetFetchResponseData>call(request, version).topics().stream()
                .flatMap(topic -> topic.partitions().stream())
                .toList();
    }

    final long offsetOf(int partition) {
        return fetch(fetchOf(partition), 7).get(0).committedOffset();
    }

    /** As the SDK does. */
    final LeaderReply askNatively(LeaderCall.Builder call) {
        return node.ask(done -> node.broker().coordinators().ask(InternalTopic.GROUPS, GROUP, call, done));
    }
}
