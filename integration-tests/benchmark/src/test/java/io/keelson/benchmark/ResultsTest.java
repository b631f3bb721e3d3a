package io.keelson.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ResultsTest {
    private final Results results = new Results();

    @Test
    void aRatioIsOfMediansAndAMissIsSaidInEitherDirection() {
        Stream.of(90.0, 500.0, 100.0).forEach(value -> results.add(Contender.KEELSON, Figure.PRODUCE_SDK, value));
        results.add(Contender.KAFKA, Figure.PRODUCE, 80);
        results.add(Contender.KAFKA_SYNCED, Figure.PRODUCE, 10);
        results.add(Contender.KEELSON, Figure.START, 3000);
        results.add(Contender.KAFKA, Figure.START, 4000);

        assertThat(results.table().lines().skip(2))
                .containsExactly(
                        "| produce, default settings, MB/s |  | 80 |  | 10 |  |",
                        "| produce, default settings, SDK, MB/s"
                                + " | 100 (90 to 500) | 80 | 1.25x, misses 1.5x | 10 | 10x |",
                        "| start to ready, ms | 3,000 | 4,000 | 0.75x, misses 0.5x |  |  |");
        assertThat(Chart.svgOf(results)).contains(">1.25x<", ">10x<", ">1.33x<");
    }

    @Test
    void oneRoundOverALimitIsAMiss() {
        Stream.of(0.0, 0.0, 4.0).forEach(value -> results.add(Contender.KEELSON, Figure.UPSETS, value));

        assertThat(results.table()).contains("| 0 (0 to 4), misses its limit |");
    }
}
