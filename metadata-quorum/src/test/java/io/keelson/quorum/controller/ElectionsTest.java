package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.ControllerStage.ORDERS;
import static io.keelson.quorum.controller.ControllerStage.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.peer.v1.ControllerCall;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.ElectLeaderRequest;
import io.keelson.proto.v1.EpochEnd;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.ReplicaList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ElectionsTest {
    private ControllerStage stage = ControllerStage.withOrders();

    @Test
    void onlyReplicasWhoseRemovalLeavesTheIsrBelowItsMinimumAreEligible() {
        stage.kill(3);
        assertThat(stage.orders().eligible()).isEmpty();

        stage.kill(2);
        stage.kill(1);

        assertThat(stage.orders().isr()).isEmpty();
        assertThat(ids(stage.orders().eligible())).containsExactly(1, 2);
        assertThat(stage.orders().hasLeader()).isFalse();
        assertThat(stage.orders().leaderEpoch()).isEqualTo(1);
    }

    @Test
    void eligibleReplicaThatStayedUpLeadsAloneUntilTheIsrIsBackAtItsMinimum() {
        stage.kill(1, 2, 3);

        stage.resume(3);
        assertThat(stage.orders().isLedBy(3, stage.node(3).epoch())).isTrue();
        assertThat(ids(stage.orders().isr())).containsExactly(3);
        assertThat(ids(stage.orders().eligible())).containsExactly(1, 2);

        stage.start(1);
        stage.proposeIsr(3, 1);
        assertThat(stage.orders().eligible()).isEmpty();
    }

    @Test
    void lastReplicaStandingWaitsForASecondReportAndLosesToALongerLog() {
        killOneByOne();
        stage.start(1, 3);
        stage.reportLog(1, 0, 40);
        stage.reportLog(3, 0, 90);
        assertThat(stage.orders().hasLeader()).as("node 3 is no candidate").isFalse();

        stage.start(2);
        stage.reportLog(2, 0, 100);

        assertThat(stage.orders().isLedBy(2, stage.node(2).epoch())).isTrue();
    }

    @Test
    void laterEpochBeatsALongerLog() {
        killOneByOne();
        stage.start(1, 2);
        stage.reportLog(1, 0, 100);
        stage.reportLog(2, 1, 60);

        assertThat(stage.orders().leader()).isEqualTo(2);
    }

    @Test
    void wipedCandidateCountsAsAReportButCannotWin() {
        killOneByOne();
        stage.wipe(1);
        stage.start(1);
        stage.reportLog(1, 5, 500);
        assertThat(stage.orders().hasLeader()).isFalse();

        stage.start(2);
        stage.reportLog(2, 0, 100);

        assertThat(stage.orders().leader()).isEqualTo(2);
    }

    @Test
    void loneCandidateThatAlwaysStoppedCleanlyLeads() {
        stage.kill(2, 3);
        stage.stopCleanly(1);
        stage.start(1);
        stage.stopCleanly(1);
        stage.start(1);

        stage.reportLog(1, 0, 10);

        assertThat(stage.orders().leader()).isEqualTo(1);
    }

    @Test
    void cleanStopDoesNotMakeUpForAnEarlierCrash() {
        killOneByOne();
        stage.start(1);
        stage.stopCleanly(1);
        stage.start(1);

        stage.reportLog(1, 0, 10);

        assertThat(stage.orders().hasLeader()).isFalse();
    }

    @Test
    void onlyCandidateLeadsAfterACrash() {
        stage = ControllerStage.withOrders("min.insync.replicas=1");
        killOneByOne();
        stage.start(1);

        stage.reportLog(1, 0, 10);

        assertThat(stage.orders().leader()).isEqualTo(1);
    }

    @Test
    void reportOfAnEarlierRunOrLeaderEpochDoesNotCount() {
        killOneByOne();
        stage.start(1, 2);
        stage.reportLog(1, 0, 100);
        stage.start(1);
        stage.reportLog(2, 0, 50);
        stage.send(1, stage.request().setLeaderEpoch(0).setReportLog(EpochEnd.getDefaultInstance()));

        assertThat(stage.orders().hasLeader()).isFalse();
    }

    @Test
    void uncleanSettingElectsTheBestLiveReplicaAndClearsTheEligibleSet() {
        stage = ControllerStage.withOrders("unclean.leader.election.enable=true");
        killOneByOne();
        stage.start(1, 3);
        stage.reportLog(1, 0, 40);
        assertThat(stage.orders().hasLeader()).as("node 3 has yet to report").isFalse();

        stage.reportLog(3, 0, 90);

        assertThat(stage.orders().leader()).isEqualTo(3);
        assertThat(stage.orders().eligible()).isEmpty();
    }

    @Test
    void commandElectsWithoutAbsentCandidatesAndWarnsOfLoss() {
        killOneByOne();
        assertThat(elect().getFailure().getCode()).isEqualTo(ErrorCode.UNAVAILABLE);

        stage.start(3);
        stage.reportLog(3, 0, 5);

        assertThat(elect().getWarnings(0)).contains("may have been lost");
        assertThat(stage.orders().leader()).isEqualTo(3);
        assertThat(elect().getWarnings(0)).contains("already leads");
    }

    @Test
    void uncleanElectionDoesNotWaitForEverOnAReplicaThatCannotReport() {
        killOneByOne();
        stage.start(1, 3);
        stage.reportLog(3, 0, 5);

        stage.pass(Elections.REPORT_PATIENCE_MILLIS);

        assertThat(elect().hasFailure()).isFalse();
    }

    @Test
    void leadershipReturnsToThePreferredReplicaOnceItIsInSync() {
        stage.start(1);
        stage.pass(30_000);
        assertThat(stage.orders().leader()).isEqualTo(2);

        stage.proposeIsr(1, 2, 3);
        stage.pass(30_000);

        assertThat(stage.orders().leader()).isEqualTo(1);
        assertThat(ids(stage.orders().isr())).containsExactly(1, 2, 3);
    }

    @Test
    void commandReturnsLeadershipAtOnceButOnlyToAReplicaThatIsInSync() {
        stage.start(1);
        assertThat(elect(preferred(0)).getFailure().getMessage()).contains("node 1, is drained or is not in sync");
        stage.proposeIsr(1, 2, 3);

        assertThat(elect(preferred(0, 0)).getWarningsList()).isEmpty();

        assertThat(stage.orders().leader()).isEqualTo(1);
        assertThat(elect(preferred(0)).getWarnings(0)).contains("already leads");
    }

    @Test
    void commandForSeveralPartitionsElectsWhereItCanAndSaysWhereItCannot() {
        stage.alterOrders(AlterTopicRequest.newBuilder()
                .setPartitions(2)
                .addPlacement(ReplicaList.newBuilder().addAllNodes(List.of(1, 3, 2))));
        stage.start(1);
        stage.proposeIsr(1, 2, 3);

        assertThat(elect(preferred(0, 2)).getFailure().getCode()).isEqualTo(ErrorCode.INVALID_PARTITIONS);
        assertThat(stage.orders().leader()).isEqualTo(2);

        assertThat(elect(preferred(0, 1)).getWarningsList())
                .singleElement()
                .asString()
                .contains("orders-1");
        assertThat(stage.orders().leader()).isEqualTo(1);
    }

    private void killOneByOne() {
        stage.kill(3);
        stage.kill(2);
        stage.kill(1);
    }

    private ChangeResponse elect() {
        return elect(ElectLeaderRequest.newBuilder().addPartitions(0));
    }

    private ChangeResponse elect(ElectLeaderRequest.Builder request) {
        return stage.call(ORDERS, ControllerCall.newBuilder().setElectLeader(request.setTopic("orders")));
    }

    private static ElectLeaderRequest.Builder preferred(Integer... partitions) {
        return ElectLeaderRequest.newBuilder().setPreferred(true).addAllPartitions(List.of(partitions));
    }
}
