package io.keelson.cluster;

import io.keelson.client.NewTopic;
import io.keelson.client.TopicPartition;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** How long writes wait when their leader dies. See docs/performance.md. */
class StallMeasurement {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final int ROUNDS = 10;

    @Test
    void killTheLeaderAgainAndAgain() throws IOException {
        Map<String, String> settings = Map.of("auto.leader.rebalance.enable", "false");
        try (Cluster cluster =
                Cluster.configure(SANDBOX, 3, settings, Cluster.FULL_SPEED).startAll()) {
            TopicPartition partition = cluster.create(NewTopic.named("stall").withPartitions(1));
            try (PacedWriter writer = new PacedWriter(cluster, "stall")) {
                for (int round = 0; round < ROUNDS; round++) {
                    PacedWriter.idle(2);
                    int leader = cluster.leaderOf(partition);
                    boolean isController =
                            cluster.admin().describeCluster().controller().orElseThrow() == leader;
                    double[] latencies = writer.during(() -> {
                        cluster.kill(leader);
                        PacedWriter.idle(1);
                    });
                    System.out.printf(
                            "Killed the leader%s: the slowest write took %.0f ms%n",
                            isController ? " and controller" : "", PacedWriter.percentile(latencies, 1));
                    cluster.startAll();
                }
            }
        }
    }
}
