package io.keelson.kafka.admin;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.proto.peer.v1.MemberStatus;
import io.keelson.proto.peer.v1.QuorumStatus;
import io.keelson.quorum.image.NodeRegistration;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DescribeQuorumRequestData;
import org.apache.kafka.common.message.DescribeQuorumResponseData;
import org.apache.kafka.common.message.DescribeQuorumResponseData.Listener;
import org.apache.kafka.common.message.DescribeQuorumResponseData.Node;
import org.apache.kafka.common.message.DescribeQuorumResponseData.PartitionData;
import org.apache.kafka.common.message.DescribeQuorumResponseData.ReplicaState;
import org.apache.kafka.common.message.DescribeQuorumResponseData.TopicData;

/**
 * Shows the metadata log as the one partition that Kafka keeps its own in. Raft counts entries from 1 and Kafka from 0,
 * so the index of the last entry is the end offset.
 */
final class DescribeQuorum {
    private static final String TOPIC = "__cluster_metadata";
    private static final long UNKNOWN = -1;

    private DescribeQuorum() {}

    static void handle(Caller caller, DescribeQuorumRequestData request, Consumer<DescribeQuorumResponseData> reply) {
        if (!namesTheLog(request)) {
            reply.accept(unknownPartitions(request));
            return;
        }
        caller.broker()
                .cluster()
                .describeQuorum(answer -> answer.handle(
                        status -> reply.accept(describe(caller, status)),
                        refusal -> reply.accept(new DescribeQuorumResponseData()
                                .setErrorCode(Outcome.of(refusal).code())
                                .setErrorMessage(refusal.message()))));
    }

    private static boolean namesTheLog(DescribeQuorumRequestData request) {
        return request.topics()
                .equals(List.of(new DescribeQuorumRequestData.TopicData()
                        .setTopicName(TOPIC)
                        .setPartitions(List.of(new DescribeQuorumRequestData.PartitionData()))));
    }

    private static DescribeQuorumResponseData unknownPartitions(DescribeQuorumRequestData request) {
        DescribeQuorumResponseData response = new DescribeQuorumResponseData();
        request.topics()
                .forEach(topic -> response.topics()
                        .add(new TopicData()
                                .setTopicName(topic.topicName())
                                .setPartitions(topic.partitions().stream()
                                        .map(partition -> new PartitionData()
                                                .setPartitionIndex(partition.partitionIndex())
                                                .setErrorCode(KafkaError.UNKNOWN_TOPIC_OR_PARTITION.code()))
                                        .toList())));
        return response;
    }

    private static DescribeQuorumResponseData describe(Caller caller, QuorumStatus status) {
        PartitionData log = new PartitionData()
                .setLeaderId(status.getLeaderId())
                .setLeaderEpoch((int) status.getTerm())
                .setHighWatermark(status.getCommitIndex());
        DescribeQuorumResponseData response = new DescribeQuorumResponseData()
                .setTopics(List.of(new TopicData().setTopicName(TOPIC).setPartitions(List.of(log))));
        long nowMillis = caller.broker().loop().wallClockMillis();
        boolean hasIdentities = caller.version() >= 2;
        for (MemberStatus member : status.getMembersList()) {
            ReplicaState state = stateOf(member, nowMillis);
            (member.getVoter() ? log.currentVoters() : log.observers()).add(state);
            if (hasIdentities) {
                state.setReplicaDirectoryId(new Uuid(0, member.getMember().getStoreId()));
            }
            if (hasIdentities && member.getVoter()) {
                caller.directory()
                        .view()
                        .image()
                        .node(state.replicaId())
                        .ifPresent(node -> response.nodes().add(endpointOf(node)));
            }
        }
        return response;
    }

    private static ReplicaState stateOf(MemberStatus member, long nowMillis) {
        return new ReplicaState()
                .setReplicaId(member.getMember().getNodeId())
                .setLogEndOffset(member.hasSyncedIndex() ? member.getSyncedIndex() : UNKNOWN)
                .setLastFetchTimestamp(member.hasSilentMillis() ? nowMillis - member.getSilentMillis() : UNKNOWN)
                .setLastCaughtUpTimestamp(member.hasBehindMillis() ? nowMillis - member.getBehindMillis() : UNKNOWN);
    }

    private static Node endpointOf(NodeRegistration voter) {
        Node node = new Node().setNodeId(voter.id());
        node.listeners()
                .add(new Listener()
                        .setName("PEER")
                        .setHost(voter.peerAddress().host())
                        .setPort(voter.peerAddress().port()));
        return node;
    }
}
