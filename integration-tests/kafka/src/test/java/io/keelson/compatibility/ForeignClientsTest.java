package io.keelson.compatibility;

import static io.keelson.cluster.Sandbox.await;
import static io.keelson.compatibility.Clients.READ_COMMITTED;
import static io.keelson.compatibility.Clients.numbered;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.keelson.cluster.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Clients that share no code with Kafka's own. A script in {@code src/test/clients} drives each library. It takes a
 * command, the bootstrap servers, a topic and the command's arguments. A record is a line, {@code key:value}.
 *
 * <ul>
 *   <li>{@code produce CODEC} writes the records of standard input.
 *   <li>{@code consume GROUP COUNT} prints that many records as a member of the group, commits and leaves.
 *   <li>{@code read} prints the topic's one partition, and ends when the client finds itself at the end.
 *   <li>{@code copy OUTPUT} copies three records, each in a transaction with its offset, and aborts the last. The group
 *       and the transactional id have the topic's name.
 * </ul>
 */
@Tag("foreign")
class ForeignClientsTest {
    private static final Path SCRIPTS = Path.of("src/test/clients").toAbsolutePath();

    /** Debian's packages are for this one, whichever is first on the path. */
    private static final String PYTHON = "/usr/bin/python3";

    @RegisterExtension
    static final Testbed KEELSON = new Testbed();

    private final Clients clients = KEELSON.clients();

    enum Client {
        KCAT,
        KAFKA_PYTHON,
        CONFLUENT_KAFKA,
        KAFKAJS;

        List<String> codecs() {
            return this == KAFKAJS ? List.of("none", "gzip") : List.of("none", "gzip", "snappy", "lz4", "zstd");
        }

        Run start(String command, String topic, String... arguments) {
            if (this == KCAT) {
                return kcat(
                        switch (command) {
                            case "produce" -> "-P -t %s -z %s".formatted(topic, arguments[0]);
                            case "consume" ->
                                "-X auto.offset.reset=earliest -G %s -c %s %s"
                                        .formatted(arguments[0], arguments[1], topic);
                            default -> "-C -t %s -o beginning -e".formatted(topic);
                        });
            }
            String script = "with_" + name().toLowerCase(Locale.ROOT) + (this == KAFKAJS ? ".js" : ".py");
            Stream<Object> start = Stream.of(
                    this == KAFKAJS ? "node" : PYTHON, SCRIPTS.resolve(script), command, KEELSON.bootstrap(), topic);
            return KEELSON.sandbox()
                    .startProgram(
                            Map.of(), Stream.concat(start, Stream.of(arguments)).toArray());
        }

        List<String> run(String command, String topic, String... arguments) {
            return start(command, topic, arguments).succeeds().out().lines().toList();
        }
    }

    static Stream<Arguments> codecs() {
        return Stream.of(Client.values())
                .flatMap(client -> client.codecs().stream().map(codec -> Arguments.of(client, codec)));
    }

    @ParameterizedTest
    @MethodSource("codecs")
    void itsCodecIsStoredAndBothItAndJavaReadWhatEitherWrote(Client client, String codec) throws IOException {
        String name = client + "-" + codec;
        List<TopicPartition> topic = clients.createTopic(name, 1);
        // Long and repetitive, since librdkafka leaves a batch as it is unless compression shrinks it.
        List<String> lines = numbered("key:" + "value ".repeat(100), 0, 100);

        client.start("produce", name, codec)
                .feed(String.join("\n", lines.subList(0, 50)) + "\n")
                .succeeds();
        write(name, lines.subList(50, 100), "compression.type=" + codec);

        assertThat(KEELSON.storedCodecs(name)).containsExactly(codec);
        assertThat(linesOf(topic)).isEqualTo(lines);
        assertThat(client.run("read", name)).isEqualTo(lines);
    }

