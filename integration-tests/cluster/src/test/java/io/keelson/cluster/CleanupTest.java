package io.keelson.cluster;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.KeelsonException;
import io.keelson.client.NewTopic;
import io.keelson.client.NotWrittenException;
import io.keelson.client.Position;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.ReadException;
import io.keelson.client.Reason;
import io.keelson.client.StorageDescription;
import io.keelson.client.TimestampType;
import io.keelson.client.TopicChange;
import io.keelson.client.TopicPartition;
import io.keelson.client.TopicSetting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Retention, trimming and compaction on real nodes, through the SDK and the command line. */
@Tag("long")
class CleanupTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final String FILLER = "x".repeat(600);

    private static Cluster cluster;
    private static Producer<String, String> producer;

    @BeforeAll
    static void startCluster() throws IOException {
        cluster = Cluster.start(
                SANDBOX,
                3,
                Map.of(
                        "log.retention.check.interval.ms", "100",
                        "log.cleaner.backoff.ms", "100",
                        "leader.imbalance.check.interval.seconds", "1"));
        producer = cluster.producer().set("linger.ms", "0").build();
    }

    @AfterAll
    static void stopCluster() {
        producer.close();
        cluster.close();
    }

    @Test
    void aQuietTopicExpiresOnEveryReplicaAndKeepsItsNextOffset() throws IOException {
        TopicPartition quiet = create("quiet", "retention.ms=300");
        write(quiet, "a=1", "b=2");

        awaitFilesOnEveryNode(quiet, 0);
        int leader = cluster.leaderOf(quiet);
        cluster.kill(leader);
        cluster.startAll();
        awaitLeader(quiet, leader);
        alter(quiet, "retention.ms=-1");

        assertThat(storageOf(quiet).startOffset()).isEqualTo(2);
        assertThat(producer.send(ProducerRecord.of("quiet", "c")).join().offset())
                .hasValue(2);
    }

    @Test
    void aSizeLimitKeepsTheNewestSegmentsThatFillIt() {
        TopicPartition sized = create("sized", "segment.bytes=1024", "retention.bytes=1500");
        for (int i = 0; i < 8; i++) {
            write(sized, i + "=" + FILLER);
        }

        awaitFilesOnEveryNode(sized, 3);

        assertThat(cluster.read(sized)).extracting(ConsumerRecord::key).containsExactly("5", "6", "7");
    }

    @Test
    void retentionPaysNoHeedToAProducersClock() {
        TopicPartition seconds = create("seconds", "retention.ms=3600000", "segment.bytes=1024");
        TopicPartition micros = create("micros", "retention.ms=500");
        long nowMillis = System.currentTimeMillis();
        for (int i = 0; i < 2; i++) {
            producer.send(ProducerRecord.<String, String>of("seconds", FILLER).withTimestampMillis(nowMillis / 1000))
                    .join();
        }
        producer.send(ProducerRecord.<String, String>of("micros", "v").withTimestampMillis(nowMillis * 1000))
                .join();

        // By then, every leader has checked its logs several times.
        awaitFilesOnEveryNode(micros, 0);

        assertThat(cluster.read(seconds))
                .extracting(ConsumerRecord::timestampMillis)
                .containsExactly(nowMillis / 1000, nowMillis / 1000);
    }

    @Test
    void aTrimMovesTheStartAndAReadBeforeItSaysWhereThatIs() throws IOException {
        TopicPartition first = cluster.create(NewTopic.named("trimmed").withPartitions(2));
        TopicPartition second = new TopicPartition("trimmed", 1);
        cluster.write(first, "a", "b", "c", "d");
        cluster.write(second, "e");

        cluster.keelson("topic trim trimmed --before 1").exitsWith(2).awaitErr("--all-partitions");
        cluster.keelson("topic trim trimmed --before 3 --all-partitions").failsWith("trimmed-1 ends at offset 1");
        assertThat(storageOf(first).startOffset()).isZero();
        cluster.keelson("topic trim trimmed --before 3 --partition 0").succeeds();

        assertThat(cluster.values(first)).containsExactly("d");
        cluster.keelson("consume trimmed --partition 0 --offset 1").failsWith("now starts at offset 3");

        cluster.keelson("topic trim trimmed --before end --all-partitions").succeeds();
        JsonNode topic = new ObjectMapper().readTree(ok("topic describe trimmed --storage --json"));
        assertThat(topic.at("/partitions/0/storage/startOffset").asLong()).isEqualTo(4);
        assertThat(topic.at("/partitions/1/storage/followers").findValuesAsText("startOffset"))
                .containsExactly("1", "1");
        awaitFilesOnEveryNode(first, 0);
    }

    @Test
    void aLiveTopicFollowsEachChangeOfPolicy() {
        TopicPartition live = create("live");
        write(live, "a=1", "a=2", "b=1");
        cluster.keelson("topic compact live").failsWith("cleanup.policy");

        alter(live, "cleanup.policy=compact", "max.compaction.lag.ms=200", "retention.ms=1");
        await("an idle log is compacted").until(() -> pairsIn(live).equals(List.of("a=2", "b=1")));
        assertThatThrownBy(() -> cluster.admin().trim(Map.of(live, 1L)))
                .isInstanceOfSatisfying(
                        KeelsonException.class,
                        refusal -> assertThat(refusal.reason()).isEqualTo(Reason.WRONG_CLEANUP_POLICY));
        assertThat(pairsIn(live)).containsExactly("a=2", "b=1");

        alter(live, "cleanup.policy=compact,delete");
        awaitFilesOnEveryNode(live, 0);
    }

    @Test
    void aKeyThatWasDeletedWhileAReplicaWasDownStaysDeletedWhenThatReplicaLeads() {
        TopicPartition table = create("table", "cleanup.policy=compact", "delete.retention.ms=0");
        int absent = cluster.leaderOf(table);
        write(table, "doomed=secret", "kept=1");
        cluster.kill(absent);
        try {
            write(table, "kept=2", "doomed");
            assertThat(cluster.keelson("topic compact table --wait").succeeds().err())
                    .containsPattern("reclaimed [1-9]")
                    .contains("node " + absent + ".");
            await("the tombstone is due")
                    .until(() -> storageOf(table).holds().toString().contains("due"));
            assertThat(ok("topic describe table --storage")).containsPattern("table-0: Tombstones .*" + absent);
            assertThat(pairsIn(table)).containsExactly("kept=2", "doomed");
        } finally {
            cluster.startAll();
        }

        awaitLeader(table, absent);

        await("the tombstone goes").until(() -> {
            List<String> pairs = pairsIn(table);
            assertThat(replay(pairs)).isEqualTo(Map.of("kept", "2"));
            return pairs.equals(List.of("kept=2"));
        });
        // The log now ends in a gap.
        assertThat(ok("consume table --from-beginning --until-end --key-separator ="))
                .isEqualTo("kept=2\n");
    }

    @Test
    void aReaderThatStayedAwayWhileATombstoneCameAndWentIsTold() {
        TopicPartition table = create("overtaken", "cleanup.policy=compact", "delete.retention.ms=0");
        write(table, "doomed=1");
        Position stored = cluster.read(table).get(0).nextPosition();
        write(table, "doomed", "kept=1");
        cluster.admin().compact(List.of(table));
        await("the tombstone goes").until(() -> pairsIn(table).equals(List.of("kept=1")));

        try (Consumer<String, String> consumer =
                cluster.consumer().failOnMissedTombstones(true).build()) {
            consumer.assign(List.of(table));
            consumer.seek(table, stored);
            assertThatThrownBy(() -> consumer.poll(Sandbox.PATIENCE))
                    .isInstanceOfSatisfying(
                            ReadException.class,
                            failure -> assertThat(failure.reason()).isEqualTo(Reason.TOMBSTONES_MISSED));

            consumer.seekToBeginning(List.of(table));
            assertThat(consumer.poll(Sandbox.PATIENCE))
                    .extracting(ConsumerRecord::key)
                    .containsExactly("kept");
        }
        assertThat(cluster.keelson("consume overtaken --offset 1 --until-end")
                        .succeeds()
                        .err())
                .contains("Warning: Compaction has removed tombstones");
    }

    @Test
    void aBadSettingIsRefusedAndTheTopicKeepsAllThatItHad() {
        TopicPartition strict = create("strict", "min.compaction.lag.ms=5000");
        List<TopicSetting> before = cluster.admin().describeTopic("strict").settings();
        Map<String, String> remedies = Map.of(
                "cleanup.policy=shred", "delete, compact, both",
                "segment.bytes=100", "1024",
                "max.compaction.lag.ms=4999", "min.compaction.lag.ms",
                "min.cleanable.dirty.ratio=NaN", "from 0 to 1",
                "retention.bytes=1G", "a whole number");

        remedies.forEach((setting, remedy) -> assertThatThrownBy(() -> alter(strict, "retention.ms=1", setting))
                .isInstanceOf(NotWrittenException.class)
                .hasMessageContaining(remedy));

        assertThat(cluster.admin().describeTopic("strict").settings()).isEqualTo(before);
    }

    @Test
    void logAppendTimeReplacesTheProducersTimestamp() {
        TopicPartition stamped = create("stamped", "message.timestamp.type=LogAppendTime");
        long beforeMillis = System.currentTimeMillis();

        producer.send(ProducerRecord.<String, String>of("stamped", "v").withTimestampMillis(5))
                .join();

        ConsumerRecord<String, String> record = cluster.read(stamped).get(0);
        assertThat(record.timestampType()).isEqualTo(TimestampType.LOG_APPEND_TIME);
        assertThat(record.timestampMillis()).isBetween(beforeMillis, System.currentTimeMillis());
    }

    @Test
    void aRecordWithNoKeyOutlivesCompactionUnlessTheTopicRefusesIt() {
        TopicPartition lenient = create("lenient", "cleanup.policy=compact");
        TopicPartition keyed = create("keyed", "cleanup.policy=compact", "compaction.require.key=true");
        producer.send(ProducerRecord.of("lenient", "loose")).join();
        write(lenient, "a=1", "a=2");

        cluster.admin().compact(List.of(lenient));

        await("a compaction").until(() -> pairsIn(lenient).equals(List.of("null=loose", "a=2")));
        assertThatThrownBy(
                        () -> producer.send(ProducerRecord.of("keyed", "loose")).join())
                .hasCauseInstanceOf(NotWrittenException.class)
                .hasMessageContaining("compaction.require.key");
        write(keyed, "a=1");
        assertThat(pairsIn(keyed)).containsExactly("a=1");
    }

    @Test
    void filesAreDumpedSafelyAndTheirDamageIsFound() throws IOException {
        TopicPartition files = create("files", "segment.bytes=1024");
        write(files, "key=\u001b[2J\n", "first=" + FILLER, "second=" + FILLER);
        Path original = cluster.segments(cluster.leaderOf(files), "files").get(0);
        assertThat(SANDBOX.start("log", "dump", original.getParent(), "--records")
                        .succeeds()
                        .out())
                .contains("record offset=0", "key=\"key\" value=\"\\u001b[2J\\", "record offset=2")
                .doesNotContain("\u001b");

        cluster.terminate(cluster.leaderOf(files));
        Path data = original.getParent().getParent();
        byte[] intact = Files.readAllBytes(original);
        Path aside = original.getParent().resolveSibling("aside");
        try {
            assertThat(SANDBOX.start("log", "verify", data.getParent())
                            .succeeds()
                            .out())
                    .contains("files-0: intact");
            SANDBOX.start("log", "verify", data.resolve("checkpoint")).failsWith("Give a node's properties file");
            byte[] damaged = intact.clone();
            damaged[damaged.length - 9] ^= 1;
            Files.write(original, damaged);
            assertThat(SANDBOX.start("log", "verify", data).failsWith("salvage").out())
                    .contains("files-0: DAMAGED", original.getFileName().toString());
            Files.write(original, intact);

            Files.move(original.getParent(), aside);
            assertThat(SANDBOX.start("log", "verify", data, "--topic", "files")
                            .exitsWith(1)
                            .out())
                    .contains("the folder is missing");
            Files.move(aside, original.getParent());
        } finally {
            cluster.startAll();
        }
    }

    private static TopicPartition create(String name, String... settings) {
        return cluster.create(new NewTopic(name, OptionalInt.empty(), OptionalInt.empty(), replay(List.of(settings))));
    }

    private static void alter(TopicPartition partition, String... settings) {
        cluster.admin()
                .alterTopic(
                        new TopicChange(partition.topic(), OptionalInt.empty(), replay(List.of(settings)), Set.of()));
    }

    /** Each is a batch of its own: key=value, or a bare key for a tombstone. */
    private static void write(TopicPartition partition, String... pairs) {
        for (String pair : pairs) {
            String[] parts = pair.split("=", 2);
            producer.send(ProducerRecord.of(partition.topic(), parts[0], parts.length == 1 ? null : parts[1]))
                    .join();
        }
    }

    private static List<String> pairsIn(TopicPartition partition) {
        return cluster.read(partition).stream()
                .map(record -> record.value() == null ? record.key() : record.key() + "=" + record.value())
                .toList();
    }

    private static Map<String, String> replay(List<String> pairs) {
        Map<String, String> table = new HashMap<>();
        for (String pair : pairs) {
            String[] parts = pair.split("=", 2);
            table.compute(parts[0], (key, old) -> parts.length == 1 ? null : parts[1]);
        }
        return table;
    }

    private static StorageDescription storageOf(TopicPartition partition) {
        return cluster.admin().describeStorage(List.of(partition)).get(0);
    }

    private static void awaitLeader(TopicPartition partition, int id) {
        await("node " + id + " leads again")
                .until(() -> cluster.describe(partition).leader().equals(OptionalInt.of(id)));
    }

    /** Counts the segments that hold anything. */
    private static void awaitFilesOnEveryNode(TopicPartition partition, int count) {
        for (int id : cluster.ids()) {
            await(count + " segments on node " + id)
                    .ignoreException(UncheckedIOException.class) // A file went as it was listed.
                    .until(() -> cluster.segments(id, partition.topic()).stream()
                                    .filter(file -> file.toFile().length() > 0)
                                    .count()
                            == count);
        }
    }

    private static String ok(String command) {
        return cluster.keelson(command).succeeds().out();
    }
}
