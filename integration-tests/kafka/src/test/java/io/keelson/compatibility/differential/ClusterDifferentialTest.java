package io.keelson.compatibility.differential;

import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.message.CreateAclsRequestData;
import org.apache.kafka.common.message.DeleteAclsRequestData;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeLogDirsRequestData;
import org.apache.kafka.common.message.DescribeLogDirsRequestData.DescribableLogDirTopic;
import org.apache.kafka.common.message.DescribeLogDirsResponseData;
import org.apache.kafka.common.message.DescribeQuorumRequestData;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ElectLeadersRequestData.TopicPartitions;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.requests.CreateAclsRequest;
import org.apache.kafka.common.requests.DeleteAclsRequest;
import org.apache.kafka.common.requests.DescribeAclsRequest;
import org.apache.kafka.common.requests.DescribeQuorumRequest;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** The brokers, the quorum, the data folders, elections and ACLs. */
class ClusterDifferentialTest {
    @Scenario
    void brokers(Side side) {
        Connection node = side.anyNode();
        for (int version = 0; version <= 2; version++) {
            node.compare("version " + version, new DescribeClusterRequestData(), version);
        }
        node.compare(
                "everything",
                new DescribeClusterRequestData()
                        .setIncludeClusterAuthorizedOperations(true)
                        .setIncludeFencedBrokers(true),
                2);
        node.compare("controllers", new DescribeClusterRequestData().setEndpointType((byte) 2), 2);
        node.compare("no such type", new DescribeClusterRequestData().setEndpointType((byte) 3), 2);
    }

    @Scenario
    void quorum(Side side) {
        Connection node = side.anyNode();
        for (int version = 0; version <= 1; version++) {
            node.compare("version " + version, quorumOf("__cluster_metadata", 0), version);
            side.ignore("leaderEpoch", "highWatermark", "logEndOffset");
        }
        node.compare("version 2", quorumOf("__cluster_metadata", 0), 2);
        side.ignore("leaderEpoch", "highWatermark", "logEndOffset", "replicaDirectoryId");
        side.differs("names each voter's PEER listener", "listeners");
        node.compare("another topic", quorumOf("orders", 0), 2);
        node.compare("another partition", quorumOf("__cluster_metadata", 1), 2);
        node.compare("nothing", new DescribeQuorumRequestData(), 2);
    }

    @Scenario
    void dataFolders(Side side) {
        String topic = side.createTopic("stored", 2);
        DescribeLogDirsRequestData request = new DescribeLogDirsRequestData();
        side.anyNode().compare("nothing", request, 3);
        request.topics().add(new DescribableLogDirTopic().setTopic(topic).setPartitions(List.of(0, 1, 7)));
        request.topics().add(new DescribableLogDirTopic().setTopic("absent").setPartitions(List.of(0)));
        for (int version = 1; version <= 3; version++) {
            side.node(version)
                    .<DescribeLogDirsResponseData>compareWhen(
                            "version " + version,
                            request,
                            version,
                            reply -> reply.results().get(0).topics().stream()
                                    .anyMatch(each -> each.partitions().size() == 2));
        }
    }

    @Scenario
    void elections(Side side) {
        String topic = side.createTopic("led", 1);
        ElectLeadersRequestData request = new ElectLeadersRequestData();
        Connection node = side.anyNode();
        node.compare("nothing", request, 2);
        request.topicPartitions().add(new TopicPartitions().setTopic(topic).setPartitions(List.of(0, 1, -1)));
        request.topicPartitions().add(new TopicPartitions().setTopic("absent").setPartitions(List.of(0)));
        for (int version = 0; version <= 2; version++) {
            node.compare("version " + version, request, version);
        }
        node.compare("unclean", request.setElectionType((byte) 1), 2);

        ElectLeadersResponseData all = node.ask(new ElectLeadersRequestData().setTopicPartitions(null), 2);
        all.replicaElectionResults().removeIf(result -> !result.topic().equals(topic));
        side.compare("all partitions", all, 2);
        node.compare("no such type", request.setElectionType((byte) 2), 2);
    }

    @Scenario
    void acls(Side side) {
        AclBinding acl = new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, "orders", PatternType.LITERAL),
                new AccessControlEntry("User:a", "*", AclOperation.READ, AclPermissionType.ALLOW));
        Connection node = side.anyNode();
        for (int version = 1; version <= 3; version++) {
            node.compare(
                    "describe",
                    new DescribeAclsRequest.Builder(acl.toFilter()).build().data(),
                    version);
            node.compare(
                    "create",
                    new CreateAclsRequestData().setCreations(List.of(CreateAclsRequest.aclCreation(acl))),
                    version);
            node.compare(
                    "delete",
                    new DeleteAclsRequestData().setFilters(List.of(DeleteAclsRequest.deleteAclsFilter(acl.toFilter()))),
                    version);
        }
    }

    private static DescribeQuorumRequestData quorumOf(String topic, int partition) {
        return DescribeQuorumRequest.singletonRequest(new TopicPartition(topic, partition));
    }
}
