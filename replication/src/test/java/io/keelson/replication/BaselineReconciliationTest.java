package io.keelson.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.batch.RecordBatch;
import io.keelson.loop.ManualLoop;
import io.keelson.proto.peer.v1.FollowerMessage;
import io.keelson.proto.peer.v1.Probe;
import io.keelson.proto.v1.EpochEnd;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.Positions;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/**
 * What a leader that has cleaned up asks of a follower. Its log has offsets 0 to 5 of epoch 0, and 6 to 9 of epoch 2.
 */
class BaselineReconciliationTest {
    private final FakeLog log = new FakeLog(new ManualLoop());

    BaselineReconciliationTest() {
        for (int offset = 0; offset < 10; offset++) {
            RecordBatch batch = Batches.of("record");
            batch.stamp(offset, offset < 6 ? 0 : 2);
            log.add(batch);
        }
        log.firstOffset = 3;
        log.baselinePosition = Positions.of(2, 8);
    }

    @Test
    void aFollowerThatEndsBeforeTheFirstBatchStartsAfreshWithTheHistoryBeforeIt() {
        Probe probe = next(Positions.of(0, 2), Positions.ORIGIN).orElseThrow();

        assertThat(probe.getOrigin().getOffset()).isEqualTo(3);
        assertThat(EpochHistory.before(probe.getOrigin()).starts()).containsExactly(new EpochHistory.Start(0, 0));
        assertThat(probe.getBaseline()).isEqualTo(log.baseline());
    }

    @Test
    void aFollowerShortOfTheBaselineKeepsItsLogAndIsGivenThatOnce() {
        assertThat(next(Positions.of(0, 3), Positions.ORIGIN))
                .contains(Probe.newBuilder().setBaseline(log.baseline()).build());
        assertThat(next(Positions.of(0, 3), Positions.of(2, 8))).isEmpty();
    }

    @Test
    void aFollowerAtTheBaselineOrWithALaterOneNeedsNothing() {
        assertThat(next(Positions.of(2, 8), Positions.ORIGIN)).isEmpty();
        assertThat(next(Positions.of(0, 4), Positions.of(2, 10))).isEmpty();
    }

    @Test
    void aTailThatWasNeverCommittedIsCutBeforeAnyBaselineIsGiven() {
        assertThat(next(Positions.of(1, 7), Positions.of(0, 4)))
                .contains(Probe.newBuilder().setDivergence(Positions.of(0, 6)).build());
    }

    @Test
    void aFollowerThinnedInFavourOfRecordsSinceLostStartsAfreshThoughItsBatchesAgree() {
        assertThat(next(Positions.of(0, 5), Positions.of(1, 9)).orElseThrow().hasOrigin())
                .isTrue();
    }

    private Optional<Probe> next(EpochEnd position, EpochEnd baseline) {
        FollowerMessage report = FollowerMessage.newBuilder()
                .setPosition(position)
                .setBaseline(baseline)
                .build();
        return Reconciliation.next(log, report).map(Probe.Builder::build);
    }
}
