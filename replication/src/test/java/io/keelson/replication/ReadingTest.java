package io.keelson.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.model.Answer;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Isolation;
import io.keelson.replication.FakeLog.Job;
import io.keelson.replication.log.TimedOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class ReadingTest extends Story {
    @Test
    void readerWaitsAtTheWatermarkAndIsWokenByTheCommit() {
        orders.logOn(c).stall(Job.SYNC);
        orders.write("paid");
        AtomicInteger wakeUps = new AtomicInteger();
        committedOn(a).watch(0, wakeUps::incrementAndGet);
        assertThat(read(a, 0, OptionalInt.empty()).slice().isEmpty()).isTrue();
        assertThat(read(a, 1, OptionalInt.empty()).refusal()).isEmpty();
        assertThat(wakeUps).hasValue(0);

        orders.logOn(c).resume();
        orders.write("shipped");
        assertThat(wakeUps).hasValue(1);
        assertThat(Batches.valuesOf(read(a, 0, OptionalInt.empty()).slice().batches()))
                .containsExactly("paid", "shipped");
    }

    @Test
    void newLeaderDoubtsItsEndUntilTheWatermarkReachesItsEpoch() {
        orders.logOn(c).stall(Job.SYNC);
        orders.write("paid");
        orders.elect(b, c);
        assertThat(committedOn(b).doubtAboutEnd()).map(Refusal::code).hasValue(ErrorCode.LEADER_NOT_READY);
        assertThat(errorOf(read(b, 5, OptionalInt.empty()))).isEqualTo(ErrorCode.LEADER_NOT_READY);

        orders.logOn(c).resume();
        aMomentPasses();
        assertThat(committedOn(b).doubtAboutEnd()).isEmpty();
        assertThat(errorOf(read(b, 5, OptionalInt.empty()))).isEqualTo(ErrorCode.OFFSET_OUT_OF_RANGE);
    }

    @Test
    void leaderCutOffFromEveryoneServesRecordsButDoubtsItsEnd() {
        orders.write("paid");
        a.loseController();
        loop.advance(PAST_SILENCE_MILLIS);
        assertThat(committedOn(a).doubtAboutEnd()).isEmpty();

        isolate(a);
        loop.advance(PAST_SILENCE_MILLIS);
        assertThat(committedOn(a).doubtAboutEnd()).isPresent();
        assertThat(read(a, 0, OptionalInt.empty()).nextOffset()).isOne();
        assertThat(findByTime(0)).isEqualTo(Answer.of(Optional.of(new TimedOffset(0, Batches.TIMESTAMP_MILLIS))));
        assertThat(findByTime(Long.MAX_VALUE)).isInstanceOf(Answer.Refused.class);
    }

    @Test
    void deposedLeaderDoubtsItsEndThoughItsFormerFollowersStillAnswerHeartbeats() {
        a.loseController();
        orders.elect(b, c);

        assertThat(committedOn(a).doubtAboutEnd()).isPresent();
        assertThat(errorOf(read(a, 0, OptionalInt.of(1)))).isEqualTo(ErrorCode.NOT_LEADER);
    }

    @Test
    void readerOfRecordsLostInAnUncleanElectionIsToldWhereTheyBegan() {
        orders.write("kept");
        c.cutPower();
        orders.commitIsr(a, b);
        orders.write("lost");
        start(c);
        orders.elect(c, b);
        orders.burst(3);

        Fetched fetched = read(c, 2, OptionalInt.of(0));
        assertThat(errorOf(fetched)).isEqualTo(ErrorCode.LOG_DIVERGED);
        assertThat(fetched.nextOffset()).isOne();
        assertThat(read(c, 1, OptionalInt.of(0)).nextOffset()).isEqualTo(4);
    }

    @Test
    void endOfTheLeadershipAnswersReadsAndWakesWatchersOnce() {
        orders.burst(10);
        orders.logOn(a).stall(Job.READ);
        List<Fetched> answers = new ArrayList<>();
        AtomicInteger wakeUps = new AtomicInteger();
        committedOn(a).read(0, OptionalInt.empty(), 1000, answers::add);
        committedOn(a).watch(10, wakeUps::incrementAndGet);

        orders.elect(b, a, c);
        orders.logOn(a).resume();
        orders.write("shipped");
        assertThat(answers).map(ReadingTest::errorOf).containsExactly(ErrorCode.NOT_LEADER);
        assertThat(wakeUps).hasValue(1);
    }

    @Test
    void watcherCancelledDuringAnothersWakeUpDoesNotRun() {
        AtomicInteger wakeUps = new AtomicInteger();
        Runnable cancelled = wakeUps::incrementAndGet;
        committedOn(a).watch(0, () -> committedOn(a).unwatch(cancelled));
        committedOn(a).watch(1, cancelled);
        orders.write("paid");
        orders.write("shipped");

        assertThat(wakeUps).hasValue(0);
    }

    private CommittedLog committedOn(Node node) {
        return orders.leaderOn(node).committed(Isolation.READ_UNCOMMITTED);
    }

    private Fetched read(Node node, long offset, OptionalInt lastEpoch) {
        AtomicReference<Fetched> answer = new AtomicReference<>();
        committedOn(node).read(offset, lastEpoch, 1000, answer::set);
        loop.advance(1);
        return answer.get();
    }

    private Answer<Optional<TimedOffset>> findByTime(long timestampMillis) {
        AtomicReference<Answer<Optional<TimedOffset>>> answer = new AtomicReference<>();
        committedOn(a).findByTime(timestampMillis, answer::set);
        loop.advance(1);
        return answer.get();
    }

    private static ErrorCode errorOf(Fetched fetched) {
        return fetched.refusal().orElseThrow().code();
    }
}
