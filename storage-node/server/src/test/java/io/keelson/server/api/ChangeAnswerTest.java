package io.keelson.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DescribeRequest;
import io.keelson.proto.v1.TopicInfo;
import io.keelson.wire.Route;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ChangeAnswerTest {
    private final TestNode controller = new TestNode(Map.of());
    private final TestNode other = controller.startSecondNode();

    @Test
    void aChangeMadeThroughAnotherNodeIsVisibleThereWhenItIsAnswered() {
        other.write(
                other.createTopic("orders", 2).toBuilder()
                        .setPartition(partitionLedByOther())
                        .build(),
                List.of("a"));
    }

    @Test
    void aKnownOutcomeIsAnsweredThoughTheNodeNeverSeesTheChange() {
        controller.lose(message -> message instanceof ControlMessage control
                && control.getRaft().getAppend().getEntriesCount() > 0);

        ChangeResponse response = other.call(
                Route.CREATE_TOPIC,
                CreateTopicRequest.newBuilder().setName("orders").build());

        assertThat(response.hasFailure()).as("%s", response).isFalse();
    }

    private int partitionLedByOther() {
        other.loop.advance(500);
        TopicInfo topic = other.call(
                        Route.DESCRIBE,
                        DescribeRequest.newBuilder().addTopics("orders").build())
                .getMetadata()
                .getTopics(0);
        return topic.getPartitions(0).getLeader() == 2 ? 0 : 1;
    }
}
