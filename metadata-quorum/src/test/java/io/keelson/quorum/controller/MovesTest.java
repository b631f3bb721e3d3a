package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.ControllerStage.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.quorum.image.PartitionState;
import java.util.List;
import org.junit.jupiter.api.Test;

class MovesTest {
    private final ControllerStage stage = ControllerStage.withOrders();

    MovesTest() {
        stage.start(4, 5, 6);
        stage.reportLoads(1000, id -> 0);
    }

    @Test
    void noOldReplicaGoesUntilEveryNewOneIsInSync() {
        stage.moveOrders(4, 5, 6);
        stage.proposeIsr(1, 2, 3, 4, 5);
        stage.pass(1000);
        assertThat(ids(stage.orders().isr())).containsExactly(1, 2, 3, 4, 5);

        stage.catchUp();

        assertThat(stage.orders().replicas()).containsExactly(4, 5, 6);
        assertThat(ids(stage.orders().isr())).containsExactly(4, 5, 6);
        assertThat(stage.orders().leader()).isEqualTo(4);
        assertThat(stage.orders().move()).isEmpty();
    }

    @Test
    void droppingAFollowerRaisesTheLeaderEpoch() {
        stage.moveOrders(1, 2, 4);
        assertThat(stage.orders().leaderEpoch()).isZero();
        stage.catchUp();

        assertThat(stage.orders().leader()).isEqualTo(1);
        assertThat(stage.orders().leaderEpoch()).isEqualTo(1);
        assertThat(stage.moveOrders().getWarnings(0)).contains("no longer moving");
    }

    @Test
    void aNewControllerFinishesAMove() {
        stage.moveOrders(1, 2, 4);
        stage.proposeIsr(1, 2, 3, 4);
        stage.failOver();
        stage.pass(200);

        assertThat(stage.orders().replicas()).containsExactly(1, 2, 4);
    }

    @Test
    void anotherOrderTakesEffectAtOnceAndKeepsTheLeader() {
        stage.kill(2);
        stage.moveOrders(3, 2, 1);

        assertThat(stage.orders().replicas()).containsExactly(3, 2, 1);
        assertThat(stage.orders().move()).isEmpty();
        assertThat(stage.orders().leader()).isEqualTo(1);
        assertThat(stage.orders().pinned()).isTrue();
    }

    @Test
    void aCancelWaitsWhileANewReplicaIsNeededForTheMinimum() {
        stage.moveOrders(4, 5, 6);
        stage.proposeIsr(1, 4);
        stage.moveOrders();
        assertThat(stage.orders().replicas()).containsExactly(1, 2, 3, 4);

        stage.proposeIsr(1, 2, 4);
        stage.settle();

        assertThat(stage.orders().replicas()).containsExactly(1, 2, 3);
        assertThat(stage.orders().move()).isEmpty();
    }

    @Test
    void aReplicaThatIsDroppedAndAddedAgainFindsAnotherEpoch() {
        stage.moveOrders(1, 2, 4);
        int first = stage.orders().move().orElseThrow().epoch();
        stage.moveOrders(1, 2, 5);
        assertThat(stage.orders().replicas()).containsExactly(1, 2, 3, 5);
        stage.moveOrders(1, 2, 4);

        assertThat(stage.orders().move().orElseThrow().epoch()).isGreaterThan(first);
        assertThat(stage.orders().home()).containsExactly(1, 2, 3);
    }

    @Test
    void aPartitionWithNoLeaderKeepsEveryCopy() {
        stage.moveOrders(1, 2, 4);
        stage.kill(1, 2, 3);
        stage.moveOrders();

        assertThat(stage.orders().replicas()).containsExactly(1, 2, 3, 4);
    }

    @Test
    void theDefaultMinimumFollowsTheFactor() {
        assertThat(withFactor(1).getWarningsList()).contains("Once the move is over, min.insync.replicas is 1.");
        assertThat(stage.orders().replicas()).containsExactly(1);
        assertThat(stage.orders().minInSync()).isEqualTo(1);

        withFactor(5);
        assertThat(stage.orders().minInSync()).isEqualTo(1);
        stage.catchUp();

        assertThat(stage.orders().replicas()).hasSize(5);
        assertThat(stage.orders().minInSync()).isEqualTo(2);
        assertThat(stage.orders().pinned()).isFalse();
    }

    @Test
    void aLowerFactorDropsTheReplicaThatIsDown() {
        stage.kill(2);
        withFactor(2);

        assertThat(stage.orders().replicas()).containsExactly(1, 3);
    }

    @Test
    void aTopicsOwnMinimumMustFitBothSidesOfAMove() {
        stage.moveOrders(4, 5);
        assertThat(stage.alterOrders(AlterTopicRequest.newBuilder().putSet("min.insync.replicas", "3"))
                        .getFailure()
                        .getCode())
                .isEqualTo(ErrorCode.INVALID_SETTING);

        stage.moveOrders();
        stage.alterOrders(AlterTopicRequest.newBuilder().putSet("min.insync.replicas", "3"));
        assertThat(stage.moveOrders(4, 5).getFailure().getCode()).isEqualTo(ErrorCode.INVALID_SETTING);
    }

    @Test
    void aWrongTargetChangesNothing() {
        PartitionState before = stage.orders();

        assertThat(List.of(stage.moveOrders(1, 2, 9), stage.moveOrders(1, 1, 2), stage.moveOrders(-1)))
                .allMatch(response -> response.getFailure().getCode() == ErrorCode.INVALID_PLACEMENT);
        assertThat(withFactor(7).getFailure().getCode()).isEqualTo(ErrorCode.INVALID_REPLICATION_FACTOR);
        assertThat(stage.orders()).isEqualTo(before);
    }

    private ChangeResponse withFactor(int factor) {
        return stage.alterOrders(AlterTopicRequest.newBuilder().setReplicationFactor(factor));
    }
}
