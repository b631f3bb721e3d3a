package io.keelson.cluster;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.keelson.client.NewTopic;
import io.keelson.client.NodeDescription;
import io.keelson.client.PartitionDescription;
import io.keelson.client.QuorumDescription;
import io.keelson.client.TopicPartition;
import io.keelson.dev.DevNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An operator changes the shape of a cluster of real processes, from the command line. */
@Tag("long")
class OperationsTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    @Test
    void aClusterGrowsShedsTwoFoundersAndIsRestartedWithNoFailedSend() throws Exception {
        try (Cluster cluster = threeOfFive()) {
            cluster.create(NewTopic.named("orders").withPartitions(10));
            try (CheckedLoad load = new CheckedLoad(cluster, partitionsOf(cluster))) {
                load.awaitProgress();
                cluster.keelson("node decommission 1").failsWith("orders-0", "Add a node", "no node can take its vote");

                cluster.startAll();
                await("the nodes share the work").untilAsserted(() -> {
                    assertThat(cluster.admin().listMoves()).isEmpty();
                    assertThat(nodes(cluster).findValues("replicas")).hasSize(5).allMatch(count -> count.asInt() == 6);
                    assertThat(nodes(cluster).findValues("leaders")).allMatch(count -> count.asInt() >= 1);
                });

                for (int founder : List.of(1, 2)) {
                    cluster.keelson("node decommission --wait " + founder).succeeds();
                    cluster.process(founder).awaitErr("has been decommissioned").succeeds();
                    cluster.forget(founder);
                    load.awaitProgress();
                }
                assertThat(cluster.admin().describeCluster().nodes())
                        .allMatch(NodeDescription::isVoter)
                        .map(NodeDescription::id)
                        .containsExactly(3, 4, 5);

                // Their files still name the founders, of which only one is left.
                for (int id : cluster.ids()) {
                    cluster.keelson("node drain " + id).succeeds();
                    assertThat(cluster.keelson("node safe-to-stop " + (id == 3 ? 4 : 3))
                                    .exitsWith(1)
                                    .out())
                            .contains("quorum", "orders-0");
                    cluster.terminate(id);
                    cluster.startAll();
                    cluster.keelson("node undrain " + id).succeeds();
                    load.awaitProgress();
                }
                cluster.start(1).awaitErr("has been decommissioned").succeeds();
                cluster.forget(1);
                load.finish(cluster);
            }
        }
    }

    @Test
    void aNodeChangesItsAddressAndTheLastSurvivorIsRecovered() throws Exception {
        try (Cluster cluster = threeOfFive()) {
            TopicPartition orders = cluster.create(NewTopic.named("orders"));
            cluster.write(orders, "paid");
            cluster.terminate(3);
            DevNode vacant = cluster.node(5);
            cluster.set(3, "listeners", "CLIENT://" + vacant.clientAddress() + ",PEER://" + vacant.peerAddress());
            String voters = "1@%s,2@%s,3@%s"
                    .formatted(cluster.node(1).peerAddress(), cluster.node(2).peerAddress(), vacant.peerAddress());
            cluster.set(3, "controller.quorum.voters", voters);
            cluster.set(4, "controller.quorum.voters", voters);
            cluster.start(3);
            await("node 3 is back")
                    .ignoreExceptions()
                    .until(() -> cluster.admin()
                                    .describeCluster()
                                    .nodes()
                                    .get(2)
                                    .address()
                                    .equals(vacant.clientAddress().toString())
                            && cluster.describe(orders).isFullyInSync());
            cluster.write(orders, "packed");

            cluster.kill(1, 2);
            Path survivor = cluster.node(3).propertiesFile();
            SANDBOX.start("quorum", "recover", survivor, "--accept-loss").failsWith("Stop node 3");
            cluster.terminate(3);
            assertThat(SANDBOX.start("quorum", "recover", survivor).succeeds().err())
                    .contains("Nothing was changed");
            SANDBOX.start("quorum", "recover", survivor, "--accept-loss").succeeds();
            cluster.start(3);
            cluster.start(4);
            await("node 3 leads, and node 4 has joined")
                    .ignoreExceptions()
                    .until(() -> cluster.describe(orders).leader().equals(OptionalInt.of(3))
                            && cluster.admin().describeCluster().nodes().stream()
                                            .filter(NodeDescription::isUp)
                                            .count()
                                    == 2);
            cluster.keelson("move start orders --to 3,4 --wait").succeeds();
            cluster.keelson("node decommission 1 --wait").succeeds();
            cluster.keelson("quorum add 4").succeeds();

            cluster.write(orders, "shipped");
            assertThat(cluster.values(orders)).containsExactly("paid", "packed", "shipped");
            assertThat(cluster.admin().describeQuorum().members())
                    .filteredOn(QuorumDescription.Member::isVoter)
                    .hasSize(2);
        }
    }

    /** Three voters that run, and the files of two more nodes that may be given votes. */
    private static Cluster threeOfFive() throws IOException {
        Cluster cluster = Cluster.configure(
                SANDBOX, 5, Map.of("balance.interval.ms", "500", "leader.imbalance.check.interval.seconds", "1"));
        String voters = Stream.of(1, 2, 3)
                .map(id -> id + "@" + cluster.node(id).peerAddress())
                .collect(Collectors.joining(","));
        for (int id : cluster.ids()) {
            cluster.set(id, "controller.quorum.voters", voters);
            cluster.set(id, "process.roles", "storage,controller");
        }
        Stream.of(1, 2, 3).forEach(cluster::start);
        cluster.keelson("cluster health --wait").succeeds();
        return cluster;
    }

    private static List<TopicPartition> partitionsOf(Cluster cluster) {
        return cluster.admin().describeTopic("orders").partitions().stream()
                .map(PartitionDescription::topicPartition)
                .toList();
    }

    private static JsonNode nodes(Cluster cluster) throws IOException {
        return new ObjectMapper()
                .readTree(cluster.keelson("node list --json").succeeds().out());
    }
}
