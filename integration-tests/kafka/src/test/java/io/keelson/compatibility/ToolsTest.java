package io.keelson.compatibility;

import static io.keelson.cluster.Sandbox.await;
import static io.keelson.compatibility.Clients.READ_COMMITTED;
import static io.keelson.compatibility.Clients.join;
import static io.keelson.compatibility.Clients.numbered;
import static io.keelson.compatibility.Clients.recordFor;
import static io.keelson.compatibility.Clients.take;
import static io.keelson.compatibility.Clients.valuesOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.keelson.client.Admin;
import io.keelson.client.ClusterSetting;
import io.keelson.cluster.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Kafka's own command-line tools. Runs of spaces and tabs in what they print count as one space. */
@Tag("long")
class ToolsTest {
    private static final String TOPICS = "TopicCommand";
    private static final String CONFIGS = "ConfigCommand";
    private static final String GROUPS = "consumer.group.ConsumerGroupCommand";
    private static final String CONSUMER = "consumer.ConsoleConsumer";
    private static final String REASSIGN = "reassign.ReassignPartitionsCommand";
    private static final String PLAN =
            "{\"version\":1,\"partitions\":[{\"topic\":\"moved\",\"partition\":0,\"replicas\":[%s]}]}";
    private static final String TRANSACTIONS = "TransactionsCommand";

    @RegisterExtension
    static final Testbed KEELSON = new Testbed();

    private final Clients clients = KEELSON.clients();

    @Test
    void theQuickstartCreatesATopicWritesEventsAndReadsThem() throws IOException {
        assertThat(run(TOPICS, "--create --topic quickstart-events")).contains("Created topic quickstart-events.");
        assertThat(run(TOPICS, "--describe --topic quickstart-events"))
                .containsPattern("Topic: quickstart-events TopicId: \\S{22} PartitionCount: 1 ReplicationFactor: 3")
                .containsPattern("Partition: 0 Leader: (\\d) Replicas: \\1,\\d,\\d Isr: \\d,\\d,\\d");

        String events = "This is my first event\nThis is my second event\n";
        start("ConsoleProducer", "--topic quickstart-events").feed(events).succeeds();
        assertThat(run(CONSUMER, "--topic quickstart-events --from-beginning --max-messages 2"))
                .isEqualTo(events);

        run(TOPICS, "--alter --topic quickstart-events --partitions 2");
        assertThat(run("GetOffsetShell", "--topic quickstart-events").lines())
                .containsExactly("quickstart-events:0:2", "quickstart-events:1:0");
        assertThat(run(TOPICS, "--list").lines()).contains("quickstart-events");
        run(TOPICS, "--delete --topic quickstart-events");
        assertThat(KEELSON.cluster().admin().listTopics()).doesNotContain("quickstart-events");
    }

    @Test
    void theConfigsToolChangesATopicAndDescribesANode() {
        clients.createTopic("tuned", 1, "segment.ms=600000");

        run(
                CONFIGS,
                "--alter --topic tuned --add-config retention.ms=86400000,cleanup.policy=[compact,delete]"
                        + " --delete-config segment.ms");

        assertThat(run(CONFIGS, "--describe --topic tuned"))
                .contains(" retention.ms=86400000 sensitive=false", " cleanup.policy=compact,delete sensitive=false")
                .doesNotContain("segment.ms");
        assertThat(run(CONFIGS, "--describe --all --broker 2"))
                .contains(" node.id=2 ", " offsets.topic.num.partitions=3 ");
    }

