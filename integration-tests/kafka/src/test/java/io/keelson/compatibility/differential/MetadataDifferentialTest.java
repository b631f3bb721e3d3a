package io.keelson.compatibility.differential;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;

class MetadataDifferentialTest {
    @Scenario
    void everyVersionDescribesTheSame(Side side) {
        String topic = side.createTopic("orders", 2);
        Connection node = side.anyNode();
        IntStream.rangeClosed(0, 12).forEach(version -> node.compare("version " + version, naming(topic), version));
        node.compare("no topics", new MetadataRequestData(), 12);
        node.compare(
                "operations",
                naming(topic).setIncludeClusterAuthorizedOperations(true).setIncludeTopicAuthorizedOperations(true),
                10);
        node.compare("by id", withId(side.topicId(topic)), 12);
    }

    @Scenario
    void whatIsNotThere(Side side) {
        Connection node = side.anyNode();
        node.compare("no such topic", naming(side.name("absent")).setAllowAutoTopicCreation(false), 12);
        node.compare("no such name", naming("no/slash"), 12);
        node.compare("no such id", withId(new Uuid(7, 7)), 12);
        node.compare("created", naming(side.name("new")), 12);
        side.differs("A topic that is created automatically is in the very reply that asked for it", "topics");
    }

    @Scenario
    void coordinatorsAreFound(Side side) {
        side.groupCoordinator(side.name("group"));
        side.transactionCoordinator(side.name("id"));
        Connection node = side.anyNode();
        IntStream.range(0, 4)
                .forEach(version ->
                        node.compare("version " + version, new FindCoordinatorRequestData().setKey("a"), version));
        node.compare("groups", new FindCoordinatorRequestData().setCoordinatorKeys(List.of("a", "")), 4);
        node.compare(
                "transactions",
                new FindCoordinatorRequestData().setKeyType((byte) 1).setCoordinatorKeys(List.of("a", "b")),
                4);
        node.compare(
                "no such kind",
                new FindCoordinatorRequestData().setKeyType((byte) 9).setKey("a"),
                3);
    }

    private static MetadataRequestData naming(String topic) {
        return new MetadataRequestData().setTopics(List.of(new MetadataRequestTopic().setName(topic)));
    }

    private static MetadataRequestData withId(Uuid id) {
        return new MetadataRequestData()
                .setTopics(List.of(new MetadataRequestTopic().setName(null).setTopicId(id)));
    }
}
