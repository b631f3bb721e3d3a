package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.sun.tools.attach.VirtualMachine;
import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.client.NewTopic;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Receipt;
import io.keelson.client.TopicPartition;
import io.keelson.model.Limits;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.ProduceResult;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One node with little memory, and clients that do not behave. The node exits if it runs out. */
class SmallHeapNodeTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static Cluster cluster;

    @BeforeAll
    static void startNode() throws IOException {
        cluster = Cluster.configure(SANDBOX, 1, Map.of(), "-Xms128m", "-Xmx128m", "-XX:MaxDirectMemorySize=128m")
                .startAll();
    }

    @AfterAll
    static void stopNode() {
        cluster.close();
    }

    @Test
    void corruptOversizedAndInflatingBatchesAreRefusedAndNothingIsWritten() {
        TopicPartition partition = cluster.create(NewTopic.named("raw"));
        ByteString good = Batches.of("good").toByteString();
        ByteString corrupt = good.substring(0, good.size() - 2).concat(ByteString.copyFromUtf8("x\0"));
        ByteString oversized = Batches.of("x".repeat(2 << 20)).toByteString();
        ByteString inflating = Batches.builderOf("x".repeat(Limits.MAX_INFLATED_BYTES))
                .build(Compression.ZSTD)
                .toByteString();
        cluster.write(partition, "first");

        try (RawClient client = new RawClient(cluster.node(1).clientAddress())) {
            PartitionRef raw = client.firstPartitionOf("raw");
            assertRefused(client.produce(raw, corrupt), ErrorCode.CORRUPT_BATCH, "checksum");
            assertRefused(client.produce(raw, ByteString.EMPTY), ErrorCode.CORRUPT_BATCH, "not a whole record batch");
            assertRefused(client.produce(raw, oversized), ErrorCode.BATCH_TOO_LARGE, "max.message.bytes");
            assertRefused(client.produce(raw, inflating), ErrorCode.BATCH_TOO_LARGE, "inflates past the limit");
            assertThat(client.produce(raw, good).getBaseOffset()).isEqualTo(1);
        }

        assertThat(cluster.values(partition)).containsExactly("first", "good");
    }

    @Test
    void stalledConsumersAndFloodingProducersLeaveTheNodeAlive() {
        cluster.write(cluster.create(NewTopic.named("flood")), "first");
        String value = "x".repeat(900_000);
        List<Producer<String, String>> producers =
                Stream.generate(() -> cluster.producer().build()).limit(10).toList();
        try (RawClient client = new RawClient(cluster.node(1).clientAddress())) {
            PartitionRef flood = client.firstPartitionOf("flood");
            IntStream.range(0, 8).forEach(consumer -> client.stallFetch(flood));

            // 270 MB, all of which fits in the producers' buffers, so that only the node can slow them down.
            List<CompletableFuture<Receipt>> sends = new ArrayList<>();
            for (int round = 0; round < 30; round++) {
                producers.forEach(producer -> sends.add(producer.send(ProducerRecord.of("flood", value))));
            }
            assertThat(sends.stream().map(send -> send.join().offset())).doesNotHaveDuplicates();
            IntStream.range(0, 8).forEach(consumer -> client.stallFetch(flood));

            TopicPartition other = cluster.create(NewTopic.named("calm"));
            cluster.write(other, "still serving");
            assertThat(cluster.values(other)).containsExactly("still serving");
        } finally {
            producers.forEach(producer -> producer.close(Duration.ZERO));
        }
        assertThat(cluster.process(1).err()).doesNotContain("OutOf");
    }

    @Test
    void theMetricsOfEachPartOfTheNodeAreOnJmx() throws Exception {
        VirtualMachine node =
                VirtualMachine.attach(Long.toString(cluster.process(1).handle().pid()));
        try (JMXConnector jmx = JMXConnectorFactory.connect(new JMXServiceURL(node.startLocalManagementAgent()))) {
            Map<String, ObjectName> metrics =
                    jmx.getMBeanServerConnection().queryNames(new ObjectName("*keelson*:*"), null).stream()
                            .collect(Collectors.toMap(name -> name.getKeyProperty("name"), name -> name));

            assertThat(metrics).containsKeys("raft.term", "log.sync.nanos", "replication.isr.shrinks");
            assertThat(((Number) jmx.getMBeanServerConnection().getAttribute(metrics.get("raft.term"), "Value"))
                            .longValue())
                    .isPositive();
        } finally {
            node.detach();
        }
    }

    private static void assertRefused(ProduceResult result, ErrorCode code, String cause) {
        assertThat(result.getFailure().getCode()).isEqualTo(code);
        assertThat(result.getFailure().getMessage()).contains(cause);
    }
}
