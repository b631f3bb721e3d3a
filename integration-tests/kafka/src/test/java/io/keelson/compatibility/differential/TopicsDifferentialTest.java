package io.keelson.compatibility.differential;

import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsAssignment;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableReplicaAssignment;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopicConfig;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsPartition;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsTopic;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Creating, growing, trimming and deleting topics. The lists of their settings are compared with the configs. */
class TopicsDifferentialTest {
    @Scenario
    void creation(Side side) {
        for (int version = 2; version <= 7; version++) {
            create(
                    side,
                    "version " + version,
                    version,
                    false,
                    topic(side.name("v" + version)).setNumPartitions(2));
        }
        create(side, "the defaults", 7, false, topic(side.name("__defaults")));
        create(side, "again", 7, false, topic(side.name("v7")));
        create(side, "a validation", 7, true, topic(side.name("dry")), topic(side.name("v7")));
        create(side, "after the validation", 7, false, topic(side.name("dry")));
        create(side, "an assignment", 7, false, assign(assign(topic(side.name("placed")), 1, 3, 2), 0, 2, 1));
        create(side, "nothing", 7, false);
    }

    @Scenario
    void wrongCreation(Side side) {
        create(
                side,
                "names",
                7,
                false,
                topic(""),
                topic(".."),
                topic("a/b"),
                topic("x".repeat(250)),
                topic(side.name("twice")),
                topic(side.name("twice")));
        create(
                side,
                "counts",
                7,
                false,
                topic("none").setNumPartitions(0),
                topic("negative").setNumPartitions(-2),
                topic("no-copies").setReplicationFactor((short) 0),
                topic("four-copies").setReplicationFactor((short) 4));
        create(
                side,
                "settings",
                7,
                false,
                topic("unknown", "retention", "1"),
                topic("mistyped", "retention.ms", "soon"),
                topic("valueless", "retention.ms", null),
                topic("inert", "flush.messages", "0"),
                topic("codec", "compression.type", "none"),
                topic("contradictory", "min.compaction.lag.ms", "2", "max.compaction.lag.ms", "1"));
        create(
                side,
                "assignments",
                7,
                false,
                assign(topic("gap"), 1, 1),
                assign(assign(topic("repeated"), 0, 1), 0, 2),
                assign(topic("stranger"), 0, 9),
                assign(topic("same-node"), 0, 1, 1),
                assign(topic("no-node"), 0),
                assign(assign(topic("uneven"), 0, 1), 1, 1, 2),
                assign(topic("with-count").setNumPartitions(1), 0, 1),
                assign(topic("with-factor").setReplicationFactor((short) 1), 0, 1));
    }

    @Scenario
    void creationThatOnlyOneSideRefuses(Side side) {
        create(side, "a minimum above the factor", 4, true, topic("t", "min.insync.replicas", "4"));
        side.differs("above the replication factor is refused", "errorCode");
        create(side, "too many partitions", 4, true, topic("t").setNumPartitions(10_001));
        side.differs("10,000 partitions", "errorCode");
        create(side, "small segments", 4, true, topic("t", "segment.bytes", "1024"));
        side.differs("`segment.bytes` can be as low as 1024", "errorCode");
        create(side, "capitals", 4, true, topic("t", "cleanup.policy", "Compact"));
        side.differs("Values may be in any case", "errorCode");
        create(side, "tiering", 4, true, topic("t", "remote.storage.enable", "true"));
        side.differs("have no effect", "errorCode");
        create(
                side,
                "a near namesake",
                4,
                true,
                topic(side.createTopic("a.b", 1).replace('.', '_')));
        side.differs("differ only in `.` and `_`", "errorCode");
    }

    @Scenario
    void growth(Side side) {
        String topic = side.createTopic("grown", 1);
        for (int version = 0; version <= 3; version++) {
            side.anyNode().compare("version " + version, growthOf(grown(topic, version + 2)), version);
        }
        Connection node = side.anyNode();
        node.compare("a validation", growthOf(grown(topic, 9)).setValidateOnly(true), 3);
        node.compare("as many", growthOf(grown(topic, 5)), 3);
        node.compare("fewer", growthOf(grown(topic, 4)), 3);
        node.compare("negative", growthOf(grown(topic, -1)), 3);
        node.compare("twice", growthOf(grown(topic, 6), grown(topic, 7)), 3);
        node.compare("absent", growthOf(grown("absent", 2), grown("a/b", 2)), 3);
        node.compare("no assignments", growthOf(grown(topic, 6).setAssignments(List.of())), 3);
        node.compare("too few assignments", growthOf(on(grown(topic, 7), 1, 2, 3)), 3);
        node.compare("too few replicas", growthOf(on(grown(topic, 6), 1, 2)), 3);
        node.compare("a stranger", growthOf(on(grown(topic, 6), 1, 2, 9)), 3);
        node.compare("an assignment", growthOf(on(grown(topic, 6), 3, 1, 2)), 3);
        side.settle();
        side.compare("the assigned leader", side.leaderOf(topic, 5).node());
    }

