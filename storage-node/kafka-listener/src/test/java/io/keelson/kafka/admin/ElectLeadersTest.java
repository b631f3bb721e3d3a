package io.keelson.kafka.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.KafkaNode;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.ReplicaList;
import io.keelson.quorum.image.PartitionState;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ElectLeadersRequestData.TopicPartitions;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.message.ElectLeadersResponseData.PartitionResult;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ElectLeadersTest {
    private static final byte PREFERRED = 0;
    private static final byte UNCLEAN = 1;

    private final KafkaNode controller = new KafkaNode(Map.of("auto.leader.rebalance.enable", "false"));
    private final KafkaNode second = controller.startNode(2, Map.of());
    private final KafkaNode third = controller.startNode(3, Map.of());
    private final KafkaClient client = controller.connect();

    /** Node 2 is the preferred leader of partition 0, and node 3 that of partition 1. */
    @BeforeEach
    void createOrders() {
        CreateTopicRequest request = CreateTopicRequest.newBuilder()
                .setName("orders")
                .putSettings("min.insync.replicas", "1")
                .addPlacement(ReplicaList.newBuilder().addNodes(2).addNodes(3))
                .addPlacement(ReplicaList.newBuilder().addNodes(3).addNodes(2))
                .build();
        controller.<ChangeResponse>ask(done -> controller.broker().cluster().createTopic(request, done));
        controller.loop.advance(100);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void leadershipReturnsToThePreferredReplicaOnceItIsInSync(int version) {
        second.stop();
        assertThat(elect(version, PREFERRED, "orders", 0, 1, 2))
                .containsExactly(
                        Errors.PREFERRED_LEADER_NOT_AVAILABLE,
                        Errors.ELECTION_NOT_NEEDED,
                        Errors.UNKNOWN_TOPIC_OR_PARTITION);
        restartSecond();

        assertThat(elect(version, PREFERRED, "orders", 0, 1)).containsExactly(Errors.NONE, Errors.ELECTION_NOT_NEEDED);
        assertThat(first().leader()).isEqualTo(2);
    }

    @Test
    void aRequestForAllPartitionsListsOnlyThoseThatNeededAnElection() {
        second.stop();
        restartSecond();

        ElectLeadersResponseData reply = client.call(new ElectLeadersRequestData().setTopicPartitions(null), 2);

        assertThat(reply.replicaElectionResults().get(0).partitionResult())
                .containsExactly(new PartitionResult().setPartitionId(0).setErrorMessage(null));
        assertThat(first().leader()).isEqualTo(2);
    }

    @Test
    void anUncleanElectionTakesAReplicaThatWasOutOfSync() {
        assertThat(elect(2, UNCLEAN, "orders", 0)).containsExactly(Errors.ELECTION_NOT_NEEDED);
        second.stop();
        third.stop();
        assertThat(elect(2, UNCLEAN, "orders", 0)).containsExactly(Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE);
        second.start();
        controller.loop.advance(1000);
        assertThat(first().hasLeader()).isFalse();

        assertThat(elect(2, UNCLEAN, "orders", 0, 1)).containsExactly(Errors.NONE, Errors.NONE);
        assertThat(first().leader()).isEqualTo(2);
    }

    @Test
    void anUnknownTopicOrKindOfElectionIsRefused() {
        ElectLeadersResponseData reply = client.call(new ElectLeadersRequestData().setElectionType((byte) 2), 2);

        assertThat(reply.errorCode()).isEqualTo(Errors.INVALID_REQUEST.code());
        assertThat(elect(2, PREFERRED, "absent", 0)).containsExactly(Errors.UNKNOWN_TOPIC_OR_PARTITION);
    }

    private void restartSecond() {
        second.start();
        controller.await("node 2 is back in sync", () -> first().isInSync(2));
    }

    private List<Errors> elect(int version, byte type, String topic, Integer... partitions) {
        ElectLeadersRequestData request = new ElectLeadersRequestData().setElectionType(type);
        request.topicPartitions().add(new TopicPartitions().setTopic(topic).setPartitions(List.of(partitions)));
        ElectLeadersResponseData reply = client.call(request, version);
        return reply.replicaElectionResults().get(0).partitionResult().stream()
                .map(result -> Errors.forCode(result.errorCode()))
                .toList();
    }

    private PartitionState first() {
        return controller
                .broker()
                .cluster()
                .view()
                .image()
                .topic("orders")
                .orElseThrow()
                .partitions()
                .get(0);
    }
}
