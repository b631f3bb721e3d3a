package io.keelson.simulation.random;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A few seeds, to keep the simulator itself working. The simulate script runs as many as you like. */
class RandomRunsTest {
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10})
    void aClusterUnderRandomFaultsKeepsEveryAcknowledgedWriteAndRecovers(long seed) {
        assertThat(new Run(seed).execute().tally().thingsThatNeverHappened())
                .doesNotContain("acknowledged writes", "records read", "transactions committed", "rebalances");
    }

    @Test
    void theSameSeedGivesTheSameTraceAndAnotherDoesNot() {
        List<Long> first = LongStream.rangeClosed(11, 15)
                .mapToObj(seed -> new Run(seed).execute().trace())
                .toList();
        List<Long> second = LongStream.rangeClosed(11, 15)
                .mapToObj(seed -> new Run(seed).execute().trace())
                .toList();

        assertThat(second).isEqualTo(first).doesNotHaveDuplicates();
    }
}