    @Test
    void theGroupsToolShowsLagAndMembersResetsOffsetsAndDeletes() {
        List<TopicPartition> topic = clients.createTopic("lagging", 1);
        clients.write(topic, numbered("event", 0, 10));
        assertThat(run(CONSUMER, "--topic lagging --group lagging --from-beginning --max-messages 4")
                        .lines())
                .containsExactlyElementsOf(numbered("event", 0, 4));

        assertThat(run(GROUPS, "--list").lines()).contains("lagging");
        assertThat(run(GROUPS, "--describe --group lagging")).contains("lagging lagging 0 4 10 6 - - -");
        assertThat(run(GROUPS, "--reset-offsets --group lagging --topic lagging --shift-by 3 --execute"))
                .contains("lagging lagging 0 7");

        try (Consumer<String, String> member = GroupMode.CONSUMER.consumer(clients, "lagging", "client.id=reader")) {
            member.subscribe(List.of("lagging"));
            assertThat(valuesOf(take(member, 3))).isEqualTo(numbered("event", 7, 10));
            assertThat(run(GROUPS, "--describe --group lagging --members --verbose"))
                    .containsPattern("lagging \\S+ /127.0.0.1 reader 1 \\d+ lagging:0 \\d+ lagging:0");
        }
        assertThat(run(GROUPS, "--delete --group lagging")).contains("was successful");
        assertThat(clients.committedOffsets("lagging")).isEmpty();
    }

    @Test
    void thePerformanceToolsMoveEveryRecord() {
        List<TopicPartition> topic = clients.createTopic("measured", 3);

        assertThat(run("ProducerPerformance", "--topic measured --num-records 50000 --record-size 100 --throughput -1"))
                .containsPattern("(?m)^50000 records sent, .* 99.9th");
        assertThat(clients.endOffsets(topic).values().stream()
                        .mapToLong(Long::longValue)
                        .sum())
                .isEqualTo(50_000);
        assertThat(run("ConsumerPerformance", "--topic measured --num-records 50000 --hide-header")
                        .split(", ")[4])
                .isEqualTo("50000");
        assertThat(run("EndToEndLatency", "--topic measured --num-records 100 --producer-acks all --record-size 100"))
                .contains("Avg latency: ", "Percentiles: ");
    }

