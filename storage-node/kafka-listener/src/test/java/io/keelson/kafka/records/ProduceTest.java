package io.keelson.kafka.records;

import static io.keelson.kafka.Traffic.PRODUCE_VERSION;
import static io.keelson.kafka.Traffic.batchesOf;
import static io.keelson.kafka.Traffic.errorOf;
import static io.keelson.kafka.Traffic.fetch;
import static io.keelson.kafka.Traffic.produce;
import static io.keelson.kafka.Traffic.read;
import static io.keelson.kafka.Traffic.resultOf;
import static io.keelson.kafka.Traffic.send;
import static io.keelson.kafka.Traffic.valuesOf;
import static io.keelson.kafka.Traffic.write;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.batch.Marker;
import io.keelson.batch.RecordBatch;
import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.KafkaNode;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.InternalTopic;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProduceTest {
    private final KafkaNode node = new KafkaNode();
    private final KafkaClient client = node.connect();

    @BeforeEach
    void createTopic() {
        node.createTopic("orders", 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    void aNewTopicStartsAtZeroAndEachWriteIsToldItsOffset(int version) {
        assertThat(resultOf(client.call(produce("orders", 0, Batches.of("a", "b")), version))
                        .baseOffset())
                .isZero();
        assertThat(resultOf(client.call(produce("orders", 0, Batches.of("c")), version))
                        .baseOffset())
                .isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void aBatchIsReadAsItWasWrittenButForItsOffsetAndEpoch(Compression codec) {
        RecordBatch sent = Batches.builderOf("a", "b").build(codec);
        write(client, "orders", 0, "first");
        send(client, produce("orders", 0, sent));
        sent.stamp(1, 0);
        assertThat(batchesOf(read(client, fetch("orders", 1))))
                .extracting(RecordBatch::bytes)
                .containsExactly(sent.bytes());
    }

    @ParameterizedTest
    @CsvSource({"uncompressed,ZSTD,NONE", "gzip,NONE,GZIP", "snappy,LZ4,SNAPPY", "lz4,GZIP,LZ4", "zstd,SNAPPY,ZSTD"})
    void aTopicWithACodecOfItsOwnStoresThatAndStillKnowsARepeat(String setting, Compression sent, Compression stored) {
        node.createTopic(
                "packed", 1, "compression.type=" + setting, "compression.lz4.level=12", "compression.gzip.level=1");
        ProduceRequestData request =
                produce("packed", 0, Batches.builderOf("a", "b").build(sent, 7, (short) 0, 0));
        send(client, request);
        assertThat(send(client, request).baseOffset()).isZero();

        List<RecordBatch> batches = batchesOf(read(client, fetch("packed", 0)));
        assertThat(batches)
                .singleElement()
                .matches(RecordBatch::checksumMatches)
                .extracting(RecordBatch::compression)
                .isEqualTo(stored);
        assertThat(Batches.valuesOf(batches)).containsExactly("a", "b");
    }

    @Test
    void theOldestVersionsAreAdvertisedForLibrdkafkaAndRefusedWhenUsed() {
        assertThat(client.<ApiVersionsResponseData>call(new ApiVersionsRequestData(), 0)
                        .apiKeys()
                        .find((short) 0)
                        .minVersion())
                .isZero();
        byte[] frame = KafkaClient.frameOf(produce("orders", 0, Batches.of("a")), 3, 1);
        ByteBuffer.wrap(frame).putShort(6, (short) 2);
        assertThat(client.sendBytes(frame).isOpen()).isFalse();
    }

    @Test
    void theLeadersTimeIsReportedAndLeavesTheChecksumRight() {
        node.createTopic("stamped", 1, "message.timestamp.type=LogAppendTime");
        long appendedMillis =
                send(client, produce("stamped", 0, Batches.of("a"))).logAppendTimeMs();
        RecordBatch stored = batchesOf(read(client, fetch("stamped", 0))).get(0);
        assertThat(stored.maxTimestampMillis()).isEqualTo(appendedMillis).isGreaterThan(Batches.TIMESTAMP_MILLIS);
        assertThat(stored.checksumMatches()).isTrue();
    }

    @Test
    void whatIsRefusedHasKafkasErrorAndNoOffset() {
        node.createTopic("keyed", 1, "cleanup.policy=compact", "compaction.require.key=true");
        node.createTopic("small", 1, "max.message.bytes=200", "compression.type=uncompressed");
        node.createTopic("timely", 1, "message.timestamp.before.max.ms=1");
        node.startCoordinators(InternalTopic.GROUPS);
        RecordBatch batch = Batches.of("a");
        ByteBuffer flipped =
                ByteBuffer.wrap(batch.toByteString().toByteArray()).put(RecordBatch.HEADER_BYTES, (byte) 0);

        assertRefused(produce("keyed", 0, batch), KafkaError.INVALID_RECORD);
        assertRefused(
                produce("orders", 0, new Marker(1, (short) 0, true, 0, 0, 0, 0).toBatch(0)), KafkaError.INVALID_RECORD);
        assertRefused(produce("small", 0, Batches.of("x".repeat(200))), KafkaError.MESSAGE_TOO_LARGE);
        assertRefused(
                produce("small", 0, Batches.builderOf("x".repeat(200)).build(Compression.GZIP)),
                KafkaError.MESSAGE_TOO_LARGE);
        assertRefused(produce("timely", 0, batch), KafkaError.INVALID_TIMESTAMP);
        assertRefused(produce("orders", 0, flipped), KafkaError.CORRUPT_MESSAGE);
        assertRefused(produce("orders", 2, batch), KafkaError.UNKNOWN_TOPIC_OR_PARTITION);
        assertRefused(produce("absent", 0, batch), KafkaError.UNKNOWN_TOPIC_OR_PARTITION);
        assertRefused(produce("__groups", 0, batch), KafkaError.INVALID_TOPIC_EXCEPTION);
        assertRefused(produce("orders", 0, batch).setAcks((short) 2), KafkaError.INVALID_REQUIRED_ACKS);
        assertThat(errorOf(resultOf(client.call(
                                produce("orders", 0, Batches.builderOf("a").build(Compression.ZSTD)), 6))
                        .errorCode()))
                .isEqualTo(KafkaError.UNSUPPORTED_COMPRESSION_TYPE);
        assertThat(read(client, fetch("orders", 0)).highWatermark()).isZero();
    }

    @Test
    void aRetryGetsItsFirstOffsetEvenAfterARestart() {
        IntStream.range(0, 5)
                .forEach(sequence -> send(client, produce("orders", 0, Batches.fromProducer(7, sequence, "v"))));
        node.stop();
        node.start();
        KafkaClient again = node.connect();

        IntStream.range(0, 5)
                .forEach(sequence -> assertThat(
                                send(again, produce("orders", 0, Batches.fromProducer(7, sequence, "v")))
                                        .baseOffset())
                        .isEqualTo(sequence));
        assertThat(read(again, fetch("orders", 0)).highWatermark()).isEqualTo(5);
    }

    @Test
    void aSecondBatchCannotOvertakeAFirstThatWasRefused() {
        assertRefused(
                produce("orders", 0, Batches.fromProducer(7, 1, "second")), KafkaError.OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertThat(send(client, produce("orders", 0, Batches.fromProducer(7, 0, "first")))
                        .baseOffset())
                .isZero();
    }

    @Test
    void aBatchThatIsTooOldToCheckIsNeverCalledADuplicate() {
        IntStream.range(0, 40)
                .forEach(sequence -> send(client, produce("orders", 0, Batches.fromProducer(7, sequence, "v"))));
        assertRefused(produce("orders", 0, Batches.fromProducer(7, 0, "v")), KafkaError.OUT_OF_ORDER_SEQUENCE_NUMBER);
    }

    @Test
    void aWriteWithNoAcksGetsNoReplyAndOneThatFailsEndsTheConnection() {
        client.send(produce("orders", 0, Batches.of("a")).setAcks((short) 0), PRODUCE_VERSION)
                .expectNoReply();
        assertThat(valuesOf(read(client, fetch("orders", 0)))).containsExactly("a");

        client.send(produce("absent", 0, Batches.of("a")).setAcks((short) 0), PRODUCE_VERSION);
        assertThat(client.isOpen()).isFalse();
        assertThat(client.hasReply()).isFalse();
    }

    @Test
    void aWriteThatOutlastsItsTimeoutIsNotCalledASuccess() {
        node.holdDisk();
        assertRefused(produce("orders", 0, Batches.of("a")).setTimeoutMs(200), KafkaError.REQUEST_TIMED_OUT);
        node.releaseDisk();
        write(client, "orders", 0, "b");
    }

    private void assertRefused(ProduceRequestData request, KafkaError error) {
        PartitionProduceResponse result = send(client, request);
        assertThat(errorOf(result.errorCode())).isEqualTo(error);
        assertThat(result.baseOffset()).isEqualTo(-1);
    }
}
