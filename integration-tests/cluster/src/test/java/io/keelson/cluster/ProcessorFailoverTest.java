package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelson.client.KeelsonException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A processor that runs while nodes die. */
@Tag("long")
@SuppressWarnings("try")
class ProcessorFailoverTest extends WithCounting {
    @Test
    void countsStayExactWhileEachNodeIsKilledInTurn() {
        createTopics(3);
        List<String> expected = new ArrayList<>();
        try (Running running = start(builder())) {
            int count = 0;
            for (int node : cluster.ids()) {
                for (int round = 0; round < 10; round++) {
                    writeKeyed(input, "a=x", "b=x", "c=x", "d=x");
                    String suffix = String.valueOf(++count);
                    Stream.of("a", "b", "c", "d").forEach(key -> expected.add(key + suffix));
                    if (round == 4) {
                        cluster.kill(node);
                    }
                }
                awaitOutput(expected.toArray(String[]::new));
                cluster.startAll();
            }
        }

        assertThat(heard)
                .filteredOn(word -> !word.startsWith("replayed"))
                .containsOnly("NO_FILES")
                .hasSize(3);
    }

    @Test
    void aStoreNeverKeepsWhatAnUncleanElectionTookFromItsChangelog() {
        createTopics(1);
        store = COUNTS.withChangelogReplicationFactor(2).withChangelogSetting("min.insync.replicas", "1");
        writeKeyed(input, "a=x");
        try (Running running = start(builder())) {
            awaitOutput("a1");
            int leader = cluster.leaderOf(changelog());
            int follower = cluster.describe(changelog()).replicas().stream()
                    .filter(id -> id != leader)
                    .findAny()
                    .orElseThrow();
            cluster.kill(follower);
            writeKeyed(input, "b=x");
            awaitOutput("a1", "b1");
            cluster.kill(leader);
            cluster.start(follower);
            await("the election")
                    .ignoreExceptionsInstanceOf(KeelsonException.class)
                    .untilAsserted(() -> {
                        // Until the dead leader is fenced, the call finds no need for an election.
                        cluster.admin().electUncleanLeader(changelog());
                        assertThat(cluster.describe(changelog()).leader()).hasValue(follower);
                    });
            cluster.startAll();

            writeKeyed(input, "b=x", "a=x");

            awaitOutput("a1", "b1", "b1", "a2");
        }

        assertThat(heard).contains("LOG_DIVERGED");
    }
}
