package io.keelson.kafka.records;

import static io.keelson.kafka.Traffic.errorOf;
import static io.keelson.kafka.Traffic.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.KafkaNode;
import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.DeleteTopicRequest;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TopicMetadataTest {
    private final KafkaNode node =
            new KafkaNode(Map.of("auto.create.topics.enable", "true", "advertised.listeners", "KAFKA://outside:19092"));
    private final KafkaClient client = node.connect();
    private final TopicId orders = node.createTopic("orders", 2);

    @Test
    void anEmptyListMeansEveryTopicOnlyInTheFirstVersion() {
        assertThat(ask(new MetadataRequestData(), 0).topics()).hasSize(1);
        assertThat(ask(new MetadataRequestData(), 1).topics()).isEmpty();
        assertThat(ask(new MetadataRequestData().setTopics(null), 1).topics()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    void brokersHaveTheirAdvertisedAddressesAndATopicIsListedOnce(int version) {
        MetadataResponseData reply = ask(naming("orders", "orders"), version);
        assertThat(reply.brokers())
                .extracting(MetadataResponseBroker::host, MetadataResponseBroker::port)
                .containsExactly(tuple("outside", 19092));
        assertThat(reply.topics())
                .flatMap(MetadataResponseTopic::partitions)
                .extracting(MetadataResponsePartition::partitionIndex, MetadataResponsePartition::leaderId)
                .containsExactly(tuple(0, 1), tuple(1, 1));
    }

    @Test
    void aTopicIsCreatedOnlyIfTheClientAllowsAndTakesAWriteAtOnce() {
        assertThat(errorOf(ask(naming("new").setAllowAutoTopicCreation(false), 12)
                        .topics()
                        .find("new")
                        .errorCode()))
                .isEqualTo(KafkaError.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(ask(naming("new", "no/slash"), 12).topics())
                .map(topic -> errorOf(topic.errorCode()))
                .containsExactly(KafkaError.NONE, KafkaError.INVALID_TOPIC_EXCEPTION);
        write(client, "new", 0, "a");
    }

    @Test
    void aTopicThatIsCreatedAgainHasAnotherId() {
        MetadataRequestData byId = new MetadataRequestData()
                .setTopics(List.of(new MetadataRequestTopic().setName(null).setTopicId(Directory.uuidOf(orders))));
        assertThat(ask(byId, 12).topics().find("orders").partitions()).hasSize(2);

        node.<ChangeResponse>ask(done -> node.broker()
                .cluster()
                .deleteTopic(DeleteTopicRequest.newBuilder().setName("orders").build(), done));
        assertThat(ask(naming("orders"), 12).topics().find("orders").topicId())
                .isNotIn(Directory.uuidOf(orders), Uuid.ZERO_UUID);
        assertThat(ask(byId, 12).topics())
                .map(topic -> errorOf(topic.errorCode()))
                .containsExactly(KafkaError.UNKNOWN_TOPIC_ID);
    }

    @Test
    void aNodeWithItsListenerSwitchedOffIsNoBroker() {
        node.startNode(2, Map.of("kafka.listener.enable", "false"));
        node.createTopic("spread", 2);
        MetadataResponseData reply = ask(naming("spread"), 12);
        assertThat(reply.brokers()).extracting(MetadataResponseBroker::nodeId).containsExactly(1);
        assertThat(reply.topics().find("spread").partitions())
                .map(partition -> errorOf(partition.errorCode()))
                .containsExactlyInAnyOrder(KafkaError.NONE, KafkaError.LISTENER_NOT_FOUND);
    }

    @Test
    void coordinatorsComeIntoBeingWhenTheyAreFirstLookedFor() {
        assertThat(client.<FindCoordinatorResponseData>call(new FindCoordinatorRequestData().setKey("billing"), 0)
                        .port())
                .isEqualTo(19092);
        FindCoordinatorResponseData many = client.call(
                new FindCoordinatorRequestData().setKeyType((byte) 1).setCoordinatorKeys(List.of("a", "b")), 4);
        assertThat(many.coordinators())
                .extracting(found -> found.key(), found -> found.nodeId())
                .containsExactly(tuple("a", 1), tuple("b", 1));
        assertThat(errorOf(client.<FindCoordinatorResponseData>call(
                                new FindCoordinatorRequestData().setKeyType((byte) 2), 3)
                        .errorCode()))
                .isEqualTo(KafkaError.INVALID_REQUEST);
    }

    private static MetadataRequestData naming(String... topics) {
        return new MetadataRequestData()
                .setTopics(Stream.of(topics)
                        .map(name -> new MetadataRequestTopic().setName(name))
                        .toList());
    }

    private MetadataResponseData ask(MetadataRequestData request, int version) {
        return client.call(request, version);
    }
}