    @Test
    void theTransactionsToolShowsAnOpenTransactionAndEndsIt() {
        List<TopicPartition> topic = clients.createTopic("inspected", 1);
        try (Producer<String, String> producer = clients.producer("transactional.id=inspected")) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(recordFor(topic.get(0), "open"));
            producer.flush();
            clients.write(topic, List.of("behind it"));
            TransactionDescription open = join(
                    clients.admin().describeTransactions(List.of("inspected")).description("inspected"));

            assertThat(run(TRANSACTIONS, "list"))
                    .contains("inspected %d %d Ongoing".formatted(open.coordinatorId(), open.producerId()));
            assertThat(run(TRANSACTIONS, "describe --transactional-id inspected"))
                    .containsPattern("inspected %d %d Ongoing 60000 \\d+ \\d+ inspected-0"
                            .formatted(open.producerId(), open.producerEpoch()));
            assertThat(run(TRANSACTIONS, "describe-producers --topic inspected --partition 0"))
                    .containsPattern(
                            "(?m)^%d %d -?\\d+ 0 \\d+ 0 ?$".formatted(open.producerId(), open.producerEpoch()));
            assertThat(run(TRANSACTIONS, "find-hanging --topic inspected --max-transaction-timeout 0")
                            .lines())
                    .as("a heading, and no row for a transaction that its coordinator knows")
                    .hasSize(1);

            run(TRANSACTIONS, "forceTerminateTransaction --transactionalId inspected");
            await("the abort")
                    .untilAsserted(() ->
                            assertThat(clients.values(topic, READ_COMMITTED)).containsExactly("behind it"));
        }
    }

    @Test
    void theLogDirsToolShowsTheSizeOfEachReplica() throws IOException {
        clients.write(clients.createTopic("weighed", 1), numbered("event", 0, 100));
        long sizeBytes = Files.size(KEELSON.cluster().segments(1, "weighed").get(0));

        String printed = run("LogDirsCommand", "--describe --topic-list weighed");

        assertThat(new ObjectMapper()
                        .readTree(printed.substring(printed.indexOf('{')))
                        .findParents("partition"))
                .extracting(
                        replica -> replica.get("partition").asText(),
                        replica -> replica.get("size").asLong())
                .isEqualTo(Collections.nCopies(3, tuple("weighed-0", sizeBytes)));
    }

    @Test
    void theElectionToolReturnsLeadershipToTheFirstReplica() {
        var partition = KEELSON.cluster().create(io.keelson.client.NewTopic.named("elected"));
        KEELSON.cluster().awaitHealthy();
        int preferred = KEELSON.cluster().leaderOf(partition);
        KEELSON.cluster().kill(preferred);
        await("another leader").ignoreExceptions().until(() -> KEELSON.cluster().leaderOf(partition) != preferred);
        KEELSON.cluster().startAll();
        String election = "--election-type preferred --topic elected --partition 0";

        assertThat(run("LeaderElectionCommand", election))
                .contains("Successfully completed leader election (PREFERRED) for partitions elected-0");

        await("the first leader").until(() -> KEELSON.cluster().leaderOf(partition) == preferred);
        assertThat(run("LeaderElectionCommand", election))
                .contains("Valid replica already elected for partitions elected-0");
    }

    @Test
    void theReassignmentToolMovesUnderAThrottleListsCancelsAndReorders() throws IOException {
        Admin keelson = KEELSON.cluster().admin();
        run(TOPICS, "--create --topic moved --replica-assignment 1");
        start("ConsoleProducer", "--topic moved")
                .feed(("x".repeat(1000) + "\n").repeat(500))
                .succeeds();
        Path plan = Path.of("target", "reassignment.json").toAbsolutePath();
        String withPlan = "--reassignment-json-file " + plan;
        Files.writeString(plan, PLAN.formatted("3,2"));

        run(REASSIGN, withPlan + " --execute --throttle 1024");
        assertThat(run(REASSIGN, "--list")).contains("moved-0: replicas: 3,2,1.", "adding: ", "removing: 1.");
        assertThat(keelson.listMoves().get(0).copied().orElseThrow()).isLessThan(1);
        assertThat(run(REASSIGN, withPlan + " --cancel")).contains("Successfully cancelled");
        assertThat(keelson.describeTopic("moved").partitions().get(0).replicas())
                .containsExactly(1);
        assertThat(keelson.listClusterSettings()).allMatch(ClusterSetting::isDefault);

        for (String replicas : List.of("3,2", "2,3")) {
            Files.writeString(plan, PLAN.formatted(replicas));
            run(REASSIGN, withPlan + " --execute");
            await("the move ends").until(() -> keelson.listMoves().isEmpty());
            assertThat(run(REASSIGN, withPlan + " --verify")).contains("moved-0 is completed");
        }
        assertThat(KEELSON.cluster().values(new io.keelson.client.TopicPartition("moved", 0)))
                .hasSize(500);
        keelson.deleteTopic("moved");
    }

    @Test
    void theQuorumToolShowsTheControllerAndItsFollowers() {
        int controller =
                KEELSON.cluster().admin().describeCluster().controller().orElseThrow();

        assertThat(run("MetadataQuorumCommand", "describe --status"))
                .contains(
                        "ClusterId: " + join(clients.admin().describeCluster().clusterId()), "LeaderId: " + controller);
        assertThat(run("MetadataQuorumCommand", "describe --replication")
                        .lines()
                        .skip(1))
                .map(row -> row.strip().replaceAll(" .* ", " "))
                .containsExactlyInAnyOrderElementsOf(Brokers.IDS.stream()
                        .map(id -> id + (id == controller ? " Leader" : " Follower"))
                        .toList());
    }

    private static String run(String tool, String arguments) {
        return start(tool, arguments).succeeds().out().replaceAll("[ \t]+", " ");
    }

    private static Run start(String tool, String arguments) {
        Object[] words = ("--bootstrap-server " + KEELSON.bootstrap() + " " + arguments).split(" ");
        return Programs.java(KEELSON.sandbox(), "org.apache.kafka.tools." + tool, words);
    }
}
