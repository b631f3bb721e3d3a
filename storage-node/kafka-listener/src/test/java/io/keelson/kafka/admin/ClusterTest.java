package io.keelson.kafka.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.KafkaNode;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.CreateAclsRequestData;
import org.apache.kafka.common.message.CreateAclsRequestData.AclCreation;
import org.apache.kafka.common.message.CreateAclsResponseData;
import org.apache.kafka.common.message.DeleteAclsRequestData;
import org.apache.kafka.common.message.DeleteAclsRequestData.DeleteAclsFilter;
import org.apache.kafka.common.message.DeleteAclsResponseData;
import org.apache.kafka.common.message.DescribeAclsRequestData;
import org.apache.kafka.common.message.DescribeAclsResponseData;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.DescribeQuorumResponseData;
import org.apache.kafka.common.message.DescribeQuorumResponseData.ReplicaState;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.DescribeQuorumRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The APIs that are about the cluster as a whole, through a node that has no vote. */
class ClusterTest {
    private final KafkaNode voter = new KafkaNode();
    private final KafkaNode node = voter.startNode(2, Map.of("broker.rack", "east"));
    private final KafkaClient client = node.connect();

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void theClusterHasItsIdAndTheBrokersThatAreUp(int version) {
        voter.startNode(3, Map.of()).stop();

        DescribeClusterResponseData reply = client.call(new DescribeClusterRequestData(), version);

        assertThat(reply.clusterId())
                .isNotEmpty()
                .isEqualTo(voter.broker().cluster().view().clusterId());
        assertThat(reply.controllerId()).isEqualTo(2);
        assertThat(reply.brokers())
                .map(broker ->
                        broker.brokerId() + " at " + broker.host() + ":" + broker.port() + " in " + broker.rack())
                .containsExactly("1 at node1:3 in null", "2 at node2:3 in east");
    }

    @Test
    void fencedBrokersAreListedOnRequestAndControllersNever() {
        voter.startNode(3, Map.of()).stop();

        DescribeClusterResponseData all =
                client.call(new DescribeClusterRequestData().setIncludeFencedBrokers(true), 2);
        DescribeClusterResponseData none = client.call(new DescribeClusterRequestData().setEndpointType((byte) 2), 2);

        assertThat(all.brokers()).map(broker -> broker.isFenced()).containsExactly(false, false, true);
        assertThat(none.errorCode()).isEqualTo(Errors.MISMATCHED_ENDPOINT_TYPE.code());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void theQuorumShowsHowFarAnObserverLags(int version) {
        KafkaNode absent = voter.startNode(3, Map.of());
        absent.lose(message -> true);
        voter.createTopic("orders", 1);

        DescribeQuorumResponseData reply = client.call(
                DescribeQuorumRequest.singletonRequest(new TopicPartition("__cluster_metadata", 0)), version);

        DescribeQuorumResponseData.PartitionData log =
                reply.topics().get(0).partitions().get(0);
        assertThat(log.leaderId()).isEqualTo(1);
        assertThat(log.highWatermark())
                .isEqualTo(voter.broker().cluster().view().image().offset());
        assertThat(log.currentVoters()).map(ReplicaState::logEndOffset).containsExactly(log.highWatermark());
        assertThat(log.observers())
                .extracting(ReplicaState::replicaId, observer -> observer.logEndOffset() == log.highWatermark())
                .containsExactly(tuple(2, true), tuple(3, false));
        assertThat(reply.nodes()).hasSize(version < 2 ? 0 : 1);
    }

    @Test
    void theQuorumHasOnePartitionAndNoFiguresWithoutALeader() {
        DescribeQuorumResponseData other =
                client.call(DescribeQuorumRequest.singletonRequest(new TopicPartition("orders", 0)), 2);
        voter.stop();
        DescribeQuorumResponseData leaderless =
                client.call(DescribeQuorumRequest.singletonRequest(new TopicPartition("__cluster_metadata", 0)), 2);

        assertThat(other.topics().get(0).partitions().get(0).errorCode())
                .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
        assertThat(leaderless.errorCode()).isEqualTo(Errors.REQUEST_TIMED_OUT.code());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void everyAclIsAnsweredWithTheErrorThatMirrorMakerExpects(int version) {
        short disabled = Errors.SECURITY_DISABLED.code();

        DescribeAclsResponseData described = client.call(new DescribeAclsRequestData(), version);
        CreateAclsResponseData created = client.call(
                new CreateAclsRequestData().setCreations(List.of(new AclCreation(), new AclCreation())), version);
        DeleteAclsResponseData deleted =
                client.call(new DeleteAclsRequestData().setFilters(List.of(new DeleteAclsFilter())), version);

        assertThat(described.errorCode()).isEqualTo(disabled);
        assertThat(created.results()).map(result -> result.errorCode()).containsExactly(disabled, disabled);
        assertThat(deleted.filterResults()).map(result -> result.errorCode()).containsExactly(disabled);
    }
}
