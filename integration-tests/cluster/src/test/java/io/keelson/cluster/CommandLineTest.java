package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.NewTopic;
import io.keelson.client.TopicChange;
import io.keelson.client.TopicPartition;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The client commands as a script uses them, in the C locale. */
class CommandLineTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final ObjectMapper JSON = new ObjectMapper();

    private static Cluster cluster;

    @BeforeAll
    static void startCluster() throws IOException {
        cluster = Cluster.start(SANDBOX, 3, Map.of());
    }

    @AfterAll
    static void stopCluster() {
        cluster.close();
    }

    @Test
    void aTopicIsCreatedDescribedAlteredAndDeleted() throws IOException {
        assertThat(ok("topic create life --partitions 2 --replication-factor 3 --config segment.ms=5000"))
                .isEmpty();
        assertThat(ok("topic list").lines()).contains("life");
        assertThat(ok("topic describe life"))
                .containsPattern("PARTITION +LEADER +REPLICAS +ISR")
                .containsPattern("segment.ms +5000 +topic");

        assertThat(cluster.keelson("topic alter life --partitions 3 --config segment.bytes=4096 --reset segment.ms")
                        .succeeds()
                        .err())
                .contains("Warning", "key");
        JsonNode topic = JSON.readTree(ok("topic describe life --json"));
        assertThat(topic.at("/settings/segment.bytes").asInt()).isEqualTo(4096);
        assertThat(topic.at("/settings/segment.ms").asInt()).isEqualTo(604_800_000);
        assertThat(topic.at("/partitions/2/partition").asInt()).isEqualTo(2);
        assertThat(topic.get("partitions")).allSatisfy(partition -> {
            assertThat(partition.get("replicas")).hasSize(3).contains(partition.get("leader"));
            assertThat(partition.get("isr")).containsExactlyInAnyOrderElementsOf(partition.get("replicas"));
        });
        cluster.keelson("topic alter life --partitions 1").failsWith("partitions");
        cluster.keelson("topic elect life --partition 0 --unclean").succeeds().awaitErr("already leads");

        ok("topic delete life");
        assertThat(JSON.readValue(ok("topic list --json"), String[].class)).doesNotContain("life");
    }

    @Test
    void badRequestsNameTheirCauseAndCreateNothing() {
        List<String> before = cluster.admin().listTopics();
        Map<String, String> causes = Map.of(
                "topic create ..",
                "not a valid topic name",
                "produce a/b",
                "not a valid topic name",
                "topic create " + "x".repeat(250),
                "250 characters",
                "topic create t --partitions 2000000000",
                "10000",
                "topic create t --replication-factor 4",
                "3",
                "topic create t --config min.insync.replica=2",
                "The nearest is min.insync.replicas",
                "produce t --set lingerms=1",
                "The nearest is linger.ms",
                "produce absent",
                "absent",
                "consume absent",
                "absent");

        causes.forEach((command, cause) ->
                assertThat(cluster.keelson(command).failsWith(cause).out()).isEmpty());

        assertThat(cluster.admin().listTopics()).isEqualTo(before);
    }

    @Test
    void textKeepsItsBytesAndLosesOnlyItsMarkAndLineEndings() throws IOException {
        TopicPartition partition = cluster.create(NewTopic.named("text"));

        Run produce = cluster.keelson("produce text --key-separator =")
                .feed(Character.toString(0xFEFF) + "größe=1=2\r\n\r\nno key");

        assertThat(produce.succeeds().out() + produce.err()).isEmpty();
        assertThat(cluster.read(partition)).extracting(ConsumerRecord::key).containsExactly("größe", null, null);
        assertThat(ok("consume text --from-beginning --until-end --key-separator \\t"))
                .isEqualTo("größe\t1=2\n\nno key\n");
        assertThat(ok("consume text --from-beginning --max 1")).isEqualTo("1=2\n");
        assertThat(ok("consume text --partition 0 --offset 2 --until-end")).isEqualTo("no key\n");
        assertThat(ok("consume text --offset 3 --until-end")).isEmpty();
        cluster.keelson("consume text --offset 4 --until-end").failsWith("ends at offset 3");
    }

    @Test
    void jsonRoundTripsBinaryDataNullsHeadersAndTimestamps() throws IOException {
        cluster.create(NewTopic.named("json"));
        String lines = """
                {"topic":"json","partition":0,"offset":0,"timestamp":5,"keyBase64":"AP8=","value":null,"headers":[]}
                {"topic":"json","partition":0,"offset":1,"timestamp":6,"key":null,"value":"",\
                "headers":[{"name":"é","valueBase64":"/w=="},{"name":"n","value":null}]}
                """;

        cluster.keelson("produce json --format json").feed(lines).succeeds();

        assertThat(ok("consume json --format json --from-beginning --until-end"))
                .isEqualTo(lines);
    }

    @Test
    void aBadLineIsNamedWithHowManyRecordsWereAcknowledgedBeforeIt() throws IOException {
        TopicPartition partition = cluster.create(NewTopic.named("bad").withSetting("max.message.bytes", "1000"));

        cluster.keelson("produce bad --format json")
                .feed("{\"value\":\"a\"}\n{\"value\":\"b\"}\n{oops\n{\"value\":\"never\"}\n")
                .failsWith("Line 3 is not valid JSON", "2 records were acknowledged before it");
        cluster.keelson("produce bad")
                .feed("c\n" + "x".repeat(2000) + "\nnever\n")
                .failsWith("Line 2", "max.message.bytes", "1 record was acknowledged, 1 not written");

        assertThat(cluster.values(partition)).containsExactly("a", "b", "c");
    }

    @Test
    void aConsumerAtTheEndSaysSoAndThenShowsLinesAsTheyAreTyped() throws IOException {
        cluster.write(cluster.create(NewTopic.named("tail")), "earlier");
        Run consume = cluster.keelson("consume tail --max 2").awaitErr("--from-beginning");

        Run produce = cluster.keelson("produce tail").type("typed\n");
        consume.awaitOut("typed\n");
        cluster.admin().alterTopic(TopicChange.of("tail").withPartitions(2));
        cluster.write(new TopicPartition("tail", 1), "in a new partition");

        assertThat(consume.succeeds().out()).isEqualTo("typed\nin a new partition\n");
        produce.feed("").succeeds();
    }

    @Test
    void aLargeInputComesBackWholeAndAPipeIntoHeadEndsQuietly() throws IOException {
        cluster.create(NewTopic.named("large").withPartitions(3));
        cluster.write(cluster.create(NewTopic.named("small")), "first", "second");
        String input =
                IntStream.range(0, 200_000).mapToObj(i -> "line " + i + "\n").collect(Collectors.joining());

        cluster.keelson("produce large").feed(input).succeeds();

        assertThat(ok("consume large --from-beginning --until-end")
                        .lines()
                        .sorted()
                        .toList())
                .isEqualTo(input.lines().sorted().toList());
        // With the small topic, head leaves when there is nothing more to write.
        for (String topic : List.of("large", "small")) {
            Run pipe = SANDBOX.startProgram(
                    cluster.environment(),
                    "bash",
                    "-o",
                    "pipefail",
                    "-c",
                    "\"$0\" consume $1 --from-beginning | head -n 1",
                    Sandbox.CHECKOUT.resolve("keelson"),
                    topic);
            assertThat(pipe.succeeds().out()).hasLineCount(1);
            assertThat(pipe.err()).isEmpty();
        }
    }

    @Test
    void healthDescribesTheNodes() throws IOException {
        JsonNode health = JSON.readTree(ok("cluster health --wait --json"));

        assertThat(health.get("healthy").asBoolean()).isTrue();
        assertThat(health.get("nodes").findValuesAsText("up")).containsExactly("true", "true", "true");
    }

    private static String ok(String command) {
        return cluster.keelson(command).succeeds().out();
    }
}
