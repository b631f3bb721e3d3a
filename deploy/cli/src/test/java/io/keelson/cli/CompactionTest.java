package io.keelson.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.FollowerDescription;
import io.keelson.client.StorageDescription;
import io.keelson.client.TopicPartition;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

/** Node 1 leads, node 2 is in sync and node 3 is not. */
class CompactionTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    private final List<Integer> askedInEpochs = new ArrayList<>();
    private int leaderEpoch;
    private long targetOffset;
    private long leaderOffset;
    private long followerOffset;
    private long reclaimedBytes = 7000;
    private final Compaction compaction = new Compaction(
            partitions -> {
                askedInEpochs.add(leaderEpoch);
                targetOffset = 10;
                return describe();
            },
            partitions -> describe(),
            List.of(ORDERS));

    @Test
    void itWaitsForTheReplicasInSyncAndCountsOnlyWhatWasReclaimedSince() {
        leaderOffset = 10;
        reclaimedBytes += 300;
        compaction.refresh();
        assertThat(compaction.busyNodes()).containsExactly(2);

        followerOffset = 10;
        compaction.refresh();

        assertThat(compaction.isDone()).isTrue();
        assertThat(compaction.reclaimedBytes()).isEqualTo(300);
        assertThat(compaction.absentNodes()).containsExactly(3);
    }

    @Test
    void aNewLeaderIsAskedAgainAndAddsToTheTotal() {
        reclaimedBytes += 300;
        compaction.refresh();

        leaderEpoch = 1;
        reclaimedBytes = 50;
        compaction.refresh();
        reclaimedBytes += 20;
        compaction.refresh();

        assertThat(askedInEpochs).containsExactly(0, 1);
        assertThat(compaction.reclaimedBytes()).isEqualTo(320);
    }

    @Test
    void aLeaderThatHasDroppedItsTargetIsAskedAgainRatherThanAwaitedForEver() {
        targetOffset = 0;

        compaction.refresh();

        assertThat(askedInEpochs).containsExactly(0, 0);
    }

    private List<StorageDescription> describe() {
        return List.of(new StorageDescription(
                ORDERS,
                1,
                leaderEpoch,
                0,
                10,
                1000,
                1,
                1000,
                leaderOffset,
                targetOffset,
                OptionalDouble.empty(),
                reclaimedBytes,
                List.of(
                        new FollowerDescription(
                                2, true, OptionalLong.of(0), OptionalLong.of(followerOffset), OptionalLong.empty()),
                        new FollowerDescription(
                                3, false, OptionalLong.empty(), OptionalLong.empty(), OptionalLong.empty())),
                List.of(),
                List.of()));
    }
}
