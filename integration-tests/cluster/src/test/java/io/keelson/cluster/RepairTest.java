package io.keelson.cluster;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.keelson.client.KeelsonException;
import io.keelson.client.NewTopic;
import io.keelson.client.NodeDescription;
import io.keelson.client.NotWrittenException;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.TopicPartition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three nodes, whose disks are damaged, wiped or full. */
@Tag("long")
class RepairTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final List<String> VALUES =
            IntStream.range(0, 6).mapToObj(number -> "record-" + number).toList();

    private static Cluster cluster;

    @BeforeAll
    static void startCluster() throws IOException {
        cluster = Cluster.start(SANDBOX, 3, Map.of());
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
    void aFlippedByteOnTheLeaderOnlyPausesTheReaderAndIsRepaired() throws IOException {
        TopicPartition partition = createAndFill("flipped");
        int leader = cluster.leaderOf(partition);
        // A restart empties the cache. The others then hand the leadership back as they stop.
        cluster.terminate(leader);
        damage(leader, "flipped", "record-2");
        cluster.startAll();
        List<Integer> others = cluster.ids().stream().filter(id -> id != leader).toList();
        for (int turn = 0; cluster.leaderOf(partition) != leader; turn++) {
            cluster.terminate(others.get(turn % 2));
            cluster.startAll();
        }

        assertThat(cluster.process(leader).err()).doesNotContain("fails its checksum");
        assertThat(cluster.values(partition)).isEqualTo(VALUES);
        cluster.process(leader).awaitErr("fails its checksum").awaitErr("setting the faulty log aside");
        awaitIdenticalReplicas("flipped");
    }

    @ParameterizedTest
    @ValueSource(strings = {"together", "inTurn"})
    void theLastLeaderComesBackFirstWithHalfItsFileAndNothingIsLost(String deaths) throws IOException {
        TopicPartition partition = createAndFill(deaths);
        int last = cluster.leaderOf(partition);
        int next = last % 3 + 1;
        int other = next % 3 + 1;
        if (deaths.equals("together")) {
            cluster.kill(1, 2, 3);
        } else {
            cluster.kill(next);
            await("it leaves the ISR")
                    .ignoreExceptionsInstanceOf(KeelsonException.class)
                    .until(() -> cluster.describe(partition).isr().size() == 2);
            cluster.kill(other);
            cluster.kill(last);
        }
        // This is between two batches, so what is left looks whole.
        cut(last, deaths, Files.size(cluster.segments(last, deaths).get(0)) / 2);
        cluster.start(last);
        cluster.start(next).awaitErr("Registered with cluster");
        cluster.process(last).awaitErr("Registered with cluster");
        cluster.startAll();

        assertThat(cluster.values(partition)).isEqualTo(VALUES);
        awaitIdenticalReplicas(deaths);
    }

    @Test
    void theScrubRepairsAFollowerThatNobodyReads() throws IOException {
        int follower = cluster.describe(createAndFill("scrubbed")).replicas().get(2);
        restartWith(follower, "log.scrub.interval.ms", "200");
        damage(follower, "scrubbed", "record-4");

        cluster.process(follower).awaitErr("fails its checksum");
        awaitIdenticalReplicas("scrubbed");
        restartWith(follower, "log.scrub.interval.ms", "604800000");
    }

    @Test
    void withNoIntactCopyTheErrorSaysWhatToDoAndASalvageLeavesEveryReplicaTheSame() throws IOException {
        TopicPartition partition = createAndFill("wrecked");
        int last = cluster.leaderOf(partition);
        List<Integer> others = cluster.ids().stream().filter(id -> id != last).toList();
        // One node misses a record, so it is no candidate, and has the record that the salvage will lose.
        cluster.terminate(others.get(0));
        cluster.write(partition, "late");
        cluster.terminate(others.get(1));
        cluster.terminate(last);
        cut(others.get(1), "wrecked", 1);
        cut(last, "wrecked", 1);
        damage(last, "wrecked", "record-2");
        Path segment = cluster.segments(last, "wrecked").get(0);
        byte[] original = Files.readAllBytes(segment);
        cluster.ids().forEach(cluster::start);

        await("both copies are known to be damaged")
                .ignoreExceptionsInstanceOf(KeelsonException.class)
                .until(() -> cluster.describe(partition).eligible().isEmpty()
                        && cluster.describe(partition).damage().isPresent());
        String[] words = {
            "wrecked-0",
            "Node " + last,
            segment.getFileName().toString(),
            "offsets 0 to 6",
            "Nothing was deleted",
            "keelson log salvage"
        };
        assertThat(cluster.keelson("topic describe wrecked").succeeds().out()).contains(words);
        assertThat(cluster.keelson("cluster health").exitsWith(1).out()).contains(words);
        assertThat(refusalOf(partition)).contains(words);

        salvage(last).failsWith("Stop node " + last);
        cluster.terminate(last);
        assertThat(salvage(last, "--dry-run").succeeds().out())
                .isEqualTo("Lost: offsets 2 to 2\nLost: offsets 6 to 6\n");
        assertThat(salvage(last).succeeds().err())
                .contains("5 records are readable", "topic elect wrecked --partition 0 --unclean");
        cluster.start(last);
        await("the salvage is reported")
                .ignoreExceptionsInstanceOf(KeelsonException.class)
                .until(() -> cluster.describe(partition).damage().orElseThrow().contains("has been salvaged"));
        cluster.keelson("topic elect wrecked --partition 0 --unclean").succeeds();
        cluster.awaitHealthy();
        cluster.write(partition, "after");

        assertThat(cluster.read(partition))
                .map(record -> record.offset() + " " + record.value())
                .containsExactly("0 record-0", "1 record-1", "3 record-3", "4 record-4", "5 record-5", "7 after");
        assertThat(cluster.keelson("consume wrecked --from-beginning --until-end")
                        .succeeds()
                        .out())
                .hasLineCount(6);
        awaitIdenticalReplicas("wrecked");
        assertThat(Path.of(segment.getParent() + ".original-1").resolve(segment.getFileName()))
                .hasBinaryContent(original);
        cluster.admin().deleteTopic("wrecked");
    }

    @ParameterizedTest
    @ValueSource(strings = {"wiped", "unreadable"})
    void aNodeWithAWipedDiskOrADamagedMetadataStoreRejoinsAndVotesAgain(String harm) throws IOException {
        TopicPartition partition = createAndFill(harm);
        int victim = cluster.leaderOf(partition);
        cluster.kill(victim);
        Path data = cluster.node(victim).folder().resolve("data");
        try (Stream<Path> files = Files.walk(data)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                if (harm.equals("wiped")) {
                    Files.delete(file);
                } else if (file.getFileName().toString().startsWith("MANIFEST")) {
                    Files.writeString(file, "garbage");
                }
            }
        }
        cluster.start(victim).awaitErr("Registered with cluster");
        awaitIdenticalReplicas(harm);
        await("it votes")
                .until(() -> cluster.admin().describeCluster().nodes().stream().allMatch(NodeDescription::isVoter));

        // Now neither the quorum nor the partition can do without it.
        cluster.kill(victim % 3 + 1);
        cluster.write(partition, "after");
        assertThat(cluster.values(partition)).hasSize(VALUES.size() + 1).startsWith(VALUES.toArray(String[]::new));
    }

    @Test
    void aFullDiskRefusesWritesAndNothingElse() throws IOException {
        TopicPartition partition = createAndFill("full");
        createAndFill("spare");
        cluster.kill(1, 2, 3);
        for (int id : cluster.ids()) {
            cluster.set(id, "disk.reserve.bytes", String.valueOf(Long.MAX_VALUE));
        }
        cluster.startAll();

        assertThat(cluster.values(partition)).isEqualTo(VALUES);
        assertThat(refusalOf(partition)).contains("is full", "disk.reserve.bytes");
        cluster.admin().deleteTopic("spare");
        await("the files are deleted")
                .ignoreExceptions()
                .until(() -> cluster.segments(1, "spare").isEmpty());

        // With room on two nodes, writes go on without the third, which catches up later.
        restartWith(1, "disk.reserve.bytes", "0");
        restartWith(2, "disk.reserve.bytes", "0");
        if (cluster.leaderOf(partition) == 3) {
            restartWith(3, "disk.reserve.bytes", String.valueOf(Long.MAX_VALUE));
        }
        cluster.write(partition, "after");
        assertThat(cluster.describe(partition).isr()).containsExactlyInAnyOrder(1, 2);
        restartWith(3, "disk.reserve.bytes", "0");
        awaitIdenticalReplicas("full");
    }

    /** Each record has a batch of its own. */
    private static TopicPartition createAndFill(String topic) {
        TopicPartition partition = cluster.create(NewTopic.named(topic));
        try (Producer<String, String> producer = cluster.producer().build()) {
            VALUES.forEach(
                    value -> producer.send(ProducerRecord.of(topic, value)).join());
        }
        return partition;
    }

    private static void restartWith(int id, String setting, String value) throws IOException {
        cluster.terminate(id);
        cluster.set(id, setting, value);
        cluster.startAll();
    }

    private static void damage(int id, String topic, String value) throws IOException {
        Path segment = cluster.segments(id, topic).get(0);
        int position = Files.readString(segment, StandardCharsets.ISO_8859_1).indexOf(value);
        try (FileChannel file = FileChannel.open(segment, StandardOpenOption.WRITE)) {
            file.write(ByteBuffer.wrap(new byte[] {'?'}), position);
        }
    }

    private static void cut(int id, String topic, long lostBytes) throws IOException {
        try (FileChannel file = FileChannel.open(cluster.segments(id, topic).get(0), StandardOpenOption.WRITE)) {
            file.truncate(file.size() - lostBytes);
        }
    }

    private static Run salvage(int id, String... options) {
        Stream<Object> command =
                Stream.of("log", "salvage", cluster.node(id).propertiesFile(), "--topic=wrecked", "--partition=0");
        return SANDBOX.start(Stream.concat(command, Stream.of(options)).toArray());
    }

    private static String refusalOf(TopicPartition partition) {
        try (Producer<String, String> producer =
                cluster.producer().deliveryTimeout(Duration.ofSeconds(2)).build()) {
            Throwable failure = producer.send(ProducerRecord.of(partition.topic(), "refused"))
                    .handle((receipt, thrown) -> thrown)
                    .join();
            assertThat(failure).isInstanceOf(NotWrittenException.class);
            return failure.getMessage();
        }
    }

    private static void awaitIdenticalReplicas(String topic) {
        await("the replicas hold the same bytes")
                .ignoreExceptions()
                .untilAsserted(() ->
                        assertThat(List.of(logOn(2, topic), logOn(3, topic))).containsOnly(logOn(1, topic)));
        cluster.awaitHealthy();
    }

    /** Each of these logs has one segment. */
    private static ByteString logOn(int id, String topic) throws IOException {
        Path segment = cluster.segments(id, topic).stream()
                .filter(file -> !file.getParent().getFileName().toString().contains("."))
                .findFirst()
                .orElseThrow();
        return ByteString.copyFrom(Files.readAllBytes(segment));
    }
}
