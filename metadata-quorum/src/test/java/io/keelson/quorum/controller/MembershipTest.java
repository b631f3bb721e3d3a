package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.ControllerStage.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.peer.v1.NodeHeartbeat;
import io.keelson.proto.peer.v1.RegisterNode;
import io.keelson.quorum.image.NodeRegistration;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MembershipTest {
    private final ControllerStage stage = ControllerStage.withOrders();

    @Test
    void nodeStartsFencedWithItsEntrysIndexAndIsUnfencedByAHeartbeat() {
        stage.controller().onRegister(stage.image(), stage.registration(4));
        stage.settle();
        assertThat(stage.node(4).epoch()).isEqualTo(stage.image().offset());
        assertThat(stage.node(4).fenced()).isTrue();

        stage.resume(4);
        assertThat(stage.node(4).fenced()).isFalse();
    }

    @Test
    void lateRegistrationOfADeadProcessDoesNotDisplaceItsSuccessor() {
        RegisterNode late = stage.registration(2);
        stage.start(2);
        NodeRegistration successor = stage.node(2);

        stage.controller().onRegister(stage.image(), late);
        stage.settle();

        assertThat(stage.node(2)).isEqualTo(successor);
    }

    @Test
    void heartbeatOfAnEarlierRunDoesNotUnfence() {
        long oldEpoch = stage.node(2).epoch();
        stage.controller().onRegister(stage.image(), stage.registration(2));
        stage.settle();

        stage.controller()
                .onHeartbeat(
                        stage.image(),
                        2,
                        NodeHeartbeat.newBuilder().setNodeEpoch(oldEpoch).build());
        stage.settle();

        assertThat(stage.node(2).fenced()).isTrue();
    }

    @Test
    void leaderThatRestartsUnnoticedLosesItsLeadershipAndItsPlaceInTheIsr() {
        stage.start(1);

        assertThat(stage.orders().leader()).isEqualTo(2);
        assertThat(stage.orders().leaderEpoch()).isEqualTo(1);
        assertThat(ids(stage.orders().isr())).containsExactly(2, 3);
    }

    @Test
    void silentNodeIsFencedAfterTheSessionTimeout() {
        stage.pause(1);
        stage.pass(1900);
        assertThat(stage.node(1).fenced()).isFalse();

        stage.pass(100);
        assertThat(stage.node(1).fenced()).isTrue();
        assertThat(stage.orders().leader()).isEqualTo(2);
    }

    @Test
    void nodesThatFallSilentWithinOneHeartbeatAreFencedTogether() {
        stage.pause(3);
        stage.pass(200);
        stage.pause(2);
        stage.pass(2100);

        assertThat(ids(stage.orders().eligible())).containsExactly(2, 3);
    }

    @Test
    void refusalWaitsForOthersThatDieAtTheSameMoment() {
        stage.controller().onRefused(3);
        assertThat(stage.decide(Optional.empty()).records()).isEmpty();

        stage.kill(2);

        assertThat(ids(stage.orders().isr())).containsExactly(1);
        assertThat(ids(stage.orders().eligible())).containsExactly(2, 3);
    }

    @Test
    void proposalSaysWhomItFences() {
        stage.kill(2);
        stage.heartbeat(2, false);
        stage.controller().onRefused(3);
        assertThat(stage.decide(Optional.empty()).fences(2))
                .as("it unfences node 2")
                .isFalse();

        stage.skip(Controller.GATHER_MILLIS);
        Proposal proposal = stage.decide(Optional.empty());

        assertThat(proposal.fences(3)).isTrue();
        assertThat(proposal.fences(1)).isFalse();
    }

    @Test
    void newControllerCountsTheSilenceThatItHadAlreadySeen() {
        stage.pause(1);
        stage.failOver();
        stage.controller().onEarlierSilence(1, 1500);

        stage.pass(500);

        assertThat(stage.orders().leader()).isEqualTo(2);
    }

    @Test
    void newControllerElectsNobodyThatItHasNotHeardFrom() {
        stage.failOver();
        stage.kill(1);
        assertThat(stage.orders().hasLeader()).isFalse();

        stage.resume(3);

        assertThat(stage.orders().leader()).isEqualTo(3);
        assertThat(ids(stage.orders().isr())).containsExactly(2, 3);
        assertThat(stage.orders().eligible()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"1,2,3", "2,1,3", "1,3,2", "3,1,2", "2,3,1", "3,2,1"})
    void anyTwoNodesBringAPartitionBackAfterAllWereKilled(int first, int second, int absent) {
        stage.pause(1, 2, 3);
        stage.failOver();
        long epochBefore = stage.node(first).epoch();
        stage.controller().onRegister(stage.image(), stage.registration(first));
        stage.kill(absent);
        stage.pass(500);
        assertThat(stage.node(first).epoch()).as("held for the roll call").isEqualTo(epochBefore);

        stage.start(second);
        stage.resume(first);
        stage.reportLog(first, 0, 10);
        stage.reportLog(second, 0, 12);

        assertThat(stage.orders().leader()).isEqualTo(second);
    }

    @Test
    void stoppingNodeHandsOverAndStaysFencedEvenUnderANewController() {
        stage.stopCleanly(1);
        assertThat(stage.orders().leader()).isEqualTo(2);

        stage.failOver();
        stage.resume(1, 2, 3);

        assertThat(stage.node(1).fenced()).isTrue();
    }

    @Test
    void registrationWithAMalformedAddressNeverReachesTheLog() {
        RegisterNode.Builder request = stage.registration(4).toBuilder();
        request.getNodeBuilder().setClientAddress("nowhere");

        stage.controller().onRegister(stage.image(), request.build());

        assertThat(stage.decide(Optional.empty()).records()).isEmpty();
    }
}
