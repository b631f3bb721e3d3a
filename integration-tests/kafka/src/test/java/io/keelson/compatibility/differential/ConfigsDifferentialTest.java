package io.keelson.compatibility.differential;

import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData.AlterConfigsResource;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData.AlterableConfig;

/** Reading and changing settings. */
class ConfigsDifferentialTest {
    private static final byte TOPIC = ConfigResource.Type.TOPIC.id();
    private static final byte BROKER = ConfigResource.Type.BROKER.id();

    @Scenario
    void everyTopicSettingHasKafkasNameTypeDefaultAndSource(Side side) {
        String topic = side.createTopic("described", 1, "cleanup.policy=compact, delete", "flush.ms=5");

        side.anyNode().compare("all", description(TOPIC, topic), 4);
        side.differs("`message.timestamp.after.max.ms` is unlimited", "configs[message.timestamp.after.max.ms].value");
        side.differs("`compaction.require.key`", "configs[compaction.require.key]");
        side.differs("`protected`", "configs[protected]");
        // The other side's cluster is set to what is Keelson's default.
        side.ignore("configs[min.insync.replicas].configSource");
    }

    @Scenario
    void descriptions(Side side) {
        String topic = side.createTopic("described", 1, "segment.ms=7", "max.message.bytes=10485760");
        Connection node = side.anyNode();
        for (int version = 1; version <= 4; version++) {
            node.compare("version " + version, description(TOPIC, topic, "segment.ms", "no.such"), version);
        }
        node.compare(
                "synonyms",
                description(TOPIC, topic, "cleanup.policy", "compression.type").setIncludeSynonyms(true),
                4);
        node.compare("other synonyms", description(TOPIC, topic, "segment.ms").setIncludeSynonyms(true), 4);
        side.differs("Synonyms are the node settings that Keelson has", "synonyms");
        node.compare("a large limit", description(TOPIC, topic, "max.message.bytes"), 4);
        side.differs("is lowered to 8 MiB", "value");
        node.compare("absent", description(TOPIC, "absent"), 4);
        node.compare("misnamed", description(TOPIC, "a/b"), 4);
        node.compare("a broker", description(BROKER, "1", "node.id", "auto.create.topics.enable"), 4);
        node.compare("what Kafka can change", description(BROKER, "1", "log.cleanup.policy"), 4);
        side.differs("A broker's settings are read-only", "readOnly");
        node.compare("all brokers", description(BROKER, "", "log.cleanup.policy"), 4);
        node.compare("another broker", description(BROKER, "2"), 4);
        node.compare("no broker", description(BROKER, "one"), 4);
        node.compare("a group", description(ConfigResource.Type.GROUP.id(), "g", "no.such"), 4);
        side.differs("Only topics and brokers have settings", "errorCode");
    }

    @Scenario
    void editsOfEachKind(Side side) {
        String topic = side.createTopic("edited", 1, "segment.ms=7");
        Connection node = side.anyNode();

        node.compare(
                "set and delete",
                edits(topic, op(OpType.SET, "retention.ms", " 05"), op(OpType.DELETE, "segment.ms", null)),
                0);
        node.compare("append", edits(topic, op(OpType.APPEND, "cleanup.policy", "compact,compact")), 1);
        node.compare(
                "a validation", edits(topic, op(OpType.SET, "segment.ms", "8")).setValidateOnly(true), 1);
        compareSettings(side, topic);
        node.compare("subtract", edits(topic, op(OpType.SUBTRACT, "cleanup.policy", "delete,shred")), 1);
        compareSettings(side, topic);
        node.compare("subtract the last", edits(topic, op(OpType.SUBTRACT, "cleanup.policy", "compact")), 1);
        compareSettings(side, topic);
    }

