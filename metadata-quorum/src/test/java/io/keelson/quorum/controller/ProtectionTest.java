package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.ControllerStage.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.peer.v1.ControllerCall;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProtectionTest {
    private final ControllerStage stage = ControllerStage.withOrders("protected=true", "retention.ms=1000");

    @ParameterizedTest
    @ValueSource(
            strings = {"retention.ms=999", "retention.bytes=1000000", "cleanup.policy=compact", "min.insync.replicas=1"
            })
    void aWeakerSettingIsRefusedUntilProtectionIsLiftedByItself(String setting) {
        assertThat(set(setting).getMessage()).contains("is protected", setting.split("=")[0], "protected=false");
        assertThat(set(setting, "protected=false").getCode()).isEqualTo(ErrorCode.UNSAFE_CHANGE);

        set("protected=false");

        assertThat(set(setting)).isEqualTo(Failure.getDefaultInstance());
    }

    @ParameterizedTest
    @ValueSource(strings = {"retention.ms=-1", "retention.ms=1001", "min.insync.replicas=3", "segment.bytes=1024"})
    void anyOtherIsAllowed(String setting) {
        assertThat(set(setting)).isEqualTo(Failure.getDefaultInstance());
    }

    @Test
    void itCanBeNeitherDeletedNorLeftWithOneReplica() {
        ChangeResponse deletion = stage.call(
                ORDERS,
                ControllerCall.newBuilder()
                        .setDeleteTopic(DeleteTopicRequest.newBuilder().setName("orders")));

        assertThat(List.of(deletion, stage.moveOrders(1)))
                .allMatch(response -> response.getFailure().getCode() == ErrorCode.UNSAFE_CHANGE);
        assertThat(stage.orders().replicas()).hasSize(3);
    }

    private Failure set(String... settings) {
        return stage.alterOrders(AlterTopicRequest.newBuilder().putAllSet(ControllerStage.pairs(settings)))
                .getFailure();
    }
}
