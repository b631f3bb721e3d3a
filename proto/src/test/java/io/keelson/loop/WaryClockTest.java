package io.keelson.loop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WaryClockTest {
    private static final long HOUR = 3_600_000;
    private static final long DAY = 24 * HOUR;

    private final ManualLoop loop = new ManualLoop();
    private final WaryClock clock = new WaryClock(loop);

    @Test
    void driftIsFollowedAtOnceHoweverFarItGoes() {
        for (int i = 0; i < 100; i++) {
            loop.advance(1000);
            loop.shiftWallClock(1999);
            assertOffers(0, 0);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {DAY, -DAY, 2000, -2000})
    void afterAJumpBothCoursesAreOfferedForAnHour(long jumpMillis) {
        loop.shiftWallClock(jumpMillis);
        assertOffers(0, -jumpMillis);
        loop.advance(HOUR - 1);
        assertOffers(0, -jumpMillis);
        loop.advance(1);
        assertOffers(0, 0);
    }

    @Test
    void theHourStartsWhenTheJumpIsFirstSeenAndAgainWithEachFurtherOne() {
        loop.shiftWallClock(DAY);
        loop.advance(2 * HOUR);
        assertOffers(0, -DAY);
        loop.advance(HOUR - 1);
        loop.shiftWallClock(DAY);
        assertOffers(0, -2 * DAY);
        loop.advance(HOUR - 1);
        assertOffers(0, -2 * DAY);
    }

    @Test
    void aClockThatIsPutBackIsTrustedAtOnce() {
        loop.shiftWallClock(DAY);
        assertOffers(0, -DAY);
        loop.shiftWallClock(-DAY);
        assertOffers(0, 0);
    }

    /** Both count from the wall clock. */
    private void assertOffers(long oneMillis, long otherMillis) {
        assertThat(clock.earliestMillis() - loop.wallClockMillis()).isEqualTo(Math.min(oneMillis, otherMillis));
        assertThat(clock.latestMillis() - loop.wallClockMillis()).isEqualTo(Math.max(oneMillis, otherMillis));
    }
}
