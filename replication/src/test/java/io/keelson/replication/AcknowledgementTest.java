package io.keelson.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.model.Answer;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.replication.FakeLog.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AcknowledgementTest extends Story {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void writeWaitsForTheDiskOfEveryMemberIncludingTheLeader(int slowNode) {
        FakeLog slow = orders.logOn(nodes.get(slowNode));
        slow.stall(Job.SYNC);

        Write write = orders.write("paid");
        assertThat(nodes)
                .allSatisfy(node -> assertThat(orders.logOn(node).values()).containsExactly("paid"));
        assertThat(write.isWaiting()).isTrue();
        assertThat(nodes).allMatch(node -> orders.logOn(node).highWatermark() == 0);

        slow.resume();
        aMomentPasses();
        assertThat(write.offset()).isZero();
        assertThat(nodes).allMatch(node -> orders.logOn(node).highWatermark() == 1);
    }

    @Test
    void acksOneWaitsForTheLeadersDiskAlone() {
        nodes.forEach(node -> orders.logOn(node).stall(Job.SYNC));
        Write write = orders.write(a, Batches.of("paid"), Acks.ACKS_LEADER);
        assertThat(write.isWaiting()).isTrue();

        orders.logOn(a).resume();
        aMomentPasses();
        assertThat(write.offset()).isZero();
        assertThat(orders.logOn(a).highWatermark()).isZero();
    }

    @Test
    void watermarkStandsStillBelowTheMinimum() {
        orders.commitIsr(a);
        assertThat(orders.write(a, Batches.of("paid"), Acks.ACKS_LEADER).offset())
                .isZero();
        assertThat(orders.logOn(a).highWatermark()).isZero();

        orders.commitIsr(a, b);
        assertThat(orders.logOn(a).highWatermark()).isOne();
    }

    @Test
    void writeIsRefusedBeforeTheAppendBelowTheMinimum() {
        orders.commitIsr(a);

        assertThat(orders.write("paid").error()).isEqualTo(ErrorCode.NOT_ENOUGH_REPLICAS);
        assertThat(orders.logOn(a).values()).isEmpty();
    }

    @Test
    void writeIsRefusedAtOnceWhenTheFollowersAreDeadAndNoControllerSaysSo() {
        a.loseController();
        b.cutPower();
        c.cutPower();
        aMomentPasses();

        assertThat(orders.write("paid").error()).isEqualTo(ErrorCode.NOT_ENOUGH_REPLICAS);
        assertThat(orders.logOn(a).values()).isEmpty();
        assertThat(orders.write(a, Batches.of("paid"), Acks.ACKS_LEADER).offset())
                .isZero();
    }

    @Test
    void waitingWriteHasAnUnknownOutcomeOnceTheIsrFallsBelowTheMinimum() {
        isolate(a);
        Write write = orders.write("paid");
        orders.commitIsr(a);

        assertThat(write.error()).isEqualTo(ErrorCode.OUTCOME_UNKNOWN);
    }

    @Test
    void waitingWriteHasAnUnknownOutcomeOnceItsLeaderStepsDown() {
        orders.logOn(a).stall(Job.SYNC);
        Write toAll = orders.write("paid");
        Write toLeader = orders.write(a, Batches.of("packed"), Acks.ACKS_LEADER);
        orders.elect(b, c);

        assertThat(List.of(toAll, toLeader)).allMatch(write -> write.error() == ErrorCode.OUTCOME_UNKNOWN);
        assertThat(orders.logOn(b).highWatermark()).isEqualTo(2);
        assertThat(orders.write(a, Batches.of("late"), Acks.ACKS_ALL).error()).isEqualTo(ErrorCode.NOT_LEADER);
    }

    @Test
    void cutOffLeaderRefusesWritesThatWaitForNoFollower() {
        a.loseController();
        isolate(a);
        loop.advance(PAST_SILENCE_MILLIS);

        assertThat(orders.write(a, Batches.of("paid"), Acks.ACKS_LEADER).error())
                .isEqualTo(ErrorCode.LEADER_NOT_READY);
        assertThat(orders.logOn(a).values()).isEmpty();
    }

    @Test
    void retryOnANewLeaderGetsItsFirstOffsetOnceThatIsCommitted() {
        orders.logOn(c).stall(Job.SYNC);
        IntStream.range(0, 3).forEach(sequence -> writeInSequence(a, sequence));
        a.cutPower();
        orders.elect(b, c);

        List<Write> retries = IntStream.range(0, 3)
                .mapToObj(sequence -> writeInSequence(b, sequence))
                .toList();
        assertThat(retries).allMatch(Write::isWaiting);

        orders.logOn(c).resume();
        aMomentPasses();
        assertThat(retries).extracting(Write::offset).containsExactly(0L, 1L, 2L);
        assertThat(orders.logOn(b).values()).hasSize(3);
    }

    @Test
    void retryOfATruncatedBatchIsWrittenAnew() {
        isolate(a);
        writeInSequence(a, 0);
        orders.elect(b, c);
        orders.write("other");
        network.heal();
        aMomentPasses();
        orders.elect(a, b, c);

        assertThat(writeInSequence(a, 0).offset()).isOne();
    }

    @Test
    void secondBatchCannotOvertakeAFirstThatWasRefused() {
        orders.commitIsr(a);
        writeInSequence(a, 0);
        orders.commitIsr(a, b, c);

        assertThat(writeInSequence(a, 1).error()).isEqualTo(ErrorCode.OUT_OF_ORDER_SEQUENCE);
        assertThat(writeInSequence(a, 0).offset()).isZero();
    }

    @Test
    void followersThatWereDeadMayHaveReturnedOnceTheyFallSilent() {
        a.loseController();
        b.cutPower();
        c.cutPower();
        aMomentPasses();
        isolate(a);
        loop.advance(PAST_SILENCE_MILLIS);

        Write write = orders.write(a, Batches.of("paid"), Acks.ACKS_LEADER);
        assertThat(write.error()).isEqualTo(ErrorCode.LEADER_NOT_READY);
    }

    @Test
    void retryFromInsideAnAnswerWaitsForALaterTurn() {
        List<Long> answeredAtMillis = new ArrayList<>();
        Leader leader = orders.leaderOn(a);
        isolate(a);
        leader.append(Batches.fromProducer(7, 0, "paid"), Acks.ACKS_ALL, new Consumer<>() {
            @Override
            public void accept(Answer<Long> answer) {
                answeredAtMillis.add(loop.nowMillis());
                if (answeredAtMillis.size() < 3) {
                    leader.append(Batches.fromProducer(7, 0, "paid"), Acks.ACKS_ALL, this);
                }
            }
        });
        orders.commitIsr(a);

        assertThat(answeredAtMillis).hasSize(3).doesNotHaveDuplicates();
    }

    private Write writeInSequence(Node via, int sequence) {
        return orders.write(via, Batches.fromProducer(7, sequence, "record " + sequence), Acks.ACKS_ALL);
    }
}
