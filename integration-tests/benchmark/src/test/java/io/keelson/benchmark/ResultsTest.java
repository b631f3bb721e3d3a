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
                        "| the same with the SDK, MB/s | 100 (90 to 500) | 80 | 1.25x, misses 1.5x | 10 | 10x |",
                        "| start to ready, ms | 3,000 | 4,000 | 0.75x, misses 0.5x |  |  |");
        assertThat(Chart.svgOf(results)).contains(">1.25x<", ">10x<", ">1.33x<");
    }
}
