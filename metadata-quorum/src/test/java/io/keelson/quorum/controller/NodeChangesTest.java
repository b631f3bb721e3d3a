package io.keelson.quorum.controller;

import static io.keelson.proto.v1.NodeMode.NODE_MODE_ACTIVE;
import static io.keelson.proto.v1.NodeMode.NODE_MODE_DRAINED;
import static io.keelson.proto.v1.NodeMode.NODE_MODE_LEAVING;
import static io.keelson.quorum.controller.ControllerStage.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.v1.ChangeQuorumRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.quorum.image.MetadataFormat;
import io.keelson.quorum.image.MetadataImage;
import java.util.List;
import org.junit.jupiter.api.Test;

class NodeChangesTest {
    private final ControllerStage stage = ControllerStage.withOrders();

    @Test
    void aDrainedNodeLeadsNothingThroughARestartUntilItIsUndrained() {
        stage.changeNode(1, NODE_MODE_DRAINED);
        stage.settle();
        assertThat(stage.orders().leader()).isEqualTo(2);

        stage.stopCleanly(1);
        stage.start(1);
        stage.catchUp();
        stage.pass(31_000);
        assertThat(stage.orders().leader()).isEqualTo(2);

        stage.changeNode(1, NODE_MODE_ACTIVE);
        stage.pass(31_000);
        assertThat(stage.orders().leader()).isEqualTo(1);
    }

    @Test
    void aDrainedNodeStillLeadsWhenNoOtherCan() {
        stage.changeNode(1, NODE_MODE_DRAINED);
        stage.settle();
        stage.kill(2, 3);

        assertThat(stage.orders().leader()).isEqualTo(1);
    }

    @Test
    void aSecondNodeCannotBeDrainedAndTheRefusalNamesThePartitionsAndTheQuorum() {
        seat(1, 2, 3);
        stage.changeNode(1, NODE_MODE_DRAINED);

        Failure refusal = stage.changeNode(2, NODE_MODE_DRAINED).getFailure();

        assertThat(refusal.getCode()).isEqualTo(ErrorCode.UNSAFE_CHANGE);
        assertThat(refusal.getMessage()).contains("orders-0", "quorum would be lost", "Nodes [1] are drained");
    }

    @Test
    void aVoteCannotBeTakenAwayIfTheQuorumWouldRestOnADrainedNode() {
        Seats seats = seat(1, 2, 3);
        stage.changeNode(3, NODE_MODE_DRAINED);

        assertThat(seats.objectionToRemoving(stage.image(), 2)).isPresent();
        assertThat(seats.objectionToRemoving(stage.image(), 3)).isEmpty();
    }

    @Test
    void aNodeThatIsAlreadyDownIsSafeToStopAndNoOtherIs() {
        stage.kill(3);

        assertThat(StopRisks.of(stage.image(), List.of(1, 2, 3), List.of(3))).isEmpty();
        assertThat(StopRisks.of(stage.image(), List.of(1, 2, 3), List.of(2))).hasSize(2);
    }

    @Test
    void aNodeCannotLeaveIfItsReplicasHaveNowhereToGo() {
        assertThat(stage.changeNode(3, NODE_MODE_LEAVING).getFailure().getMessage())
                .contains("orders-0", "Add a node");
        assertThat(stage.changeNode(9, NODE_MODE_LEAVING).getFailure().getCode())
                .isEqualTo(ErrorCode.UNKNOWN_NODE);
    }

    @Test
    void aNodeThatHasLeftComesBackOnlyOnAnEmptyFolder() {
        stage.start(4);
        stage.reportLoads(1000, id -> 0);
        stage.moveOrders(1, 2, 3);
        stage.changeNode(1, NODE_MODE_LEAVING);
        assertThat(stage.changeNode(1, NODE_MODE_DRAINED).getFailure().getMessage())
                .contains("is leaving");
        stage.settle();
        assertThat(stage.orders().target()).containsExactly(4, 2, 3);
        stage.pause(1);
        stage.proposeIsr(1, 2, 3, 4);
        stage.pass(200);
        assertThat(stage.image().nodes()).containsOnlyKeys(2, 3, 4);
        assertThat(MetadataFormat.restore(MetadataImage.EMPTY, MetadataFormat.snapshot(stage.image())))
                .isEqualTo(stage.image());

        stage.controller().onRegister(stage.image(), stage.registration(1));
        stage.settle();
        assertThat(stage.image().node(1)).isEmpty();

        stage.wipe(1);
        stage.start(1);
        assertThat(stage.node(1).isActive()).isTrue();
    }

    @Test
    void aVoterLeavesOnlyOnceAnotherNodeHasTakenItsVote() {
        stage.start(4, 5);
        seat(1, 2, 5);
        assertThat(stage.changeNode(5, NODE_MODE_LEAVING).getFailure().getMessage())
                .contains("no node can take its vote");

        int spare = ControllerStage.FIRST_SPARE_VOTER;
        stage.start(spare);
        stage.changeNode(5, NODE_MODE_LEAVING);
        stage.pass(200);
        assertThat(stage.image().node(5)).isPresent();
        assertThat(seat(1, 2, 5).nextChange(stage.image(), 1))
                .contains(ChangeQuorumRequest.newBuilder()
                        .setNodeId(spare)
                        .setVoter(true)
                        .build());
        assertThat(seat(1, 2, 5, spare).nextChange(stage.image(), 1))
                .contains(ChangeQuorumRequest.newBuilder().setNodeId(5).build());

        seat(1, 2, spare);
        stage.settle();
        assertThat(stage.image().node(5)).isEmpty();
    }

    private Seats seat(Integer... ids) {
        Seats seats = new Seats(List.of(ids), List.of(ids));
        stage.controller().onSeats(seats);
        return seats;
    }
}
