package io.keelson.replication.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.batch.Batches;
import io.keelson.batch.RecordBatch;
import io.keelson.proto.v1.EpochEnd;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class EpochHistoryTest {
    @Test
    void epochEndsWhereTheNextOneWithBatchesStarts() {
        EpochHistory history = historyOf(List.of(2, 2, 5, 7, 7));

        assertThat(history.endOf(1, 5)).isEqualTo(end(EpochHistory.NO_EPOCH, 0));
        assertThat(history.endOf(2, 5)).isEqualTo(end(2, 2));
        assertThat(history.endOf(6, 5)).isEqualTo(end(5, 3));
        assertThat(history.endOf(9, 5)).isEqualTo(end(7, 5));
        assertThat(LongStream.range(0, 5).mapToObj(history::epochAt)).containsExactly(2, 2, 5, 7, 7);
    }

    @Test
    void truncationForgetsEpochsThatAreLeftWithNoBatch() {
        EpochHistory history = historyOf(List.of(2, 2, 5, 7, 7));

        assertThat(history.truncatedTo(3)).isEqualTo(historyOf(List.of(2, 2, 5)));
        assertThat(history.truncatedTo(0)).isEqualTo(EpochHistory.EMPTY);
    }

    @Test
    void epochsNeverGoBack() {
        assertThatThrownBy(() -> historyOf(List.of(3, 2))).hasMessageContaining("last epoch");
    }

    @Test
    void divergingLogsReconcileToTheirLongestCommonPrefix() {
        for (int seed = 0; seed < 500; seed++) {
            List<List<Integer>> logs = divergingLogs(new SplittableRandom(seed));
            List<Integer> leader = logs.get(0);
            List<Integer> follower = logs.get(1);
            long common = IntStream.range(0, Math.min(leader.size(), follower.size()))
                    .takeWhile(i -> leader.get(i).equals(follower.get(i)))
                    .count();

            assertThat(reconcile(leader, follower))
                    .as("%s following %s", follower, leader)
                    .isEqualTo(common);
        }
    }

    /** Each log is the epoch of each offset. In each epoch one writes, and the other may copy some of its log. */
    private static List<List<Integer>> divergingLogs(SplittableRandom random) {
        List<List<Integer>> logs = new ArrayList<>(List.of(new ArrayList<>(), new ArrayList<>()));
        for (int epoch = 0; epoch < 12; epoch++) {
            int leader = random.nextInt(2);
            List<Integer> log = logs.get(leader);
            log.addAll(Collections.nCopies(random.nextInt(4), epoch));
            if (random.nextInt(5) == 0) {
                logs.set(1 - leader, new ArrayList<>(log.subList(0, random.nextInt(log.size() + 1))));
            }
        }
        return logs;
    }

    private static long reconcile(List<Integer> leader, List<Integer> follower) {
        EpochHistory history = historyOf(follower);
        long endOffset = follower.size();
        while (true) {
            EpochEnd leaders = historyOf(leader).endOf(history.lastEpoch(), leader.size());
            if (leaders.getEpoch() == history.lastEpoch() && leaders.getEndOffset() >= endOffset) {
                return endOffset;
            }
            long agreed = Math.min(
                    leaders.getEndOffset(),
                    history.endOf(leaders.getEpoch(), endOffset).getEndOffset());
            assertThat(agreed).as("each round removes something").isLessThan(endOffset);
            endOffset = agreed;
            history = history.truncatedTo(agreed);
        }
    }

    private static EpochHistory historyOf(List<Integer> epochs) {
        EpochHistory history = EpochHistory.EMPTY;
        for (int offset = 0; offset < epochs.size(); offset++) {
            RecordBatch batch = Batches.of("record");
            batch.stamp(offset, epochs.get(offset));
            history = history.after(batch);
        }
        return history;
    }

    private static EpochEnd end(int epoch, long endOffset) {
        return EpochEnd.newBuilder().setEpoch(epoch).setEndOffset(endOffset).build();
    }
}
