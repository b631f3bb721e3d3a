package io.keelson.cluster;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What {@code keelson bench} counts, and what it leaves behind. No speed is asserted. */
@Tag("long")
class BenchTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static Cluster cluster;

    @BeforeAll
    static void startCluster() throws IOException {
        cluster = Cluster.start(SANDBOX, 1, Map.of());
    }

    @AfterAll
    static void stopCluster() {
        cluster.close();
    }

    @AfterEach
    void noTopicIsLeft() {
        assertThat(cluster.admin().listTopics()).isEmpty();
    }

    @Test
    void aSweepHasAResultForEachCombinationAndShowsWhatACodecSaves() throws IOException {
        Path sample = Files.write(SANDBOX.newFolder("sample").resolve("lines"), List.of("a".repeat(1000)));
        Run bench = SANDBOX.start(
                cluster.environment(),
                "bench",
                "--sweep",
                "--sample",
                sample,
                "--batch-sizes=65536",
                "--set=linger.ms=5",
                "--codecs=none,zstd",
                "--duration=1",
                "--rate=50",
                "--max-bytes=100000",
                "--json");

        JsonNode results = new ObjectMapper().readTree(bench.succeeds().out()).get("results");
        assertThat(results)
                .map(
                        result -> result.at("/settings/compression.type").asText(),
                        result -> result.at("/read/records").asInt())
                .containsExactly(tuple("none", 100), tuple("zstd", 100));
        assertThat(results.at("/0/write/compressionRatio").asDouble()).isBetween(0.9, 1.0);
        assertThat(results.at("/1/write/compressionRatio").asDouble()).isGreaterThan(5);
    }

    @Test
    void theTablesHaveARowForEachMeasurement() {
        String out = cluster.keelson("bench --duration 1 --rate 50 --max-bytes 100000")
                .succeeds()
                .out();

        assertThat(out.lines().map(line -> line.split(" ")[0]))
                .containsExactly("THROUGHPUT", "write", "read", "", "LATENCY", "acknowledged", "delivered");
    }

    @Test
    void whatWouldFillADiskOrWriteElsewhereIsRefusedAtOnce() {
        assertThat(cluster.keelson("bench --record-size 1000000").exitsWith(2).err())
                .contains("11000000000 bytes", "--rate");
        assertThat(cluster.keelson("bench --set bootstrap.servers=127.0.0.1:1")
                        .exitsWith(2)
                        .err())
                .contains("cannot --set bootstrap.servers");
    }

    @Test
    void aWriteThatFailsGivesItsCauseAndNoFigures() {
        Run bench = cluster.keelson("bench --record-size 100000 --set buffer.memory=65536");
        assertThat(bench.failsWith("buffer.memory").out()).isEmpty();
    }

    @Test
    void aSignalEndsItAndItsTopic() {
        Run bench = cluster.keelson("bench --duration 600 --record-size 1");
        await("its topic").until(() -> !cluster.admin().listTopics().isEmpty());
        assertThat(bench.terminate().err()).doesNotContain("\tat ");
    }
}
