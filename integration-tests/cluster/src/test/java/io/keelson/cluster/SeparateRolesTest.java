package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.NewTopic;
import io.keelson.client.TopicPartition;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SeparateRolesTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    @Test
    void aControllerHoldsNoPartitionsAndReplacesAStorageNodeThatDies() throws IOException {
        try (Cluster cluster = Cluster.configure(SANDBOX, 4, Map.of())) {
            for (int id : cluster.ids()) {
                cluster.set(
                        id, "controller.quorum.voters", "1@" + cluster.node(1).peerAddress());
                cluster.set(id, "process.roles", id == 1 ? "controller" : "storage");
            }
            cluster.startAll();
            TopicPartition partition = cluster.create(NewTopic.named("orders"));
            assertThat(cluster.admin().describeCluster().controller()).hasValue(1);
            assertThat(cluster.describe(partition).replicas()).containsExactlyInAnyOrder(2, 3, 4);
            cluster.write(partition, "first leader");

            cluster.kill(cluster.leaderOf(partition));
            cluster.write(partition, "second leader");
            cluster.kill(1);

            assertThat(cluster.values(partition)).containsExactly("first leader", "second leader");
            assertThat(cluster.segments(1, "orders")).isEmpty();
        }
    }
}
