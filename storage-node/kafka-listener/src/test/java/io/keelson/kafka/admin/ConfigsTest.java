package io.keelson.kafka.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.KafkaNode;
import io.keelson.model.InternalTopic;
import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.settings.TopicSettings;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.AlterConfigsResponseData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResourceResult;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResult;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData.AlterConfigsResource;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData.AlterableConfig;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource;
import org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigsTest {
    private static final byte TOPIC = ConfigResource.Type.TOPIC.id();
    private static final byte BROKER = ConfigResource.Type.BROKER.id();

    private final KafkaNode node = new KafkaNode(Map.of("log.retention.hours", "2", "log.roll.ms", "5000"));
    private final KafkaClient client = node.connect();

    @BeforeEach
    void createOrders() {
        node.createTopic("orders", 1, "segment.ms=7", "flush.ms=9");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void defaultsAreListedTooAndEachValueHasItsSource(int version) {
        DescribeConfigsResult result = describe(client, version, requestFor(resource(TOPIC, "orders")));

        assertThat(result.configs())
                .extracting(
                        DescribeConfigsResourceResult::name,
                        DescribeConfigsResourceResult::value,
                        ConfigsTest::sourceOf)
                .contains(
                        tuple("segment.ms", "7", ConfigSource.TOPIC_CONFIG),
                        tuple("flush.ms", "9", ConfigSource.TOPIC_CONFIG),
                        tuple("retention.ms", "7200000", ConfigSource.STATIC_BROKER_CONFIG),
                        tuple("cleanup.policy", "delete", ConfigSource.DEFAULT_CONFIG),
                        tuple("min.insync.replicas", "1", ConfigSource.DEFAULT_CONFIG),
                        tuple("preallocate", "false", ConfigSource.DEFAULT_CONFIG));
        assertThat(result.configs())
                .allMatch(config -> config.value() != null
                        && !config.readOnly()
                        && config.synonyms().isEmpty());
    }

    @Test
    void synonymsTypesAndHelpComeForTheKeysThatAreAskedFor() {
        DescribeConfigsRequestData request = requestFor(resource(TOPIC, "orders")
                        .setConfigurationKeys(List.of("segment.ms", "cleanup.policy", "no.such")))
                .setIncludeSynonyms(true)
                .setIncludeDocumentation(true);

        List<DescribeConfigsResourceResult> configs =
                describe(client, 4, request).configs();

        assertThat(configs)
                .map(config -> ConfigType.forId(config.configType()))
                .containsExactly(ConfigType.LONG, ConfigType.LIST);
        assertThat(configs.get(0).documentation()).isEqualTo(TopicSettings.SEGMENT_MS.help());
        assertThat(configs.get(0).synonyms())
                .map(synonym -> synonym.name() + "=" + synonym.value() + " from " + synonym.source())
                .containsExactly("segment.ms=7 from 1", "log.roll.ms=5000 from 4", "log.roll.ms=604800000 from 5");
    }

    @Test
    void aBrokerDescribesItsOwnSettingsAsReadOnly() {
        assertThat(describe(client, 4, requestFor(resource(BROKER, "1"))).configs())
                .allMatch(DescribeConfigsResourceResult::readOnly)
                .extracting(
                        DescribeConfigsResourceResult::name,
                        DescribeConfigsResourceResult::value,
                        ConfigsTest::sourceOf)
                .contains(
                        tuple("log.roll.ms", "5000", ConfigSource.STATIC_BROKER_CONFIG),
                        tuple("log.cleanup.policy", "delete", ConfigSource.DEFAULT_CONFIG));
        assertThat(describe(client, 4, requestFor(resource(BROKER, ""))))
                .matches(result -> result.errorCode() == 0 && result.configs().isEmpty());
    }

    @ParameterizedTest
    @CsvSource({
        "2, absent, UNKNOWN_TOPIC_OR_PARTITION",
        "2, a/b, INVALID_TOPIC_EXCEPTION",
        "4, 2, INVALID_REQUEST",
        "32, group, INVALID_REQUEST"
    })
    void whatHasNoSettingsHereIsNeitherDescribedNorAltered(byte type, String name, Errors error) {
        assertThat(describe(client, 4, requestFor(resource(type, name))).errorCode())
                .isEqualTo(error.code());
        assertThat(edit(type, name, false, op(OpType.SET, "segment.ms", "8"))).isEqualTo(error);
    }

    @Test
    void aChangeThroughOneNodeIsSeenAtOnceThroughAnotherThatLags() {
        KafkaNode other = node.startNode(2, Map.of());
        node.lose(message -> message instanceof ControlMessage control && control.hasRaft());
        edit(op(OpType.SET, "cleanup.policy", "Compact"));
        KafkaClient reader = other.connect()
                .send(requestFor(resource(TOPIC, "orders").setConfigurationKeys(List.of("cleanup.policy"))), 4);
        node.loop.advance(100);
        node.lose(message -> false);

        DescribeConfigsResponseData reply = reader.receive();

        // Connect compares the text.
        assertThat(reply.results().get(0).configs().get(0).value()).isEqualTo("compact");
    }

    @Test
    void theReplyStaysWithinItsLimitHoweverMuchIsAsked() {
        DescribeConfigsRequestData request = new DescribeConfigsRequestData()
                .setResources(Collections.nCopies(5000, resource(TOPIC, "orders")))
                .setIncludeSynonyms(true)
                .setIncludeDocumentation(true);

        DescribeConfigsResponseData reply = client.call(request, 4);

        assertThat(reply.size(new ObjectSerializationCache(), (short) 4)).isLessThan(ReplyRoom.MAX_BYTES);
        assertThat(reply.results()).hasSize(5000);
        assertThat(reply.results().get(0).configs()).isNotEmpty();
        assertThat(reply.results().get(4999).errorMessage()).contains("Ask about fewer");
    }

    @Test
    void editsOfEveryKindTakeEffectTogether() {
        assertThat(edit(
                        op(OpType.SET, "retention.ms", "-1"),
                        op(OpType.DELETE, "segment.ms", null),
                        op(OpType.APPEND, "cleanup.policy", "compact")))
                .isEqualTo(Errors.NONE);
        assertThat(stored())
                .isEqualTo(Map.of("retention.ms", "-1", "flush.ms", "9", "cleanup.policy", "delete,compact"));

        edit(op(OpType.SUBTRACT, "cleanup.policy", "delete"));
        assertThat(stored()).containsEntry("cleanup.policy", "compact");
    }

    @Test
    void aWrongEditOrAValidationChangesNothing() {
        Map<String, String> before = stored();

        assertThat(edit(op(OpType.SET, "segment.ms", "8"), op(OpType.SET, "retention.ms", "soon")))
                .isEqualTo(Errors.INVALID_CONFIG);
        assertThat(edit(op(OpType.APPEND, "segment.ms", "8"))).isEqualTo(Errors.INVALID_CONFIG);
        assertThat(edit(op(OpType.SET, "segment.ms", "8"), op(OpType.DELETE, "segment.ms", null)))
                .isEqualTo(Errors.INVALID_REQUEST);
        assertThat(edit(op(OpType.SET, "segment.ms", null))).isEqualTo(Errors.INVALID_REQUEST);
        assertThat(edit(op(OpType.SET, "segment.ms", "8").setConfigOperation((byte) 4)))
                .isEqualTo(Errors.INVALID_REQUEST);
        assertThat(edit(TOPIC, "orders", true, op(OpType.SET, "segment.ms", "8")))
                .isEqualTo(Errors.NONE);

        assertThat(stored()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void theOlderApiReturnsWhatItLeavesOutToTheDefault(int version) {
        assertThat(replace(version, "orders", true)).isEqualTo(Errors.NONE);
        assertThat(stored()).containsKey("segment.ms");

        assertThat(replace(version, "orders", false)).isEqualTo(Errors.NONE);
        assertThat(stored()).isEqualTo(Map.of("retention.ms", "5"));
    }

    @Test
    void noKindOfEditEndsTheCompactionOfKeelsonsOwnTopics() {
        node.startCoordinators(InternalTopic.GROUPS);

        assertThat(List.of(
                        replace(2, "__groups", false),
                        edit(TOPIC, "__groups", false, op(OpType.APPEND, "cleanup.policy", "delete")),
                        edit(TOPIC, "__groups", false, op(OpType.SUBTRACT, "cleanup.policy", "compact"))))
                .containsOnly(Errors.INVALID_TOPIC_EXCEPTION);
    }

    private Errors edit(AlterableConfig... edits) {
        return edit(TOPIC, "orders", false, edits);
    }

    private Errors edit(byte type, String name, boolean validateOnly, AlterableConfig... edits) {
        AlterConfigsResource resource =
                new AlterConfigsResource().setResourceType(type).setResourceName(name);
        resource.configs().addAll(List.of(edits));
        IncrementalAlterConfigsRequestData request =
                new IncrementalAlterConfigsRequestData().setValidateOnly(validateOnly);
        request.resources().add(resource);
        IncrementalAlterConfigsResponseData reply = client.call(request, 1);
        return Errors.forCode(reply.responses().get(0).errorCode());
    }

    private Errors replace(int version, String topic, boolean validateOnly) {
        AlterConfigsRequestData.AlterConfigsResource resource = new AlterConfigsRequestData.AlterConfigsResource()
                .setResourceType(TOPIC)
                .setResourceName(topic);
        resource.configs()
                .add(new AlterConfigsRequestData.AlterableConfig()
                        .setName("retention.ms")
                        .setValue("5"));
        AlterConfigsRequestData request = new AlterConfigsRequestData().setValidateOnly(validateOnly);
        request.resources().add(resource);
        AlterConfigsResponseData reply = client.call(request, version);
        return Errors.forCode(reply.responses().get(0).errorCode());
    }

    private Map<String, String> stored() {
        return node.broker()
                .cluster()
                .view()
                .image()
                .topic("orders")
                .orElseThrow()
                .settings()
                .given();
    }

    private static AlterableConfig op(OpType type, String name, String value) {
        return new AlterableConfig().setConfigOperation(type.id()).setName(name).setValue(value);
    }

    private static DescribeConfigsResult describe(KafkaClient client, int version, DescribeConfigsRequestData request) {
        return client.<DescribeConfigsResponseData>call(request, version)
                .results()
                .get(0);
    }

    private static DescribeConfigsRequestData requestFor(DescribeConfigsResource resource) {
        return new DescribeConfigsRequestData().setResources(List.of(resource));
    }

    private static DescribeConfigsResource resource(byte type, String name) {
        return new DescribeConfigsResource()
                .setResourceType(type)
                .setResourceName(name)
                .setConfigurationKeys(null);
    }

    private static ConfigSource sourceOf(DescribeConfigsResourceResult config) {
        return ConfigSource.forId(config.configSource());
    }
}
