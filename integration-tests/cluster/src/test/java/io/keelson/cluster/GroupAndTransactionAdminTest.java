package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.keelson.client.Admin;
import io.keelson.client.Consumer;
import io.keelson.client.GroupListing;
import io.keelson.client.GroupSeek;
import io.keelson.client.HangingTransaction;
import io.keelson.client.IsolationLevel;
import io.keelson.client.NewTopic;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OffsetChange;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Reason;
import io.keelson.client.TopicChange;
import io.keelson.client.TopicPartition;
import io.keelson.client.TransactionAbortedException;
import io.keelson.client.TransactionDescription;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The group and transaction commands, and the calls of {@link Admin} beneath them, on a real node. */
@Tag("long")
class GroupAndTransactionAdminTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final ObjectMapper JSON = new ObjectMapper();

    private static Cluster cluster;
    private static Admin admin;

    @BeforeAll
    static void startNode() throws IOException {
        cluster = Cluster.start(
                SANDBOX, 1, Map.of("offsets.topic.num.partitions", "2", "transaction.state.log.num.partitions", "1"));
        admin = cluster.admin();
        assertThat(admin.listGroups()).isEmpty();
        assertThat(admin.listTransactions()).isEmpty();
    }

    @AfterAll
    static void stopNode() {
        cluster.close();
    }

    @Test
    void describeShowsTheOffsetTheEndTheLagAndTheOwner() throws IOException {
        TopicPartition orders = fill("orders", 1200, Instant.now().minusSeconds(600));
        admin.seekGroup(GroupSeek.toOffset("billing", 1150).in(List.of(orders)));

        try (Consumer<String, String> member = join("billing", orders)) {
            assertThat(cluster.keelson("group describe billing").succeeds().out())
                    .containsPattern("CURRENT-OFFSET +LOG-END-OFFSET +LAG +LAG-SECONDS +OWNER")
                    .containsPattern("orders +0 +1150 +1200 +50 +[56]\\d\\d +"
                            + Pattern.quote(member.groupMetadata().memberId()));
            JsonNode row = JSON.readTree(cluster.keelson("group describe billing --json")
                            .succeeds()
                            .out())
                    .at("/partitions/0");
            assertThat(row.get("lag").asLong()).isEqualTo(50);
            assertThat(cluster.keelson("group list").succeeds().out()).containsPattern("billing +STABLE +1 +1");
        }
    }

    @Test
    void describeWarnsBeforeAndAfterRetentionOvertakesAGroup() {
        TopicPartition tight = cluster.create(NewTopic.named("tight").withSetting("segment.bytes", "1024"));
        IntStream.range(0, 3).forEach(i -> cluster.write(tight, "x".repeat(900)));
        admin.seekGroup(GroupSeek.toEarliest("slow").in(List.of(tight)));
        assertThat(admin.describeGroup("slow")
                        .partitions()
                        .get(0)
                        .log()
                        .orElseThrow()
                        .retentionUsed())
                .isLessThan(0.1);

        admin.alterTopic(TopicChange.of("tight").withSetting("retention.bytes", "2200"));
        cluster.keelson("group describe slow").succeeds().awaitErr("Retention is about to delete records of tight-0");

        admin.trim(Map.of(tight, 2L));
        cluster.keelson("group describe slow").succeeds().awaitErr("2 offsets of tight-0 were deleted before");
    }

    @Test
    void aSeekMovesAnEmptyGroupAndADryRunDoesNot() {
        Instant start = Instant.parse("2020-01-01T00:00:00Z");
        TopicPartition moves = fill("moves", 10, start);
        cluster.keelson("group seek mover --to latest").failsWith("There is no group 'mover'");
        cluster.keelson("group seek mover --to latest --topic moves").succeeds();

        assertThat(cluster.keelson("group seek mover --to earliest --dry-run")
                        .succeeds()
                        .out())
                .containsPattern("moves +0 +10 +0");
        assertThat(offsetOf("mover")).isEqualTo(10);
        cluster.keelson("group seek mover --to 2020-01-01T00:00:00.004Z").succeeds();
        assertThat(offsetOf("mover")).isEqualTo(4);
        assertRefused(() -> admin.seekGroup(GroupSeek.toOffset("mover", 11)), Reason.OFFSET_OUT_OF_RANGE);
        assertThat(admin.seekGroup(GroupSeek.toTime("mover", start.plusSeconds(1))))
                .containsExactly(new OffsetChange(moves, OptionalLong.of(4), 10));
    }

    @Test
    void aLiveGroupIsNeitherMovedNorDeleted() {
        TopicPartition live = fill("live", 3, Instant.now());
        admin.seekGroup(GroupSeek.toOffset("busy", 1).in(List.of(live)));
        try (Consumer<String, String> member = join("busy", live)) {
            assertRefused(() -> admin.seekGroup(GroupSeek.toLatest("busy").dryRun()), Reason.GROUP_NOT_EMPTY);
            assertRefused(() -> admin.deleteGroup("busy"), Reason.GROUP_NOT_EMPTY);
            cluster.keelson("group seek busy --to latest").failsWith("is live, with 1 member");
            assertThat(member.committed(List.of(live)).get(live).offset()).isOne();
        }

        cluster.keelson("group delete busy").succeeds();

        assertThat(admin.listGroups()).extracting(GroupListing::groupId).doesNotContain("busy");
        assertRefused(() -> admin.deleteGroup("busy"), Reason.UNKNOWN_GROUP);
    }

    @Test
    void aGroupsNameStaysTextAndInternalTopicsAreOutOfReach() {
        admin.seekGroup(GroupSeek.toLatest("bell\007\233").in(List.of(fill("names", 1, Instant.now()))));

        assertThat(cluster.keelson("group list").succeeds().out())
                .contains("bell")
                .doesNotContain("\007");
        assertThat(cluster.keelson("group list --json").succeeds().out())
                .contains("009B")
                .doesNotContain("\233");
        assertThat(admin.listTopics()).doesNotContain("__groups");
        assertThat(cluster.keelson("topic list --all").succeeds().out()).contains("__groups");
        assertRefused(() -> admin.deleteTopic("__groups"), Reason.INTERNAL_TOPIC);
        assertRefused(() -> admin.alterTopic(TopicChange.of("__groups").withPartitions(9)), Reason.INTERNAL_TOPIC);
    }

    @Test
    void anOperatorAbortsTheOpenTransactionAndNeverTheNext() {
        TopicPartition ledger = cluster.create(NewTopic.named("ledger"));
        try (Producer<String, String> teller =
                cluster.producer().transactionalId("teller").build()) {
            teller.initTransactions();
            teller.beginTransaction();
            teller.send(ProducerRecord.of("ledger", "first")).join();
            TransactionDescription first = admin.describeTransaction("teller");
            assertThat(cluster.keelson("transaction describe teller").succeeds().out())
                    .containsPattern("teller +OPEN")
                    .containsPattern("ledger +0");
            assertThat(admin.listHangingTransactions()).isEmpty();
            assertRefused(
                    () -> admin.abortHangingTransaction(new HangingTransaction(
                            ledger, first.producerId(), first.producerEpoch(), OptionalLong.of(0))),
                    Reason.INVALID_REQUEST);

            cluster.keelson("transaction abort teller").succeeds();

            assertThatThrownBy(teller::commitTransaction)
                    .isInstanceOf(TransactionAbortedException.class)
                    .hasMessageContaining("operator");
            teller.abortTransaction();
            teller.beginTransaction();
            teller.send(ProducerRecord.of("ledger", "second")).join();
            admin.abortTransaction(first);
            teller.commitTransaction();
        }
        cluster.keelson("transaction abort teller").failsWith("has no transaction open");
        assertThat(firstCommitted(ledger)).isEqualTo("second");
    }

    @Test
    void aTransactionWhoseCoordinatorHasLostItsRecordsIsFoundAndAborted() throws IOException {
        TopicPartition stuck = cluster.create(NewTopic.named("stuck"));
        Producer<String, String> lost =
                cluster.producer().transactionalId("lost").build();
        lost.initTransactions();
        lost.beginTransaction();
        lost.send(ProducerRecord.of("stuck", "hangs")).join();
        long producerId = admin.describeTransaction("lost").producerId();
        cluster.write(stuck, "behind");
        cluster.terminate(1);
        lost.close(Duration.ZERO);
        Path log = cluster.segments(1, "__transactions").get(0).getParent();
        Files.move(log, SANDBOX.newFolder("lost").resolve("log"));
        Files.delete(log.resolveSibling("checkpoint"));
        cluster.startAll();

        assertThat(cluster.keelson("transaction list --hanging").succeeds().out())
                .containsPattern("stuck +0 +" + producerId + " +0 +0");
        cluster.keelson("transaction abort --hanging " + producerId).succeeds();

        assertThat(admin.listHangingTransactions()).isEmpty();
        assertThat(firstCommitted(stuck)).isEqualTo("behind");
    }

    /** The records are a millisecond apart. */
    private static TopicPartition fill(String topic, int records, Instant first) {
        TopicPartition partition = cluster.create(NewTopic.named(topic));
        try (Producer<String, String> producer = cluster.producer().build()) {
            for (int i = 0; i < records; i++) {
                producer.send(
                        ProducerRecord.<String, String>of(topic, "v").withTimestampMillis(first.toEpochMilli() + i));
            }
        }
        return partition;
    }

    private static Consumer<String, String> join(String group, TopicPartition partition) {
        Consumer<String, String> member =
                cluster.consumer().groupId(group).enableAutoCommit(false).build();
        member.subscribe(List.of(partition.topic()));
        Sandbox.await("an assignment")
                .until(() -> !member.poll(Duration.ofMillis(50)).isEmpty());
        return member;
    }

    private static long offsetOf(String group) {
        return admin.describeGroup(group).partitions().get(0).committedOffset().orElseThrow();
    }

    private static String firstCommitted(TopicPartition partition) {
        try (Consumer<String, String> reader =
                cluster.consumer().isolationLevel(IsolationLevel.READ_COMMITTED).build()) {
            reader.assign(List.of(partition));
            return reader.poll(Sandbox.PATIENCE).iterator().next().value();
        }
    }

    private static void assertRefused(Runnable call, Reason reason) {
        assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        NotWrittenException.class,
                        refused -> assertThat(refused.reason()).isEqualTo(reason));
    }
}
