package io.keelson.kafka.records;

import static io.keelson.kafka.Traffic.errorOf;
import static io.keelson.kafka.Traffic.fetch;
import static io.keelson.kafka.Traffic.partitionsOf;
import static io.keelson.kafka.Traffic.produce;
import static io.keelson.kafka.Traffic.resultOf;
import static io.keelson.kafka.Traffic.send;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.KafkaNode;
import io.keelson.kafka.Traffic;
import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.junit.jupiter.api.Test;

/** Node 1 is the controller, and each node leads one partition of the topic. */
class LeaderChangeTest {
    private final KafkaNode one = new KafkaNode();
    private final KafkaNode two = one.startNode(2, Map.of());
    private final KafkaNode three = one.startNode(3, Map.of());
    private final TopicId orders = one.createTopic("orders", 3);

    @Test
    void aClientThatComesToTheWrongNodeIsToldWhereTheLeaderIs() {
        int partition = ledBy(2);
        ProduceResponseData written = one.connect().call(produce("orders", partition, Batches.of("a")), 10);
        FetchResponseData fetched = one.connect().call(fetchOf(partition), 16);

        assertThat(errorOf(resultOf(written).errorCode())).isEqualTo(KafkaError.NOT_LEADER_OR_FOLLOWER);
        assertThat(resultOf(written).currentLeader().leaderId()).isEqualTo(2);
        assertThat(written.nodeEndpoints().find(2).host()).isEqualTo("node2");
        assertThat(partitionsOf(fetched).get(0).currentLeader().leaderId()).isEqualTo(2);
        assertThat(fetched.nodeEndpoints().find(2).host()).isEqualTo("node2");
    }

    @Test
    void theNextLeaderKnowsARetryAndHasAHigherEpoch() {
        int partition = ledBy(2);
        ProduceRequestData request = produce("orders", partition, Batches.fromProducer(7, 0, "a"));
        assertThat(send(two.connect(), request).errorCode()).isZero();
        two.stop();
        one.loop.advance(500);

        KafkaClient client = (stateOf(partition).leaderId() == 1 ? one : three).connect();
        assertThat(stateOf(partition).leaderEpoch()).isPositive();
        assertThat(send(client, request))
                .returns((short) 0, PartitionProduceResponse::errorCode)
                .returns(0L, PartitionProduceResponse::baseOffset);
        assertThat(partitionsOf(client.call(fetchOf(partition), 16)))
                .flatMap(Traffic::valuesOf)
                .containsExactly("a");
    }

    @Test
    void aLeaderWhoseFollowersAreGoneSaysThatThereAreTooFew() {
        int partition = ledBy(1);
        two.stop();
        three.stop();
        one.loop.advance(500);
        assertThat(errorOf(send(one.connect(), produce("orders", partition, Batches.of("a")))
                        .errorCode()))
                .isEqualTo(KafkaError.NOT_ENOUGH_REPLICAS);
    }

    @Test
    void aLeaderThatIsCutOffSendsItsWritersAndItsWaitingReadersAway() {
        int partition = ledBy(2);
        KafkaClient reader = two.connect();
        int session = reader.<FetchResponseData>call(fetchOf(partition).setSessionEpoch(0), 16)
                .sessionId();
        two.cutFrom(one);
        two.cutFrom(three);

        assertThat(errorOf(send(two.connect(), produce("orders", partition, Batches.of("a")))
                        .errorCode()))
                .isEqualTo(KafkaError.NOT_LEADER_OR_FOLLOWER);
        one.loop.advance(3000);
        assertThat(errorOf(send(two.connect(), produce("orders", partition, Batches.of("b")))
                        .errorCode()))
                .isEqualTo(KafkaError.NOT_LEADER_OR_FOLLOWER);
        assertThat(partitionsOf(
                        reader.call(new FetchRequestData().setSessionId(session).setSessionEpoch(1), 16)))
                .map(data -> errorOf(data.errorCode()))
                .containsExactly(KafkaError.NOT_LEADER_OR_FOLLOWER);
    }

    @Test
    void aLeaderThatIsCutOffDoesNotDenyItsSuccessorsEpoch() {
        int partition = ledBy(2);
        two.cutFrom(one);
        two.cutFrom(three);
        one.loop.advance(6000);
        OffsetForLeaderEpochRequestData request = new OffsetForLeaderEpochRequestData();
        request.topics()
                .add(new OffsetForLeaderTopic()
                        .setTopic("orders")
                        .setPartitions(List.of(new OffsetForLeaderPartition()
                                .setPartition(partition)
                                .setCurrentLeaderEpoch(0)
                                .setLeaderEpoch(1))));

        OffsetForLeaderEpochResponseData reply = two.connect().call(request, 4);
        assertThat(errorOf(reply.topics().find("orders").partitions().get(0).errorCode()))
                .isEqualTo(KafkaError.NOT_LEADER_OR_FOLLOWER);
    }

    @Test
    void aPartitionWithNoLeaderKeepsItsEpochRising() {
        one.<ChangeResponse>ask(done -> one.broker()
                .cluster()
                .createTopic(
                        CreateTopicRequest.newBuilder()
                                .setName("lone")
                                .setPartitions(3)
                                .setReplicationFactor(1)
                                .build(),
                        done));
        two.stop();
        one.loop.advance(500);

        assertThat(describe("lone"))
                .filteredOn(partition -> partition.replicaNodes().contains(2))
                .singleElement()
                .satisfies(partition -> {
                    assertThat(errorOf(partition.errorCode())).isEqualTo(KafkaError.LEADER_NOT_AVAILABLE);
                    assertThat(partition.leaderEpoch()).isPositive();
                    assertThat(partition.offlineReplicas()).containsExactly(2);
                });
    }

    private FetchRequestData fetchOf(int partition) {
        FetchRequestData request = fetch("orders", 0);
        request.topics()
                .get(0)
                .setTopicId(Directory.uuidOf(orders))
                .partitions()
                .get(0)
                .setPartition(partition);
        return request;
    }

    private int ledBy(int nodeId) {
        return IntStream.range(0, 3)
                .filter(partition -> stateOf(partition).leaderId() == nodeId)
                .findFirst()
                .orElseThrow();
    }

    private MetadataResponsePartition stateOf(int partition) {
        return describe("orders").get(partition);
    }

    private List<MetadataResponsePartition> describe(String topic) {
        return one.connect()
                .<MetadataResponseData>call(new MetadataRequestData().setTopics(null), 12)
                .topics()
                .find(topic)
                .partitions();
    }
}