    @Scenario
    void deletions(Side side) {
        Connection node = side.anyNode();
        for (int version : List.of(1, 4, 5)) {
            String topic = side.createTopic("v" + version, 1);
            node.compare("version " + version, deletion().setTopicNames(List.of(topic, "absent", "a/b")), version);
        }
        String name = side.createTopic("named", 1);
        Uuid id = side.topicId(side.createTopic("numbered", 1));
        node.compare("twice", deletion().setTopicNames(List.of(name, name)), 5);
        node.compare("an id twice", deletion(state(null, id), state(null, id)), 6);
        node.compare("both and neither", deletion(state(name, id), state(null, Uuid.ZERO_UUID)), 6);
        node.compare("by name and by id", deletion(state(name, Uuid.ZERO_UUID), state(null, id)), 6);
        node.compare("again", deletion(state(name, Uuid.ZERO_UUID), state(null, id)), 6);
    }

    @Scenario
    void trims(Side side) {
        String topic = side.createTopic("trimmed", 1);
        Connection leader = side.leaderOf(topic, 0);
        leader.ask(threeRecordsFor(topic), 9);
        for (int version = 0; version <= 2; version++) {
            leader.compare("version " + version, trim(topic, 0, version), version);
        }
        leader.compare("backwards", trim(topic, 0, 1), 2);
        leader.compare("past the end", trim(topic, 0, 4), 2);
        leader.compare("negative", trim(topic, 0, -2), 2);
        leader.compare("to the end", trim(topic, 0, -1), 2);
        leader.compare("no such partition", trim(topic, 1, 0), 2);
        leader.compare("no such topic", trim("absent", 0, 0), 2);
        side.otherThan(leader).compare("a follower", trim(topic, 0, 0), 2);
        for (String policy : List.of("compact", "compact,delete", "")) {
            String other = side.createTopic("policy" + policy.length(), 1, "cleanup.policy=" + policy);
            side.leaderOf(other, 0).compare("policy " + policy, trim(other, 0, 0), 2);
        }
    }

    private static void create(Side side, String step, int version, boolean validateOnly, CreatableTopic... topics) {
        CreateTopicsRequestData request = new CreateTopicsRequestData().setValidateOnly(validateOnly);
        request.topics().addAll(List.of(topics));
        CreateTopicsResponseData reply = side.anyNode().ask(request, version);
        reply.topics()
                .forEach(topic ->
                        topic.configs().removeIf(config -> !config.name().equals("cleanup.policy")));
        side.compare(step, reply, version);
    }

    private static CreatableTopic topic(String name, String... namesAndValues) {
        CreatableTopic topic =
                new CreatableTopic().setName(name).setNumPartitions(-1).setReplicationFactor((short) -1);
        for (int i = 0; i < namesAndValues.length; i += 2) {
            topic.configs()
                    .add(new CreatableTopicConfig().setName(namesAndValues[i]).setValue(namesAndValues[i + 1]));
        }
        return topic;
    }

    private static CreatableTopic assign(CreatableTopic topic, int partition, Integer... nodes) {
        topic.assignments()
                .add(new CreatableReplicaAssignment()
                        .setPartitionIndex(partition)
                        .setBrokerIds(List.of(nodes)));
        return topic;
    }

    private static CreatePartitionsRequestData growthOf(CreatePartitionsTopic... topics) {
        CreatePartitionsRequestData request = new CreatePartitionsRequestData().setTimeoutMs(15_000);
        request.topics().addAll(List.of(topics));
        return request;
    }

    private static CreatePartitionsTopic grown(String topic, int count) {
        return new CreatePartitionsTopic().setName(topic).setCount(count).setAssignments(null);
    }

    private static CreatePartitionsTopic on(CreatePartitionsTopic topic, Integer... nodes) {
        return topic.setAssignments(List.of(new CreatePartitionsAssignment().setBrokerIds(List.of(nodes))));
    }

    private static DeleteTopicsRequestData deletion(DeleteTopicState... topics) {
        return new DeleteTopicsRequestData().setTimeoutMs(15_000).setTopics(List.of(topics));
    }

    private static DeleteTopicState state(String name, Uuid id) {
        return new DeleteTopicState().setName(name).setTopicId(id);
    }

    private static DeleteRecordsRequestData trim(String topic, int partition, long offset) {
        DeleteRecordsPartition trim =
                new DeleteRecordsPartition().setPartitionIndex(partition).setOffset(offset);
        return new DeleteRecordsRequestData()
                .setTimeoutMs(15_000)
                .setTopics(List.of(new DeleteRecordsTopic().setName(topic).setPartitions(List.of(trim))));
    }

    private static ProduceRequestData threeRecordsFor(String topic) {
        SimpleRecord record = new SimpleRecord(System.currentTimeMillis(), new byte[1]);
        PartitionProduceData partition = new PartitionProduceData()
                .setRecords(MemoryRecords.withRecords(Compression.NONE, record, record, record));
        ProduceRequestData request =
                new ProduceRequestData().setAcks((short) -1).setTimeoutMs(15_000);
        request.topicData().add(new TopicProduceData().setName(topic).setPartitionData(List.of(partition)));
        return request;
    }
}
