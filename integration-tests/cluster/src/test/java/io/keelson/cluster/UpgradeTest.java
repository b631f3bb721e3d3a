package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.NewTopic;
import io.keelson.client.TopicPartition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The next release is this one with a class in front of it, which announces one more format. */
@Tag("long")
class UpgradeTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final String NEXT_RELEASE = """
            package io.keelson.quorum.image;
            public final class Release {
                public static int newestFormat() { return 2; }
            }
            """;

    private Path nextRelease;

    @Test
    void underLoadAClusterRollsForwardAndBackAndForwardAndFinalizes() throws Exception {
        nextRelease = SANDBOX.newFolder("next");
        Path source = Files.writeString(nextRelease.resolve("Release.java"), NEXT_RELEASE);
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-d", nextRelease.toString(), source.toString()))
                .isZero();

        try (Cluster cluster =
                Cluster.start(SANDBOX, 3, Map.of("metadata.log.max.record.bytes.between.snapshots", "300"))) {
            TopicPartition orders = cluster.create(NewTopic.named("orders"));
            try (CheckedLoad load = new CheckedLoad(cluster, List.of(orders))) {
                roll(cluster, load, true, 1, 2, 3);
                roll(cluster, load, false, 1, 2, 3);
                roll(cluster, load, true, 1, 2);
                cluster.keelson("cluster format --finalize 2").failsWith("Not every node");
                roll(cluster, load, true, 3);
                assertThat(cluster.admin().describeCluster().formatVersion()).isEqualTo(1);

                cluster.keelson("cluster format --finalize 2").succeeds();

                assertThat(cluster.keelson("cluster format").succeeds().out()).contains("uses format 2");
                cluster.keelson("cluster format --finalize 1").failsWith("cannot be undone");
                install(cluster, 3, false);
                cluster.start(3).failsWith("format version 2", "Upgrade this node");
                roll(cluster, load, true, 3);
                load.finish(cluster);
            }
        }
    }

    private void roll(Cluster cluster, CheckedLoad load, boolean isNext, int... ids) throws IOException {
        for (int id : ids) {
            install(cluster, id, isNext);
            cluster.startAll();
            assertThat(cluster.admin().describeCluster().nodes().get(id - 1).formatVersion())
                    .isEqualTo(isNext ? 2 : 1);
            load.awaitProgress();
        }
    }

    private void install(Cluster cluster, int id, boolean isNext) throws IOException {
        cluster.terminate(id);
        Path options = cluster.node(id).folder().resolve("jvm.options");
        List<String> lines = new ArrayList<>(Files.readAllLines(options));
        lines.removeIf(line -> line.contains("-Xbootclasspath"));
        if (isNext) {
            lines.add("\"-Xbootclasspath/a:" + nextRelease + "\"");
        }
        Files.write(options, lines);
    }
}
