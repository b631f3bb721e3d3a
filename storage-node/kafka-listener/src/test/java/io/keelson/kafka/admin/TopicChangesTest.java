package io.keelson.kafka.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.KafkaNode;
import io.keelson.kafka.protocol.Directory;
import io.keelson.model.InternalTopic;
import io.keelson.quorum.image.MetadataImage;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsAssignment;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreatePartitionsResponseData;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsResponseData.DeletableTopicResult;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** DeleteTopics and CreatePartitions, through a node that is not the controller. */
class TopicChangesTest {
    private final KafkaNode controller = new KafkaNode();
    private final KafkaNode node = controller.startNode(2, Map.of());
    private final KafkaClient client = node.connect();
    private final Uuid orders = Directory.uuidOf(controller.createTopic("orders", 1));

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void topicsAreDeletedByName(int version) {
        controller.createTopic("twice", 1);

        DeleteTopicsResponseData reply = client.call(
                new DeleteTopicsRequestData().setTopicNames(List.of("orders", "absent", "a/b", "twice", "twice")),
                version);

        assertThat(reply.responses())
                .map(result -> Errors.forCode(result.errorCode()))
                .containsExactly(
                        Errors.NONE,
                        Errors.UNKNOWN_TOPIC_OR_PARTITION,
                        Errors.UNKNOWN_TOPIC_OR_PARTITION,
                        Errors.INVALID_REQUEST);
        assertThat(image().topicsByName()).containsOnlyKeys("twice");
    }

    @Test
    void anIdDeletesItsOwnTopicAndNoLaterNamesake() {
        assertThat(delete("orders", orders).errorCode()).isEqualTo(Errors.INVALID_REQUEST.code());
        assertThat(delete(null, Uuid.ZERO_UUID).errorCode()).isEqualTo(Errors.INVALID_REQUEST.code());

        assertThat(delete(null, orders))
                .isEqualTo(new DeletableTopicResult().setName("orders").setTopicId(orders));
        Uuid namesake = Directory.uuidOf(controller.createTopic("orders", 1));

        assertThat(delete(null, orders).errorCode()).isEqualTo(Errors.UNKNOWN_TOPIC_ID.code());
        assertThat(delete("orders", Uuid.ZERO_UUID).topicId()).isEqualTo(namesake);
    }

    @Test
    void keelsonsOwnTopicsAreNeitherDeletedNorGrown() {
        node.startCoordinators(InternalTopic.GROUPS);

        assertThat(delete("__groups", Uuid.ZERO_UUID).errorMessage()).contains("Keelson's own");
        assertThat(grow(3, false, topic("__groups", 99))).containsExactly(Errors.INVALID_TOPIC_EXCEPTION);
    }

    @Test
    void deletingTooManyAtOnceEndsTheConnectionAndDeletesNothing() {
        client.send(new DeleteTopicsRequestData().setTopicNames(Collections.nCopies(10_001, "orders")), 5);

        assertThat(client.isOpen()).isFalse();
        assertThat(image().topic("orders")).isPresent();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void partitionsAreAddedOnlyAboveThePresentCount(int version) {
        assertThat(grow(version, true, topic("orders", 5))).containsExactly(Errors.NONE);
        assertThat(grow(version, false, topic("orders", 3), topic("absent", 3)))
                .containsExactly(Errors.NONE, Errors.UNKNOWN_TOPIC_OR_PARTITION);

        assertThat(grow(version, false, topic("orders", 3))).containsExactly(Errors.INVALID_PARTITIONS);
        assertThat(grow(version, false, topic("orders", 2))).containsExactly(Errors.INVALID_PARTITIONS);
        assertThat(grow(version, false, topic("orders", 4), topic("orders", 5)))
                .containsExactly(Errors.INVALID_REQUEST);
        assertThat(image().topic("orders").orElseThrow().partitions()).hasSize(3);
    }

    @Test
    void anAssignmentCoversExactlyTheNewPartitions() {
        List<CreatePartitionsAssignment> one = List.of(new CreatePartitionsAssignment().setBrokerIds(List.of(2, 1)));

        assertThat(grow(3, false, topic("orders", 3).setAssignments(one)))
                .containsExactly(Errors.INVALID_REPLICA_ASSIGNMENT);
        assertThat(grow(3, false, topic("orders", 2).setAssignments(List.of())))
                .containsExactly(Errors.INVALID_REPLICA_ASSIGNMENT);
        assertThat(grow(3, false, topic("orders", 2).setAssignments(one))).containsExactly(Errors.NONE);

        assertThat(image().topic("orders").orElseThrow().partitions().get(1).replicas())
                .containsExactly(2, 1);
    }

    private DeletableTopicResult delete(String name, Uuid id) {
        DeleteTopicsResponseData reply = client.call(
                new DeleteTopicsRequestData()
                        .setTopics(List.of(new DeleteTopicState().setName(name).setTopicId(id))),
                6);
        return reply.responses().iterator().next();
    }

    private List<Errors> grow(int version, boolean validateOnly, CreatePartitionsTopic... topics) {
        CreatePartitionsRequestData request = new CreatePartitionsRequestData().setValidateOnly(validateOnly);
        request.topics().addAll(List.of(topics));
        CreatePartitionsResponseData reply = client.call(request, version);
        return reply.results().stream()
                .map(result -> Errors.forCode(result.errorCode()))
                .toList();
    }

    private static CreatePartitionsTopic topic(String name, int count) {
        return new CreatePartitionsTopic().setName(name).setCount(count).setAssignments(null);
    }

    private MetadataImage image() {
        return node.broker().cluster().view().image();
    }
}
