package io.keelson.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.cluster.Run;
import io.keelson.cluster.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Node.js, with nothing of Keelson's but one .proto file. It is here for the sake of its packages. */
@Tag("foreign")
class PlainGrpcTest {
    @RegisterExtension
    static final Testbed KEELSON = new Testbed();

    @Test
    void itPublishesOnceReadsAndCommitsThroughOneNode() throws IOException {
        List<TopicPartition> topic = KEELSON.clients().createTopic("plain-grpc", 3);
        Path proto = Files.copy(
                Sandbox.CHECKOUT.resolve("proto/src/main/protobuf/keelson/simple/v1/topics.proto"),
                KEELSON.sandbox().newFolder("proto").resolve("topics.proto"));
        Path script = Path.of("src/test/clients/with_plain_grpc.js").toAbsolutePath();

        Run node = KEELSON.sandbox()
                .startProgram(
                        Map.of(),
                        "node",
                        script,
                        proto,
                        KEELSON.cluster().node(1).clientAddress(),
                        "plain-grpc");

        assertThat(node.succeeds().out().lines())
                .containsExactlyInAnyOrder(
                        "first read: ann=from node 0",
                        "first read: bob=from node 1",
                        "first read: cy=from node 2",
                        "first read: di=from node 3",
                        "committed: 4",
                        "refused: INVALID_ARGUMENT INVALID_REQUEST");
        assertThat(KEELSON.clients().read(topic))
                .hasSize(4)
                .allMatch(record -> record.partition()
                        == BuiltInPartitioner.partitionForKey(record.key().getBytes(UTF_8), 3));
    }
}
