package io.keelson.monitoring;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.Consumer;
import io.keelson.client.GroupSeek;
import io.keelson.client.KeelsonException;
import io.keelson.client.NewTopic;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.TopicChange;
import io.keelson.client.TopicPartition;
import io.keelson.cluster.Cluster;
import io.keelson.cluster.Run;
import io.keelson.cluster.Sandbox;
import io.keelson.tools.doctor.Doctor;
import io.keelson.tools.doctor.Finding;
import io.keelson.tools.doctor.Finding.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Causes each condition on real nodes. Where the doctor's command mends it, a shell runs that as it stands. */
@Tag("long")
class DoctorTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final Duration PATIENCE = Duration.ofMillis(500);

    private Cluster cluster;

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void unsafeSettingsAndADrainedNodeAreMendedByTheCommandsGiven() throws IOException {
        start(3);
        assertThat(cluster.keelson("doctor").succeeds().out()).contains("nothing wrong");

        cluster.create(NewTopic.named("single").withReplicationFactor(1));
        mend(expect(Kind.UNSAFE_TOPIC, "single is lost with one disk"));
        cluster.create(NewTopic.named("-lax").withSetting("min.insync.replicas", "1"));
        mend(expect(Kind.UNSAFE_TOPIC, "-lax can acknowledge a write that only one disk holds"));
        cluster.create(NewTopic.named("strict").withSetting("min.insync.replicas", "3"));
        mend(expect(Kind.UNSAFE_TOPIC, "strict refuses writes whenever"));
        cluster.create(NewTopic.named("unclean").withSetting("unclean.leader.election.enable", "true"));
        assertThat(cluster.keelson("doctor").succeeds().out()).startsWith("Warning: Topic unclean can lose");
        mend(expect(Kind.UNSAFE_TOPIC, "unclean can lose"));
        cluster.admin().drainNode(2, false);
        mend(expect(Kind.NODE_DRAINED, "Node 2"));
    }

    @Test
    void eachCauseOfRefusedWritesIsNamed() throws IOException {
        start(3);
        TopicPartition keys = cluster.create(NewTopic.named("keys")
                .withSetting("cleanup.policy", "compact")
                .withSetting("delete.retention.ms", "0"));
        cluster.create(NewTopic.named("strict").withSetting("min.insync.replicas", "3"));
        int victim = cluster.leaderOf(cluster.create(NewTopic.named("single").withReplicationFactor(1)));

        cluster.kill(victim);
        expect(Kind.NODE_DOWN, "Node " + victim);
        expect(Kind.NO_LEADER, "single-0", "Down: node " + victim);
        expect(Kind.TOO_FEW_IN_SYNC, "strict-0", "min.insync.replicas is 3", "Node " + victim + " is down");
        expect(Kind.UNDER_REPLICATED, "keys-0");
        assertThat(cluster.keelson("doctor --json").exitsWith(1).out()).contains("\"kind\":\"NO_LEADER\"");

        try (Producer<String, String> producer = cluster.producer().build()) {
            producer.send(ProducerRecord.of("keys", "gone", null)).join();
        }
        cluster.admin().compact(List.of(keys));
        run(expect(Kind.CLEANUP_HELD, "keys-0", "Tombstones", "[" + victim + "]"));

        int other = victim % 3 + 1;
        cluster.kill(other);
        run(expect(Kind.NO_QUORUM, "nodes 1, 2, 3"));
        expect(Kind.UNCHECKED, "groups and transactions");
        assertThat(expect(Kind.NO_LEADER, "single-0").command()).contains("keelson cluster health --wait");

        cluster.set(victim, "disk.reserve.bytes", String.valueOf(Long.MAX_VALUE));
        cluster.start(victim);
        cluster.start(other);
        run(expect(Kind.DISK_FULL, "Node " + victim + " refuses writes", "single-0"));
    }

    @Test
    void aCompactionThatFailsIsNamedUntilItSucceeds() throws IOException {
        start(1);
        TopicPartition keys = cluster.create(NewTopic.named("keys").withSetting("cleanup.policy", "compact"));
        cluster.keelson("produce keys --key-separator =").feed("a=1\na=2\n").succeeds();
        Path output = cluster.segments(1, "keys").get(0).resolveSibling("0".repeat(20) + ".1.log");
        Path obstacle = Files.createFile(Files.createDirectory(output).resolve("in-the-way"));

        cluster.admin().compact(List.of(keys));
        Finding finding = expect(Kind.CLEANUP_HELD, "keys-0", "The last compaction failed");

        Files.delete(obstacle);
        mend(finding);
        assertThat(cluster.values(keys)).containsExactly("2");
    }

    @Test
    void aGroupIsIdleStuckEndangeredAndOvertaken() throws IOException {
        start(1);
        String name = "--it's $(touch made) \033[0m";
        TopicPartition orders = cluster.create(NewTopic.named("orders").withSetting("segment.bytes", "1024"));
        Stream.of("first", "second", "third").forEach(value -> cluster.write(orders, value + "x".repeat(900)));
        cluster.admin().seekGroup(GroupSeek.toOffset(name, 1).in(List.of(orders)));
        mend(expect(Kind.GROUP_IDLE, "orders-0"));

        TopicPartition former = cluster.create(NewTopic.named("former"));
        cluster.write(former, "never read");
        cluster.admin().seekGroup(GroupSeek.toEarliest("billing").in(List.of(orders, former)));
        cluster.admin().trim(Map.of(former, 1L));
        try (Consumer<String, String> member =
                cluster.consumer().groupId("billing").enableAutoCommit(false).build()) {
            member.subscribe(List.of("orders"));
            await("a record").until(() -> !member.poll(Duration.ofMillis(50)).isEmpty());
            assertThat(run(expect(Kind.GROUP_STUCK, "billing", "past offset 0")).out())
                    .startsWith("first");
            assertThat(Doctor.examine(cluster.admin(), PATIENCE))
                    .map(Finding::kind)
                    .containsExactly(Kind.GROUP_STUCK);

            cluster.admin().alterTopic(TopicChange.of("orders").withSetting("retention.bytes", "2200"));
            mend(expect(Kind.GROUP_LOSING_RECORDS, "billing", "orders-0"));
        }
        cluster.admin().trim(Map.of(orders, 2L));
        run(expect(Kind.GROUP_LOST_RECORDS, "billing", "3 offsets of former-0, orders-0"));
    }

    @Test
    void aSlowTransactionAndAHangingOneAreAborted() throws IOException {
        start(1);
        cluster.create(NewTopic.named("ledger"));
        Producer<String, String> slow = open("slow");
        mend(expect(Kind.LONG_TRANSACTION, "slow"));
        slow.close(Duration.ZERO);

        Producer<String, String> lost = open("lost");
        cluster.terminate(1);
        lost.close(Duration.ZERO);
        Path log = cluster.segments(1, "__transactions").get(0).getParent();
        Files.move(log, SANDBOX.newFolder("lost").resolve("log"));
        Files.delete(log.resolveSibling("checkpoint"));
        cluster.startAll();
        mend(expect(Kind.HANGING_TRANSACTION, "ledger-0"));
    }

    private void start(int nodes) throws IOException {
        cluster = Cluster.start(
                SANDBOX,
                nodes,
                Map.of(
                        "log.cleaner.backoff.ms",
                        "200",
                        "group.initial.rebalance.delay.ms",
                        "0",
                        "offsets.topic.num.partitions",
                        "1",
                        "transaction.state.log.num.partitions",
                        "1"));
    }

    private Producer<String, String> open(String id) {
        Producer<String, String> producer =
                cluster.producer().transactionalId(id).build();
        producer.initTransactions();
        producer.beginTransaction();
        producer.send(ProducerRecord.of("ledger", id)).join();
        return producer;
    }

    private Finding expect(Kind kind, String... words) {
        List<Finding> matches = new ArrayList<>();
        await("a finding of " + kind)
                .ignoreExceptionsInstanceOf(KeelsonException.class)
                .untilAsserted(() -> {
                    List<Finding> all = Doctor.examine(cluster.admin(), PATIENCE);
                    all.stream()
                            .filter(each -> each.kind() == kind
                                    && Stream.of(words).allMatch((each.what() + each.why())::contains))
                            .forEach(matches::add);
                    assertThat(matches).as("%s", all).isNotEmpty();
                });
        assertThat(matches.get(0).toString()).doesNotContain("\033");
        return matches.get(0);
    }

    private Run run(Finding finding) {
        String command = "keelson() { \"$0\" \"$@\"; }; " + finding.command().orElseThrow();
        return SANDBOX.startProgram(cluster.environment(), "bash", "-c", command, Sandbox.CHECKOUT.resolve("keelson"))
                .succeeds();
    }

    private void mend(Finding finding) {
        run(finding);
        await("the end of " + finding)
                .untilAsserted(() -> assertThat(Doctor.examine(cluster.admin(), PATIENCE))
                        .map(Finding::kind)
                        .doesNotContain(finding.kind(), Kind.UNCHECKED));
    }
}
