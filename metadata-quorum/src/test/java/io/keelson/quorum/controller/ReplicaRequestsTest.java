package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.ControllerStage.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.proto.peer.v1.ReportDamage;
import io.keelson.proto.peer.v1.Resign;
import io.keelson.quorum.image.Candidate;
import io.keelson.quorum.image.PartitionState;
import org.junit.jupiter.api.Test;

class ReplicaRequestsTest {
    private final ControllerStage stage = ControllerStage.withOrders();

    @Test
    void proposalIsACompareAndSet() {
        PartitionRequest.Builder late = stage.proposal(1);
        stage.proposeIsr(1, 2);
        PartitionState settled = stage.orders();

        stage.send(1, late);

        assertThat(ids(settled.isr())).containsExactly(1, 2);
        assertThat(stage.orders()).isSameAs(settled);
    }

    @Test
    void onlyTheLeaderChangesTheIsrAndItAlwaysStays() {
        stage.send(2, stage.proposal(2));
        assertThat(stage.orders().partitionEpoch()).isZero();

        stage.proposeIsr(3);
        assertThat(ids(stage.orders().isr())).containsExactly(1, 3);
    }

    @Test
    void formerRunOfANodeIsLeftOutAndTheProposalIsStillSpent() {
        stage.proposeIsr(1, 2);
        PartitionRequest.Builder held = stage.proposal(1, 2, 3);
        stage.wipe(3);
        stage.start(3);

        stage.send(1, held);

        assertThat(ids(stage.orders().isr())).containsExactly(1, 2);
        assertThat(stage.orders().partitionEpoch()).isEqualTo(held.getPartitionEpoch() + 1);
    }

    @Test
    void fencedNodesAndStrangersDoNotJoin() {
        stage.start(4);
        stage.kill(3);

        stage.proposeIsr(1, 2, 3, 4, 2);

        assertThat(ids(stage.orders().isr())).containsExactly(1, 2);
    }

    @Test
    void resigningLeaderLeavesTheIsrOnlyIfAnotherMemberCanTakeOver() {
        stage.proposeIsr(1, 3);
        stage.send(1, stage.request().setResign(Resign.newBuilder().setReason("the disk has stalled")));
        assertThat(stage.orders().leader()).isEqualTo(3);
        assertThat(ids(stage.orders().eligible())).containsExactly(1);

        stage.send(3, stage.request().setResign(Resign.getDefaultInstance()));
        assertThat(stage.orders().leader()).isEqualTo(3);
    }

    @Test
    void damagedLeaderIsReplacedAndARepeatChangesNothing() {
        stage.kill(3);
        PartitionRequest.Builder report =
                stage.request().setReportDamage(ReportDamage.newBuilder().setDescription("A bit flipped."));
        stage.send(1, report);
        PartitionState settled = stage.orders();

        stage.send(1, report);

        assertThat(settled.leader()).isEqualTo(2);
        assertThat(settled.eligible())
                .containsExactly(Candidate.of(stage.node(1)).asLost("A bit flipped."));
        assertThat(stage.orders()).isSameAs(settled);
    }

    @Test
    void damageOutsideTheIsrVoidsAPendingProposalToJoinIt() {
        stage.proposeIsr(1, 2);
        PartitionRequest.Builder pending = stage.proposal(1, 2, 3);

        stage.reportDamage(3);
        stage.send(1, pending);

        assertThat(stage.orders().leader()).isEqualTo(1);
        assertThat(stage.orders().leaderEpoch()).isEqualTo(1);
        assertThat(ids(stage.orders().isr())).containsExactly(1, 2);
    }

    @Test
    void damageReportedUnderAnOlderLeaderEpochStillCounts() {
        PartitionRequest.Builder report = stage.request().setReportDamage(ReportDamage.getDefaultInstance());
        stage.kill(1);

        stage.send(2, report);

        assertThat(stage.orders().leader()).isEqualTo(3);
    }

    @Test
    void damagedCandidateIsNotElectedThoughItStayedUp() {
        stage.kill(2, 3);

        stage.reportDamage(1);
        stage.pass(1000);

        assertThat(stage.orders().hasLeader()).isFalse();
    }
}
