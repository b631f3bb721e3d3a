package io.keelson.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.proto.peer.v1.ReplicaIncarnation;
import io.keelson.replication.FakeLog.Job;
import java.util.List;
import org.junit.jupiter.api.Test;

class IsrChangeTest extends Story {
    @Test
    void loneWaitingWriteIsAcknowledgedWhenTheShrinkCommitsAndNoSooner() {
        isolate(c);
        Write write = orders.write("paid");
        loop.advance(PAST_SILENCE_MILLIS);
        assertThat(orders.wishesOf(a)).containsExactly("ISR [A, B]");
        assertThat(write.isWaiting()).isTrue();

        orders.commitIsr(a, b);
        assertThat(write.offset()).isZero();
    }

    @Test
    void proposedMemberHoldsWritesBackUntilThePartitionEpochMoves() {
        orders.commitIsr(a, b);
        assertThat(orders.wishesOf(a)).containsExactly("ISR [A, B, C]");
        orders.logOn(c).stall(Job.SYNC);

        Write write = orders.write("paid");
        assertThat(write.isWaiting()).isTrue();

        orders.commitIsr(a, b);
        assertThat(write.offset()).isZero();
    }

    @Test
    void lostProposalIsRepeatedUnchangedThoughItsReasonHasPassed() {
        isolate(c);
        orders.write("paid");
        loop.advance(PAST_SILENCE_MILLIS);
        PartitionRequest first = orders.requestsOf(a).get(0);
        network.heal();
        aMomentPasses();

        a.requests.clear();
        loop.advance(1000);
        assertThat(a.requests).hasSizeBetween(2, 4).containsOnly(first);
    }

    @Test
    void settledProposalIsNotRepeated() {
        orders.commitIsr(a, b);
        orders.commitIsr(a, b, c);
        a.requests.clear();
        loop.advance(1000);

        assertThat(a.requests).isEmpty();
    }

    @Test
    void restartedFollowerMustEarnItsPlaceAgainUnderItsNewEpoch() {
        orders.write("paid");
        orders.commitIsr(a, b);
        assertThat(proposedEpochsOf(c)).containsOnly(1L);

        c.cutPower();
        c.logs.put(orders.id, new FakeLog(loop));
        orders.logOn(c).stall(Job.SYNC);
        start(c);
        publish();
        aMomentPasses();
        assertThat(proposedEpochsOf(c)).containsOnly(1L);
        orders.commitIsr(a, b);
        assertThat(orders.wishesOf(a)).isEmpty();

        orders.logOn(c).resume();
        aMomentPasses();
        assertThat(proposedEpochsOf(c)).containsOnly(2L);
    }

    @Test
    void streamMeantForAnEarlierRunIsTurnedAway() {
        a.hearsController = false;
        c.cutPower();
        start(c);
        publish();

        assertThat(orders.write("paid").isWaiting()).isTrue();
        assertThat(orders.logOn(c).values()).isEmpty();
    }

    @Test
    void joiningTakesTheStartOfTheEpochAndNotOnlyTheWatermark() {
        orders.logOn(c).stall(Job.SYNC);
        orders.write("paid");
        a.cutPower();
        orders.elect(b);
        assertThat(orders.logOn(b).highWatermark()).isZero();
        assertThat(orders.wishesOf(b)).isEmpty();

        orders.logOn(c).resume();
        aMomentPasses();
        assertThat(orders.wishesOf(b)).containsExactly("ISR [B, C]");
    }

    @Test
    void nobodyJoinsWhileAMemberIsDownAndStillInTheIsr() {
        orders.minInSync = 1;
        orders.commitIsr(a, b);
        fence(b);
        orders.commitIsr(a, b);
        assertThat(orders.wishesOf(a)).containsExactly("ISR [A]");

        orders.commitIsr(a);
        assertThat(orders.wishesOf(a)).containsExactly("ISR [A, C]");
    }

    @Test
    void followerDroppedForLagDoesNotRejoinAtAFrozenWatermark() {
        c.cutPower();
        aMomentPasses();
        orders.commitIsr(a, b);
        orders.logOn(b).stall(Job.SYNC);
        orders.write("paid");
        loop.advance(PAST_LAG_LIMIT_MILLIS);
        assertThat(orders.wishesOf(a)).containsExactly("ISR [A]");

        orders.commitIsr(a);
        assertThat(orders.wishesOf(a)).isEmpty();

        orders.logOn(b).resume();
        aMomentPasses();
        assertThat(orders.wishesOf(a)).containsExactly("ISR [A, B]");
    }

    private List<Long> proposedEpochsOf(Node node) {
        return orders.requestsOf(a).stream()
                .flatMap(request -> request.getProposeIsr().getIsrList().stream())
                .filter(member -> member.getNodeId() == node.id)
                .map(ReplicaIncarnation::getNodeEpoch)
                .toList();
    }
}