    @ParameterizedTest
    @EnumSource
    void aGroupGoesOnFromItsCommittedOffsets(Client client) {
        String name = client + "-group";
        List<TopicPartition> topic = clients.createTopic(name, 3);

        for (int from : List.of(0, 30)) {
            List<String> lines = IntStream.range(from, from + 30)
                    .mapToObj(i -> "key " + i + ":value " + i)
                    .toList();
            write(name, lines);

            assertThat(client.run("consume", name, name, "30")).containsExactlyInAnyOrderElementsOf(lines);
            assertThat(clients.committedOffsets(name)).isEqualTo(clients.endOffsets(topic));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCompactedTopicIsReadToItsEnd(Client client) {
        String name = client + "-compacted";
        clients.createTopic(name, 1, "cleanup.policy=compact");
        // Compaction takes the first batch whole, the middle of the second, the end of the third, and all the fourth.
        write(name, List.of("a:1", "b:1"));
        write(name, List.of("a:2", "b:2", "c:1"), "compression.type=gzip", "linger.ms=100");
        write(name, List.of("d:1", "b:3"));
        write(name, List.of("b:4"));
        write(name, List.of("b:5"));

        KEELSON.compact(name);

        assertThat(client.run("read", name)).containsExactly("a:2", "c:1", "d:1", "b:5");
    }

    @ParameterizedTest
    @EnumSource
    void aTopicThatEndsWithAnAbortedTransactionIsReadToItsEndBeforeAndAfterCompaction(Client client) {
        String name = client + "-aborted";
        List<TopicPartition> topic = clients.createTopic(name, 1, "cleanup.policy=compact");
        List<String> lines = List.of("a:committed", "b:aborted", "c:committed", "d:aborted");
        try (Producer<String, String> producer = clients.producer("transactional.id=" + name)) {
            producer.initTransactions();
            for (String line : lines) {
                producer.beginTransaction();
                producer.send(recordOf(name, line));
                producer.flush();
                if (line.endsWith("aborted")) {
                    producer.abortTransaction();
                } else {
                    producer.commitTransaction();
                }
            }
        }
        await("the last marker").until(() -> clients.endOffsets(topic).get(topic.get(0)) == 2 * lines.size());
        List<String> committed = List.of("a:committed", "c:committed");

        assertThat(client.run("read", name)).isEqualTo(client == Client.KAFKA_PYTHON ? lines : committed);

        KEELSON.compact(name);
        assertThat(client.run("read", name)).isEqualTo(committed);
    }

    @ParameterizedTest
    @EnumSource(names = {"CONFLUENT_KAFKA", "KAFKAJS"})
    void recordsAndOffsetsCommitAndAbortTogether(Client client) {
        String name = client + "-input";
        List<TopicPartition> input = clients.createTopic(name, 1);
        List<TopicPartition> output = clients.createTopic(client + "-output", 1);
        write(name, List.of("a:1", "b:2", "c:3"));

        client.run("copy", name, client + "-output");

        write(client + "-output", List.of("d:behind"));
        assertThat(linesOf(output)).containsExactly("a:1", "b:2", "c:3", "d:behind");
        await("the markers")
                .untilAsserted(
                        () -> assertThat(linesOf(output, READ_COMMITTED)).containsExactly("a:1", "b:2", "d:behind"));
        assertThat(clients.committedOffsets(name)).containsExactly(entry(input.get(0), 2L));
    }

    @Test
    void kcatCommitsAtTheEndOfItsInputAndItsSuccessorAbortsWhatAKillLeftOpen() throws IOException {
        List<TopicPartition> topic = clients.createTopic("kcat-transactions", 1);
        String produce = "-P -t kcat-transactions -X transactional.id=kcat";
        // kcat reads its input in blocks, so it sends nothing until it has had enough.
        Run killed = kcat(produce).type("key:doomed\n".repeat(1000));
        await("an open transaction").until(() -> !linesOf(topic).isEmpty());
        killed.kill();

        kcat(produce).feed("a:1\nb:2\n").succeeds();

        await("the markers")
                .untilAsserted(() -> assertThat(linesOf(topic, READ_COMMITTED)).containsExactly("a:1", "b:2"));
    }

    private static Run kcat(String arguments) {
        return KEELSON.sandbox().startProgram(Map.of(), (Object[])
                "kcat -b %s -K : %s".formatted(KEELSON.bootstrap(), arguments).split(" "));
    }

    private void write(String topic, List<String> lines, String... settings) {
        clients.writeRecords(lines.stream().map(line -> recordOf(topic, line)).toList(), settings);
    }

    private static ProducerRecord<String, String> recordOf(String topic, String line) {
        String[] parts = line.split(":");
        return new ProducerRecord<>(topic, parts[0], parts[1]);
    }

    private List<String> linesOf(List<TopicPartition> topic, String... settings) {
        return clients.read(topic, settings).stream()
                .map(record -> record.key() + ":" + record.value())
                .toList();
    }
}
