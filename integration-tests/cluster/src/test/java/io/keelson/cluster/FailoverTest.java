package io.keelson.cluster;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.keelson.client.KeelsonException;
import io.keelson.client.NewTopic;
import io.keelson.client.NotWrittenException;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Three nodes, of which some die. */
class FailoverTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static Cluster cluster;

    @BeforeAll
    static void startCluster() throws IOException {
        cluster = Cluster.start(SANDBOX, 3, Map.of("leader.imbalance.check.interval.seconds", "1"));
    }

    @BeforeEach
    void bringEveryNodeBack() {
        cluster.startAll();
    }

    @AfterAll
    static void stopCluster() {
        cluster.close();
    }

    @Test
    void everyAcknowledgedRecordSurvivesKillingTheLeaderThenTheControllerThenAllNodes() throws Exception {
        TopicPartition partition = cluster.create(NewTopic.named("kills").withSetting("segment.bytes", "262144"));
        List<String> acknowledged;
        try (Writer writer = new Writer(cluster, partition)) {
            writer.awaitProgress();

            cluster.kill(cluster.leaderOf(partition));
            writer.awaitProgress();
            cluster.startAll();

            cluster.kill(cluster.admin().describeCluster().controller().orElseThrow());
            writer.awaitProgress();
            cluster.startAll();

            cluster.kill(1, 2, 3);
            cluster.startAll();
            writer.awaitProgress();
            acknowledged = writer.finish();
        }

        assertThat(cluster.values(partition)).isEqualTo(acknowledged);
        await("the replicas hold the same bytes")
                .untilAsserted(() -> assertThat(List.of(logOn(2), logOn(3))).containsOnly(logOn(1)));
        assertThat(logOn(1).size()).isGreaterThan(acknowledged.size());
    }

    @Test
    void sigtermHandsLeadershipOverWithNoFailedSendAndItReturnsToThePreferredReplica() throws Exception {
        TopicPartition partition = cluster.create(NewTopic.named("handover"));
        int preferred = cluster.describe(partition).replicas().get(0);
        try (Writer writer = new Writer(cluster, partition)) {
            writer.awaitProgress();

            cluster.terminate(preferred);
            writer.awaitProgress();
            assertThat(cluster.leaderOf(partition)).isNotEqualTo(preferred);

            cluster.startAll();
            awaitLeader(partition, preferred);
            writer.awaitProgress();

            List<String> acknowledged = writer.finish();
            assertThat(cluster.values(partition)).isEqualTo(acknowledged);
        }
    }

    @Test
    void withBothFollowersDownWritesAreRefusedAndCommittedRecordsCanBeRead() throws IOException {
        TopicPartition partition = cluster.create(NewTopic.named("followers").withSetting("min.insync.replicas", "2"));
        List<Integer> replicas = cluster.describe(partition).replicas();

        cluster.kill(replicas.get(1));
        cluster.write(partition, "with one node down");
        cluster.keelson("cluster health").exitsWith(1).awaitOut("Node " + replicas.get(1) + " is down");
        cluster.kill(replicas.get(2));
        awaitNoQuorum();

        assertThat(refusalOf(partition).reason()).isEqualTo(Reason.NOT_ENOUGH_REPLICAS);
        Run produce = cluster.keelson("produce followers --set delivery.timeout.ms=2000")
                .type("refused\n");
        Run consume = cluster.keelson("consume followers --from-beginning --until-end");
        assertThat(produce.failsWith("0 records were acknowledged, 1 not written")
                        .err())
                .containsIgnoringCase("not enough replicas");
        assertThat(consume.succeeds().out()).isEqualTo("with one node down\n");

        cluster.startAll();
        cluster.write(partition, "after their return");
        assertThat(cluster.values(partition)).containsExactly("with one node down", "after their return");
    }

    @Test
    void withTheLeaderAndAFollowerDownTheErrorNamesThemAndTheLostQuorum() {
        TopicPartition partition = cluster.create(NewTopic.named("leaderless").withPartitions(3));
        List<Integer> replicas = cluster.describe(partition).replicas();
        cluster.write(partition, "before");
        cluster.admin().describeTopic("leaderless").partitions().stream()
                .filter(other -> other.leader().equals(OptionalInt.of(replicas.get(2))))
                .forEach(other -> cluster.write(other.topicPartition(), "on the survivor"));

        // The follower goes first, so that no quorum is left to replace the leader.
        cluster.kill(replicas.get(1));
        cluster.kill(replicas.get(0));
        awaitNoQuorum();

        Run consume = cluster.keelson("consume leaderless --from-beginning --until-end");
        assertThat(refusalOf(partition).getMessage().toLowerCase(Locale.ROOT))
                .contains("no leader", "no quorum", "down")
                .containsPattern("\\b" + replicas.get(0) + "\\b")
                .containsPattern("\\b" + replicas.get(1) + "\\b");
        assertThat(consume.failsWith("Could not read leaderless-0").out()).isEqualTo("on the survivor\n");

        cluster.startAll();
        cluster.write(partition, "after");
        assertThat(cluster.values(partition)).containsExactly("before", "after");
    }

    @Test
    void aTopicThatIsDeletedAndCreatedAgainWhileANodeIsDownNeverShowsItsOldRecords() throws IOException {
        cluster.write(cluster.create(NewTopic.named("again")), "old 1", "old 2", "old 3");
        Path oldSegment = cluster.segments(3, "again").get(0);
        cluster.kill(3);

        cluster.admin().deleteTopic("again");
        cluster.admin().purgeDeletedTopics("again");
        cluster.create(NewTopic.named("again").withPartitions(3).withReplicationFactor(3));
        List<TopicPartition> partitions = IntStream.range(0, 3)
                .mapToObj(index -> new TopicPartition("again", index))
                .toList();
        partitions.forEach(partition -> cluster.write(partition, "new"));
        cluster.startAll();

        // Whichever partitions the node that missed it all comes to lead, it serves the new topic.
        cluster.kill(1);
        for (TopicPartition partition : partitions) {
            assertThat(cluster.values(partition)).containsExactly("new");
        }
        await("the old folder is deleted").until(() -> Files.notExists(oldSegment.getParent()));
        assertThat(cluster.segments(3, "again"))
                .isNotEmpty()
                .allSatisfy(
                        segment -> assertThat(Run.read(segment)).contains("new").doesNotContain("old"));
    }

    private static NotWrittenException refusalOf(TopicPartition partition) {
        try (Producer<String, String> producer =
                cluster.producer().deliveryTimeout(Duration.ofSeconds(2)).build()) {
            Throwable failure = producer.send(ProducerRecord.<String, String>of(partition.topic(), "refused")
                            .withPartition(partition.partition()))
                    .handle((receipt, thrown) -> thrown)
                    .join();
            assertThat(failure).isInstanceOf(NotWrittenException.class);
            return (NotWrittenException) failure;
        }
    }

    private static void awaitLeader(TopicPartition partition, int id) {
        await("node " + id + " leads")
                .until(() -> cluster.describe(partition).leader().equals(OptionalInt.of(id)));
    }

    private static void awaitNoQuorum() {
        await("the quorum is lost")
                .ignoreExceptionsInstanceOf(KeelsonException.class)
                .until(() -> cluster.admin().describeCluster().controller().isEmpty());
    }

    /** The batches of all the node's segments, joined, since replicas need not roll at the same offsets. */
    private static ByteString logOn(int id) throws IOException {
        ByteString log = ByteString.EMPTY;
        for (Path segment : cluster.segments(id, "kills")) {
            log = log.concat(ByteString.copyFrom(Files.readAllBytes(segment)));
        }
        return log;
    }
}
