package io.keelson.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.proto.peer.v1.FollowerMessage;
import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.EpochEnd;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.replication.FakeLog.Job;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReconciliationTest extends Story {
    @Test
    void restartedFollowerKeepsWhatItDidNotKnowToBeCommitted() {
        orders.write("paid");
        a.cutPower();
        b.cutPower();
        start(b);
        orders.elect(b, c);

        assertThat(orders.logOn(b).values()).containsExactly("paid");
        assertThat(orders.logOn(b).highWatermark()).isOne();
    }

    @Test
    void logsThatPartedOverSeveralEpochsAgreeAfterSeveralTruncations() {
        orders.write("shared");
        isolate(a);
        writeAlone(a, "a1", "a1");
        writeAlone(b, "b2");
        writeAlone(a, "a3");
        writeAlone(b, "b4", "b4");
        network.heal();
        aMomentPasses();

        assertThat(orders.logOn(a).values()).containsExactly("shared", "b2", "b4", "b4");
        assertThat(orders.logOn(a).truncations()).isEqualTo(2);
    }

    @Test
    void shorterLogIsNoPrefixIfTheLeaderNeverSawItsLastEpoch() {
        isolate(a);
        writeAlone(a, "a1", "a1");
        writeAlone(b, "b2");
        orders.elect(a);
        network.heal();
        aMomentPasses();

        assertThat(orders.logOn(b).values()).containsExactly("a1", "a1");
    }

    @Test
    void electionsWithNoWritesTruncateNothing() {
        orders.write("paid");
        orders.elect(b, a, c);
        orders.elect(c, a, b);
        orders.elect(a, b, c);

        assertThat(orders.write("shipped").offset()).isOne();
        assertThat(nodes).allMatch(node -> orders.logOn(node).truncations() == 0);
    }

    @Test
    void followerReconcilesThoughItSeesTheSameLeaderAgain() {
        network.silence(a.address, c.address);
        orders.write("stranded");
        b.hearsController = false;
        c.cutPower();
        start(c);
        writeAlone(c, "kept");
        network.heal();
        aMomentPasses();
        b.hearsController = true;
        orders.elect(a, c);

        assertThat(orders.logOn(b).values()).containsExactly("kept");
    }

    @Test
    void divergedFollowerCountsForNothingAndAdoptsNoWatermark() {
        isolate(a);
        orders.write("stranded");
        orders.write("stranded");
        orders.logOn(a).stall(Job.TRUNCATE);
        orders.elect(b, a, c);
        network.heal();

        Write write = orders.write("shipped");
        assertThat(write.isWaiting()).isTrue();
        orders.commitIsr(b, c);
        assertThat(orders.logOn(a).highWatermark()).isZero();
        assertThat(orders.wishesOf(b)).isEmpty();

        orders.logOn(a).resume();
        aMomentPasses();
        assertThat(orders.logOn(a).values()).containsExactly("shipped");
        assertThat(orders.wishesOf(b)).containsExactly("ISR [A, B, C]");
    }

    @Test
    void replicaElectedDuringATruncationLeadsOnceItIsOver() {
        isolate(a);
        orders.write("stranded");
        orders.logOn(a).stall(Job.TRUNCATE);
        orders.elect(b, a, c);
        network.heal();
        aMomentPasses();
        orders.elect(a, b, c);
        assertThat(orders.write("early").error()).isEqualTo(ErrorCode.NOT_LEADER);

        orders.logOn(a).resume();
        aMomentPasses();
        assertThat(orders.write("paid").offset()).isZero();
    }

    @Test
    void appendsOfADeposedLeaderAreIgnored() {
        a.hearsController = false;
        orders.elect(b, c);

        assertThat(orders.write(a, Batches.of("stale"), Acks.ACKS_ALL).isWaiting())
                .isTrue();
        assertThat(orders.logOn(c).values()).isEmpty();
    }

    @Test
    void appendsOfAnEarlierEpochAreIgnoredThoughTheyFitTheLog() {
        network.silence(a.address, c.address);
        network.silence(a.address, b.address);
        orders.write("stale");
        orders.elect(b, c);
        network.heal();
        aMomentPasses();

        assertThat(orders.logOn(c).truncations()).isZero();
        assertThat(orders.logOn(c).values()).isEmpty();
    }

    @Test
    void acknowledgementsOfAnEarlierRoundCountForNothing() {
        orders.write("paid");
        List<FollowerMessage> replay = a.wire.received.stream()
                .map(message -> message.toBuilder().setSyncedEndOffset(2).build())
                .toList();
        orders.elect(a, b, c);
        orders.logOn(c).stall(Job.SYNC);
        Write write = orders.write("shipped");

        a.wire.incoming = frame -> frame.toBuilder().addAllMessages(replay).build();
        aMomentPasses();
        assertThat(write.isWaiting()).isTrue();
    }

    @Test
    void followerThatHearsOfTheElectionLateAnswersTheProbeThatWaited() {
        c.hearsController = false;
        orders.elect(b, a, c);
        Write write = orders.write("paid");
        assertThat(write.isWaiting()).isTrue();

        c.hearsController = true;
        publish();
        aMomentPasses();
        assertThat(write.offset()).isZero();
    }

    @Test
    void followerThatWasAheadOfTheLeadersDiskDropsWhatTheLeaderLost() {
        orders.logOn(a).stall(Job.SYNC);
        orders.write("lost");
        a.cutPower();
        start(a);
        orders.elect(a, b, c);

        assertThat(orders.write("paid").offset()).isZero();
        assertThat(orders.logOn(b).values()).containsExactly("paid");
    }

    @Test
    void replicasOfALeaderlessPartitionReportTheirLogs() {
        orders.burst(3);
        orders.elect();

        assertThat(orders.requestsOf(c))
                .extracting(PartitionRequest::getReportLog)
                .containsOnly(EpochEnd.newBuilder().setEpoch(0).setEndOffset(3).build());
    }

    private void writeAlone(Node leader, String... values) {
        orders.elect(leader);
        for (String value : values) {
            orders.send(leader, Batches.of(value), Acks.ACKS_LEADER);
        }
        loop.advance(10);
    }
}
