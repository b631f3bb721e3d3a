package io.keelson.cluster;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keelson.client.Acl;
import io.keelson.client.Admin;
import io.keelson.client.Consumer;
import io.keelson.client.GroupDescription;
import io.keelson.client.GroupListing;
import io.keelson.client.IsolationLevel;
import io.keelson.client.NewTopic;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.Position;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Quota;
import io.keelson.client.QuotaHolder;
import io.keelson.client.TopicPartition;
import io.keelson.client.TopicSetting;
import io.keelson.client.UserDescription;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each folder in old-data/ was written by an earlier build, whose node was then killed, and must open whole for ever.
 * Never replace one. A new format adds its own, with {@code -Dtest=OldDataTest -DnewFolder=format-N.zip}, which needs
 * kcat.
 */
class OldDataTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final Path FOLDERS =
            Sandbox.CHECKOUT.resolve("integration-tests/cluster/src/test/resources/old-data");
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final TopicPartition USERS = new TopicPartition("users", 0);
    private static final TopicPartition LEDGER = new TopicPartition("ledger", 0);
    private static final Acl ACL =
            Acl.allow("User:ada", Acl.Operation.READ, Acl.Resource.TOPIC, "ord").prefixed();
    private static final Quota QUOTA = new Quota(QuotaHolder.ofUser("ada"), Map.of(Quota.PRODUCER_BYTE_RATE, 5000L));
    private static final Duration LONG_SESSION = Duration.ofMinutes(30);
    private static final String FOR_EVER = String.valueOf(Long.MAX_VALUE / 2);

    /** Small files, and nothing that expires. */
    private static final Map<String, String> SETTINGS = Map.of(
            "log.redo.bytes",
            "400000",
            "disk.reserve.bytes",
            "0",
            "log.retention.ms",
            "-1",
            "log.segment.bytes",
            "1024",
            "offsets.topic.num.partitions",
            "1",
            "transaction.state.log.num.partitions",
            "1",
            "offsets.retention.minutes",
            String.valueOf(Integer.MAX_VALUE),
            "transactional.id.expiration.ms",
            FOR_EVER,
            "metadata.log.max.record.bytes.between.snapshots",
            "1000");

    static Stream<String> folders() throws IOException {
        String added = System.getProperty("newFolder");
        if (added != null) {
            write(FOLDERS.resolve(added));
        }
        return Stream.of(FOLDERS.toFile().list()).sorted();
    }

    @ParameterizedTest
    @MethodSource("folders")
    void itOpensWholeAndTakesWrites(String name) throws IOException {
        try (Cluster cluster = Cluster.configure(SANDBOX, 1, SETTINGS);
                FileSystem zip = FileSystems.newFileSystem(FOLDERS.resolve(name))) {
            copy(zip.getPath("data"), cluster.node(1).dataFolder());
            Admin admin = cluster.startAll().admin();

            assertThat(cluster.values(ORDERS, IsolationLevel.READ_COMMITTED))
                    .hasSize(52)
                    .startsWith(order(0))
                    .endsWith(order(49), "committed", "last");
            assertThat(cluster.values(ORDERS)).contains("aborted");
            assertThat(cluster.read(USERS))
                    .map(record -> record.key() + "=" + record.value())
                    .containsExactly("ada=2", "bob=1");
            assertThat(admin.describeTopic("orders").settings()).contains(new TopicSetting("protected", "true", false));
            assertThat(admin.listTransactions()).hasSize(2);
            assertThat(admin.listAcls()).containsExactly(ACL);
            assertThat(admin.listQuotas()).containsExactly(QUOTA);
            assertWhatWasUnderWay(cluster);
            assertThat(admin.listUsers()).map(UserDescription::name).containsExactly("ada");
            assertThat(cluster.keelson("consume orders --group billing --max 1")
                            .succeeds()
                            .out())
                    .isEqualTo(order(7) + "\n");
            admin.undeleteTopic(admin.listDeletedTopics().get(0));
            assertThat(cluster.values(new TopicPartition("drafts", 0))).containsExactly("draft");
            cluster.write(ORDERS, "new");
            assertThat(cluster.values(ORDERS)).endsWith("last", "new");
        }
    }

    private static void assertWhatWasUnderWay(Cluster cluster) {
        assertThat(cluster.admin().describeGroups(List.of("classic", "native")))
                .map(GroupDescription::summary)
                .map(GroupListing::state, GroupListing::memberCount, GroupListing::classicType)
                .containsExactly(
                        tuple(GroupListing.State.STABLE, 1, Optional.of("consumer")),
                        tuple(GroupListing.State.STABLE, 1, Optional.empty()));
        try (Producer<String, String> successor =
                cluster.producer().transactionalId("open").build()) {
            successor.initTransactions();
        }
        cluster.write(LEDGER, "later");
        await("the abort")
                .untilAsserted(() -> assertThat(cluster.values(LEDGER, IsolationLevel.READ_COMMITTED))
                        .containsExactly("later"));
        assertThat(cluster.values(LEDGER)).containsExactly("undecided", "later");
    }

    private static void write(Path file) throws IOException {
        assertThat(file).doesNotExist();
        try (Cluster cluster = Cluster.start(SANDBOX, 1, SETTINGS);
                Producer<String, String> producer =
                        cluster.producer().transactionalId("tx").build()) {
            cluster.admin().configureCluster(Map.of("topic.delete.grace.ms", FOR_EVER), List.of());
            cluster.admin().setPassword("ada", "correct horse");
            cluster.admin().addAcls(List.of(ACL));
            cluster.admin().setQuota(QUOTA);
            cluster.create(NewTopic.named("orders").withSetting("protected", "true"));
            IntStream.range(0, 5)
                    .forEach(batch -> cluster.write(
                            ORDERS,
                            IntStream.range(10 * batch, 10 * batch + 10)
                                    .mapToObj(OldDataTest::order)
                                    .toArray(String[]::new)));
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(ProducerRecord.of("orders", "aborted")).join();
            producer.abortTransaction();
            producer.beginTransaction();
            producer.send(ProducerRecord.of("orders", "committed"));
            producer.commitTransaction();
            cluster.create(NewTopic.named("users").withSetting("cleanup.policy", "compact"));
            cluster.keelson("produce users --key-separator =")
                    .feed("ada=1\nada=2\nbob=1\n")
                    .succeeds();
            cluster.keelson("topic compact users --wait").succeeds();
            cluster.keelson("consume orders --group billing --from-beginning --max 7")
                    .succeeds();
            cluster.write(cluster.create(NewTopic.named("drafts")), "draft");
            cluster.admin().deleteTopic("drafts");
            cluster.write(ORDERS, "last");
            killInTheMiddleOfWork(cluster);
            try (FileSystem zip = FileSystems.newFileSystem(file, Map.of("create", "true"))) {
                copy(cluster.node(1).dataFolder(), zip.getPath("data"));
            }
        }
    }

    /** Leaves a member in a group of each kind, and a transaction that is open and has offsets. */
    private static void killInTheMiddleOfWork(Cluster cluster) {
        cluster.create(NewTopic.named("ledger"));
        Run classic = SANDBOX.startProgram(
                        Map.of(),
                        "kcat",
                        "-b" + cluster.node(1).kafkaAddress(),
                        "-Xsession.timeout.ms=" + LONG_SESSION.toMillis(),
                        "-Xmax.poll.interval.ms=" + LONG_SESSION.toMillis(),
                        "-Gclassic",
                        "ledger")
                .awaitErr("assigned");
        Consumer<String, String> member = cluster.consumer()
                .groupId("native")
                .sessionTimeout(LONG_SESSION)
                .build();
        member.subscribe(List.of("ledger"));
        await("its share")
                .until(() -> member.poll(Duration.ofMillis(50)).isEmpty()
                        && !member.assignment().isEmpty());
        Producer<String, String> open =
                cluster.producer().transactionalId("open").build();
        open.initTransactions();
        open.beginTransaction();
        open.send(ProducerRecord.of("ledger", "undecided")).join();
        open.sendOffsetsToTransaction(Map.of(LEDGER, OffsetAndMetadata.of(Position.at(1))), member.groupMetadata());
        cluster.kill(1);
        classic.kill();
        open.close(Duration.ZERO);
        member.close(Duration.ZERO);
    }

    private static String order(int number) {
        return "order " + number + ".".repeat(40);
    }

    /** RocksDB's own diary and library say nothing of the data, and would name the machine. */
    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> paths = Files.walk(from)) {
            for (Path path : paths.toList()) {
                String relative = from.relativize(path).toString();
                if (!relative.matches(".*/(LOG[^/]*|OPTIONS-\\d+|native(/.*)?)")) {
                    Files.copy(path, to.resolve(relative));
                }
            }
        }
    }
}
