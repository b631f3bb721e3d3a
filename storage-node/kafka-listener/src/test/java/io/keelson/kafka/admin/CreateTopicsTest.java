package io.keelson.kafka.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.KafkaNode;
import io.keelson.kafka.protocol.Directory;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableReplicaAssignment;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopicConfig;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CreateTopicsTest {
    private final KafkaNode node = new KafkaNode(Map.of("num.partitions", "4", "log.roll.ms", "5000"));
    private final KafkaClient client = node.connect();

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5, 6, 7})
    void everyVersionCreatesATopicOnce(int version) {
        assertThat(errorOf(create(version, topic("orders").setNumPartitions(2))))
                .isEqualTo(Errors.NONE);
        assertThat(errorOf(create(version, topic("orders")))).isEqualTo(Errors.TOPIC_ALREADY_EXISTS);

        assertThat(stored("orders").orElseThrow().partitions()).hasSize(2);
    }

    @Test
    void theResultTellsWhatTheDefaultsCameTo() {
        CreatableTopicResult result = create(7, topic("__mine", "retention.ms=9"));

        assertThat(result.topicId())
                .isEqualTo(Directory.uuidOf(stored("__mine").orElseThrow().id()));
        assertThat(result.numPartitions()).isEqualTo(4);
        assertThat(result.replicationFactor()).isEqualTo((short) 1);
        assertThat(result.configs())
                .extracting(config -> config.name() + "=" + config.value() + " from " + config.configSource())
                .contains("retention.ms=9 from 1", "segment.ms=5000 from 4", "min.insync.replicas=1 from 5");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cleanup.policy=compact message.timestamp.type=CreateTime",
                "cleanup.policy=compact,delete retention.ms=172800000 min.compaction.lag.ms=86400000",
                "cleanup.policy=delete segment.bytes=52428800 retention.ms=-1 segment.index.bytes=52428800"
            })
    void theSettingsOfStreamsInternalTopicsAreAccepted(String settings) {
        create(7, topic("internal", settings.split(" ")));

        assertThat(stored("internal").orElseThrow().settings().given().entrySet())
                .map(String::valueOf)
                .containsExactlyInAnyOrder(settings.split(" "));
    }

    @Test
    void validationGivesTheResultAndCreatesNothing() {
        List<CreatableTopicResult> results =
                send(7, true, topic("fine"), topic("wide").setReplicationFactor((short) 2));

        assertThat(results)
                .map(CreateTopicsTest::errorOf)
                .containsExactly(Errors.NONE, Errors.INVALID_REPLICATION_FACTOR);
        assertThat(results.get(0).numPartitions()).isEqualTo(4);
        assertThat(stored("fine")).isEmpty();
    }

    @Test
    void anAssignmentPlacesEachPartitionWhateverItsOrder() {
        node.startNode(2, Map.of());

        create(7, assign(assign(topic("orders"), 1, 1, 2), 0, 2, 1));

        assertThat(stored("orders").orElseThrow().partitions())
                .map(PartitionState::replicas)
                .containsExactly(List.of(2, 1), List.of(1, 2));
    }

    @Test
    void eachWrongTopicIsRefusedByItselfWithAMessage() {
        CreatableTopic valueless = topic("valueless");
        valueless
                .configs()
                .add(new CreatableTopicConfig().setName("retention.ms").setValue(null));

        List<CreatableTopicResult> results = send(
                7,
                false,
                topic("twice"),
                topic("twice"),
                topic("a/b"),
                topic("__groups"),
                topic("empty").setNumPartitions(0),
                topic("mistyped", "retention=1"),
                valueless,
                assign(topic("gap"), 1, 1),
                assign(topic("stranger"), 0, 9),
                assign(topic("both").setNumPartitions(1), 0, 1),
                topic("fine"));

        assertThat(results)
                .extracting(CreatableTopicResult::name, CreateTopicsTest::errorOf)
                .containsExactly(
                        tuple("twice", Errors.INVALID_REQUEST),
                        tuple("a/b", Errors.INVALID_TOPIC_EXCEPTION),
                        tuple("__groups", Errors.INVALID_TOPIC_EXCEPTION),
                        tuple("empty", Errors.INVALID_PARTITIONS),
                        tuple("mistyped", Errors.INVALID_CONFIG),
                        tuple("valueless", Errors.INVALID_CONFIG),
                        tuple("gap", Errors.INVALID_REPLICA_ASSIGNMENT),
                        tuple("stranger", Errors.INVALID_REPLICA_ASSIGNMENT),
                        tuple("both", Errors.INVALID_REQUEST),
                        tuple("fine", Errors.NONE));
        assertThat(results).allMatch(result -> (result.errorCode() == 0) == (result.errorMessage() == null));
        assertThat(node.broker().cluster().view().image().topicsByName()).containsOnlyKeys("fine");
    }

    @Test
    void withoutAQuorumAllTheTopicsTimeOutTogetherAndNoneIsCreatedLater() {
        KafkaNode stranded = node.startNode(2, Map.of());
        stranded.lose(message -> true);
        CreatableTopic[] topics =
                IntStream.range(0, 100).mapToObj(i -> topic("t" + i)).toArray(CreatableTopic[]::new);

        CreateTopicsResponseData reply = stranded.connect().call(requestFor(topics), 7);
        stranded.lose(message -> false);
        node.loop.advance(5000);

        assertThat(reply.topics()).hasSize(100).allSatisfy(result -> {
            assertThat(errorOf(result)).isEqualTo(Errors.REQUEST_TIMED_OUT);
            assertThat(result.errorMessage()).isNotEmpty();
        });
        assertThat(node.broker().cluster().view().image().topicsByName()).isEmpty();
    }

    private CreatableTopicResult create(int version, CreatableTopic topic) {
        return send(version, false, topic).get(0);
    }

    private List<CreatableTopicResult> send(int version, boolean validateOnly, CreatableTopic... topics) {
        CreateTopicsResponseData reply = client.call(requestFor(topics).setValidateOnly(validateOnly), version);
        return List.copyOf(reply.topics());
    }

    private Optional<Topic> stored(String name) {
        return node.broker().cluster().view().image().topic(name);
    }

    private static CreateTopicsRequestData requestFor(CreatableTopic... topics) {
        CreateTopicsRequestData request = new CreateTopicsRequestData();
        request.topics().addAll(List.of(topics));
        return request;
    }

    private static CreatableTopic topic(String name, String... settings) {
        CreatableTopic topic =
                new CreatableTopic().setName(name).setNumPartitions(-1).setReplicationFactor((short) -1);
        Stream.of(settings)
                .map(setting -> setting.split("=", 2))
                .forEach(pair -> topic.configs()
                        .add(new CreatableTopicConfig().setName(pair[0]).setValue(pair[1])));
        return topic;
    }

    private static CreatableTopic assign(CreatableTopic topic, int partition, Integer... nodes) {
        topic.assignments()
                .add(new CreatableReplicaAssignment()
                        .setPartitionIndex(partition)
                        .setBrokerIds(List.of(nodes)));
        return topic;
    }

    private static Errors errorOf(CreatableTopicResult result) {
        return Errors.forCode(result.errorCode());
    }
}