    @Scenario
    void wrongEdits(Side side) {
        String topic = side.createTopic("edited", 1);
        Connection node = side.anyNode();
        AlterableConfig fine = op(OpType.SET, "segment.ms", "8");

        node.compare("a wrong value", edits(topic, fine, op(OpType.SET, "retention.ms", "soon")), 1);
        node.compare("a wrong name", edits(topic, op(OpType.SET, "retention", "1")), 1);
        node.compare("deleting a wrong name", edits(topic, op(OpType.DELETE, "retention", null)), 1);
        side.differs("Deleting a setting that does not exist is INVALID_CONFIG", "errorCode");
        node.compare("no value", edits(topic, op(OpType.SET, "retention.ms", null)), 1);
        node.compare("no list", edits(topic, op(OpType.APPEND, "retention.ms", "1")), 1);
        node.compare("a wrong element", edits(topic, op(OpType.APPEND, "cleanup.policy", "shred")), 1);
        node.compare("a name twice", edits(topic, fine, op(OpType.DELETE, "segment.ms", null)), 1);
        node.compare("absent", edits("absent", fine), 1);
        node.compare("misnamed", edits("a/b", fine), 1);
        IncrementalAlterConfigsRequestData twice = edits(topic, fine);
        twice.resources().add(twice.resources().iterator().next().duplicate());
        node.compare("a topic twice", twice, 1);
        side.differs("A resource that is named twice gets one result", "responses[* #2]");
        IncrementalAlterConfigsRequestData broker = edits("1", op(OpType.SET, "node.id", "5"));
        broker.resources().iterator().next().setResourceType(BROKER);
        node.compare("a broker", broker, 1);
        node.compare("no such operation", edits(topic, fine.duplicate().setConfigOperation((byte) 4)), 1);
        side.differs("an unknown operation INVALID_REQUEST", "errorCode");
        compareSettings(side, topic);
    }

    @Scenario
    void replacements(Side side) {
        String topic = side.createTopic("replaced", 1, "segment.ms=7");
        Connection node = side.anyNode();

        node.compare("a validation", replacement(topic, "5").setValidateOnly(true), 2);
        node.compare("a wrong value", replacement(topic, "soon"), 2);
        node.compare("no value", replacement(topic, null), 2);
        node.compare("absent", replacement("absent", "5"), 2);
        compareSettings(side, topic);
        for (int version = 0; version <= 2; version++) {
            node.compare("version " + version, replacement(topic, "5"), version);
        }
        compareSettings(side, topic);
    }

    private static void compareSettings(Side side, String topic) {
        side.settle();
        side.anyNode()
                .compare("the settings", description(TOPIC, topic, "retention.ms", "segment.ms", "cleanup.policy"), 4);
    }

    private static DescribeConfigsRequestData description(byte type, String name, String... keys) {
        return new DescribeConfigsRequestData()
                .setResources(List.of(new DescribeConfigsResource()
                        .setResourceType(type)
                        .setResourceName(name)
                        .setConfigurationKeys(keys.length == 0 ? null : List.of(keys))));
    }

    private static IncrementalAlterConfigsRequestData edits(String topic, AlterableConfig... edits) {
        AlterConfigsResource resource =
                new AlterConfigsResource().setResourceType(TOPIC).setResourceName(topic);
        Stream.of(edits).forEach(edit -> resource.configs().add(edit.duplicate()));
        IncrementalAlterConfigsRequestData request = new IncrementalAlterConfigsRequestData();
        request.resources().add(resource);
        return request;
    }

    private static AlterableConfig op(OpType type, String name, String value) {
        return new AlterableConfig().setConfigOperation(type.id()).setName(name).setValue(value);
    }

    private static AlterConfigsRequestData replacement(String topic, String retentionMillis) {
        AlterConfigsRequestData.AlterConfigsResource resource = new AlterConfigsRequestData.AlterConfigsResource()
                .setResourceType(TOPIC)
                .setResourceName(topic);
        resource.configs()
                .add(new AlterConfigsRequestData.AlterableConfig()
                        .setName("retention.ms")
                        .setValue(retentionMillis));
        AlterConfigsRequestData request = new AlterConfigsRequestData();
        request.resources().add(resource);
        return request;
    }
}
