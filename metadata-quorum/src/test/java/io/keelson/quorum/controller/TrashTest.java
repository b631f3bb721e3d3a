package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.ControllerStage.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.ControllerCall;
import io.keelson.proto.peer.v1.NodeLoad;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.NodeMode;
import io.keelson.proto.v1.UndeleteTopicRequest;
import io.keelson.quorum.image.MetadataFormat;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.Topic;
import java.util.List;
import org.junit.jupiter.api.Test;

class TrashTest {
    private static final TopicId SECOND = new TopicId(2, 2);

    private final ControllerStage stage = ControllerStage.withOrders("retention.ms=5");

    @Test
    void aDeletedTopicGivesUpItsNameAndComesBackAsItWas() {
        Topic before = stage.image().topic("orders").orElseThrow();
        delete(ORDERS);
        assertThat(MetadataFormat.restore(MetadataImage.EMPTY, MetadataFormat.snapshot(stage.image())))
                .isEqualTo(stage.image());
        stage.create(SECOND, CreateTopicRequest.newBuilder().setName("orders"));
        assertThat(undelete().getCode()).isEqualTo(ErrorCode.TOPIC_EXISTS);
        assertThat(stage.alterOrders(AlterTopicRequest.newBuilder())
                        .getFailure()
                        .getCode())
                .isEqualTo(ErrorCode.UNKNOWN_TOPIC);
        delete(SECOND);

        assertThat(List.of(undelete(), undelete())).containsOnly(Failure.getDefaultInstance());

        Topic after = stage.image().topic("orders").orElseThrow();
        assertThat(after.id()).isEqualTo(ORDERS);
        assertThat(after.settings()).isEqualTo(before.settings());
    }

    @Test
    void purgingAnOldTopicLeavesItsNamesakeAlone() {
        delete(ORDERS);
        stage.skip(86_000_000);
        stage.pass(100);
        stage.create(SECOND, CreateTopicRequest.newBuilder().setName("orders"));
        assertThat(stage.image().trash()).hasSize(1);

        stage.skip(400_000);
        stage.pass(100);

        assertThat(stage.image().deletedTopics()).containsExactly(ORDERS);
        assertThat(stage.image().topic("orders").orElseThrow().id()).isEqualTo(SECOND);
        assertThat(undelete().getCode()).isEqualTo(ErrorCode.UNKNOWN_TOPIC);
    }

    @Test
    void aDiskThatNeedsSpaceTakesTheOldestAndNoMoreThanItNeeds() {
        delete(ORDERS);
        stage.pass(100);
        stage.create(SECOND, CreateTopicRequest.newBuilder().setName("orders"));
        delete(SECOND);
        stage.reportLoads(1000, id -> 100);

        for (int report = 0; report < 4; report++) {
            stage.controller()
                    .onLoad(
                            stage.image(),
                            2,
                            NodeLoad.newBuilder().setWantedBytes(60).build());
            stage.pass(500);
        }

        assertThat(stage.image().trash()).map(Topic::id).containsExactly(SECOND);
    }

    @Test
    void aTopicThatIsInUseCannotBePurged() {
        ChangeResponse refused = stage.call(
                ORDERS,
                ControllerCall.newBuilder()
                        .setDeleteTopic(DeleteTopicRequest.newBuilder()
                                .setName("orders")
                                .setPurge(true)));

        assertThat(refused.getFailure().getMessage()).contains("is in use");
        assertThat(stage.image().topic("orders")).isPresent();
    }

    @Test
    void aDeletedTopicDoesNotHoldUpADecommission() {
        delete(ORDERS);

        stage.changeNode(3, NodeMode.NODE_MODE_LEAVING);
        stage.pause(3);
        stage.pass(1500);

        assertThat(stage.image().nodes()).containsOnlyKeys(1, 2);
    }

    private void delete(TopicId id) {
        stage.call(
                id,
                ControllerCall.newBuilder()
                        .setDeleteTopic(DeleteTopicRequest.newBuilder().setName("orders")));
    }

    private Failure undelete() {
        return stage.call(
                        ORDERS,
                        ControllerCall.newBuilder()
                                .setUndeleteTopic(
                                        UndeleteTopicRequest.newBuilder().setName("orders")))
                .getFailure();
    }
}
