package io.keelson.kafka.socket;

import static io.keelson.kafka.Traffic.FETCH_VERSION;
import static io.keelson.kafka.Traffic.PRODUCE_VERSION;
import static io.keelson.kafka.Traffic.fetch;
import static io.keelson.kafka.Traffic.partitionsOf;
import static io.keelson.kafka.Traffic.produce;
import static io.keelson.kafka.Traffic.read;
import static io.keelson.kafka.Traffic.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.broker.RecordCalls;
import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.KafkaNode;
import io.keelson.kafka.Traffic;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PipeliningTest {
    private final KafkaNode node = new KafkaNode(Map.of("queued.max.request.bytes", "400000"));
    private final KafkaClient client = node.connect();

    @BeforeEach
    void createTopic() {
        node.createTopic("orders", 2);
    }

    @Test
    void writesShareASyncAndKeepTheirOrderAndThatOfTheirReplies() {
        node.holdDisk();
        client.send(produce("orders", 0, Batches.of("a")), PRODUCE_VERSION)
                .send(produce("absent", 0, Batches.of("x")), PRODUCE_VERSION)
                .send(produce("orders", 0, Batches.of("b")), PRODUCE_VERSION);
        assertThat(node.produceBytes())
                .isEqualTo(2L * (Batches.of("a").sizeBytes() + RecordCalls.BATCH_OVERHEAD_BYTES));
        assertThat(client.hasReply()).isFalse();

        node.releaseDisk();
        assertThat(IntStream.range(0, 3)
                        .mapToLong(each -> resultOf(client.receive()).baseOffset()))
                .containsExactly(0L, -1L, 1L);
    }

    @Test
    void anyOtherRequestSeesTheWritesBeforeItAndNoneAfter() {
        node.holdDisk();
        client.send(produce("orders", 0, Batches.of("a")), PRODUCE_VERSION)
                .send(fetch("orders", 0), FETCH_VERSION)
                .send(produce("orders", 0, Batches.of("b")), PRODUCE_VERSION);
        assertThat(client.isBeingRead()).isFalse();

        node.releaseDisk();
        client.receive();
        assertThat(partitionsOf(client.receive())).flatMap(Traffic::valuesOf).containsExactly("a");
        assertThat(resultOf(client.receive()).baseOffset()).isOne();
        assertThat(client.isBeingRead()).isTrue();
    }

    @Test
    void theProbeOfAnOldPythonClientGetsBothItsAnswers() {
        client.send(new ApiVersionsRequestData(), 0).send(new MetadataRequestData(), 0);
        assertThat(client.<ApiVersionsResponseData>receive().errorCode()).isZero();
        assertThat(client.<MetadataResponseData>receive().topics()).hasSize(1);
    }

    @Test
    void aRequestMayArriveOneByteAtATime() {
        for (byte each : KafkaClient.frameOf(produce("orders", 0, Batches.of("a")), 3, 9)) {
            client.sendBytes(new byte[] {each});
        }
        assertThat(client.receiveBytes().getInt()).isEqualTo(9);
    }

    @Test
    void theWritesOfAProducerThatHasSentAndLeftAreStillMade() {
        node.holdDisk();
        client.send(fetch("orders", 0).setMaxWaitMs(60_000), FETCH_VERSION).send(new ApiVersionsRequestData(), 0);
        IntStream.range(0, 40)
                .forEach(each -> client.send(
                        produce("orders", 0, Batches.of("x".repeat(10_000))).setAcks((short) 0), PRODUCE_VERSION));
        client.close();
        node.releaseDisk();
        node.loop.advance(100);

        assertThat(node.count("kafka.connections")).isZero();
        assertThat(read(node.connect(), fetch("orders", 0)).highWatermark()).isEqualTo(40);
    }

    @Test
    void batchesThatGrowWhenTheyAreRecompressedWaitForTheDiskInTheirOrder() {
        node.createTopic("plain", 1, "compression.type=uncompressed");
        node.holdDisk();
        IntStream.range(0, 30)
                .forEach(sequence -> client.send(
                        produce(
                                "plain",
                                0,
                                Batches.builderOf("x".repeat(1_000_000))
                                        .build(Compression.ZSTD, 7, (short) 0, sequence)),
                        PRODUCE_VERSION));
        assertThat(node.meter("broker.produce.records")).isEqualTo(9);

        node.releaseDisk();
        IntStream.range(0, 30)
                .forEach(offset ->
                        assertThat(resultOf(client.receive()).baseOffset()).isEqualTo(offset));
    }

    @Test
    void aProducerThatOutrunsTheDiskIsNoLongerReadAndLeavesRoomForOthers() {
        node.holdDisk();
        int sent = 0;
        for (; client.isBeingRead(); sent++) {
            client.send(produce("orders", 0, Batches.of("x".repeat(10_000))), PRODUCE_VERSION);
        }
        long heldBytes = node.produceBytes();
        node.connect().send(produce("orders", 1, Batches.of("other")), PRODUCE_VERSION);
        assertThat(heldBytes).isLessThan(120_000).isLessThan(node.produceBytes());

        node.releaseDisk();
        for (int offset = 0; offset < sent; offset++) {
            assertThat(resultOf(client.receive()).baseOffset()).isEqualTo(offset);
        }
        assertThat(node.produceBytes()).isZero();
    }
}
