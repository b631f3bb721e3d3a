package io.keelson.kafka.records;

import static io.keelson.kafka.Traffic.FETCH_VERSION;
import static io.keelson.kafka.Traffic.batchesOf;
import static io.keelson.kafka.Traffic.errorOf;
import static io.keelson.kafka.Traffic.fetch;
import static io.keelson.kafka.Traffic.partitionsOf;
import static io.keelson.kafka.Traffic.produce;
import static io.keelson.kafka.Traffic.read;
import static io.keelson.kafka.Traffic.send;
import static io.keelson.kafka.Traffic.valuesOf;
import static io.keelson.kafka.Traffic.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.KafkaNode;
import io.keelson.kafka.Traffic;
import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.TopicId;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FetchTest {
    private final KafkaNode node = new KafkaNode(Map.of("log.cleaner.backoff.ms", "100"));
    private final KafkaClient client = node.connect();
    private final KafkaClient writer = node.connect();
    private final TopicId orders = node.createTopic("orders", 3);

    @AfterEach
    void holdsNoMemory() {
        client.close();
        assertThat(node.fetchBytes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16})
    void anOffsetInsideABatchGetsTheWholeBatch(int version) {
        write(writer, "orders", 0, "a");
        write(writer, "orders", 0, "b", "c");
        FetchRequestData request = fetch("orders", 2);
        request.topics().get(0).setTopicId(Directory.uuidOf(orders));

        PartitionData data = partitionsOf(client.call(request, version)).get(0);
        assertThat(valuesOf(data)).containsExactly("b", "c");
        assertThat(data.highWatermark()).isEqualTo(3);
    }

    @Test
    void onlyTheFirstPartitionWithRecordsMayExceedTheLimits() {
        write(writer, "orders", 1, "x".repeat(500));
        write(writer, "orders", 1, "next");
        write(writer, "orders", 2, "y".repeat(500));
        FetchRequestData byPartition = fetch("orders", 0, 0, 0);
        byPartition.topics().get(0).partitions().forEach(partition -> partition.setPartitionMaxBytes(100));

        for (FetchRequestData request :
                List.of(byPartition, fetch("orders", 0, 0, 0).setMaxBytes(0))) {
            assertThat(partitionsOf(client.call(request, FETCH_VERSION)))
                    .extracting(data -> valuesOf(data).size(), PartitionData::highWatermark)
                    .containsExactly(tuple(0, 0L), tuple(1, 2L), tuple(0, 1L));
        }
    }

    @Test
    void aFetchWaitsForRecordsAndNoLonger() {
        client.send(fetch("orders", 0, 0).setMaxWaitMs(5000), FETCH_VERSION);
        node.loop.advance(1000);
        assertThat(client.hasReply()).isFalse();

        write(writer, "orders", 1, "a");
        assertThat(client.hasReply()).isTrue();
        assertThat(partitionsOf(client.receive())).map(Traffic::valuesOf).containsExactly(List.of(), List.of("a"));
    }

    @Test
    void aFetchWaitsForItsMinimumUntilItsTimeIsUpAndHoldsNoMemoryMeanwhile() {
        write(writer, "orders", 0, "a");
        client.send(fetch("orders", 0).setMinBytes(1000).setMaxWaitMs(500), FETCH_VERSION);
        write(writer, "orders", 0, "b");
        node.loop.advance(400);
        assertThat(client.hasReply()).isFalse();
        assertThat(node.fetchBytes()).isZero();
        assertThat(valuesOf(partitionsOf(client.receive()).get(0))).containsExactly("a", "b");

        client.send(fetch("orders", 0).setMinBytes(1000).setMaxWaitMs(60_000), FETCH_VERSION);
        write(writer, "orders", 0, "c".repeat(1000));
        assertThat(valuesOf(partitionsOf(client.receive()).get(0))).hasSize(3);
    }

    @Test
    void anErrorIsReportedAtOnceAndSparesTheOtherPartitions() {
        write(writer, "orders", 1, "a");
        FetchRequestData request = fetch("orders", 5, 0, 0, 0).setMinBytes(1000).setMaxWaitMs(60_000);
        request.topics().get(0).partitions().get(2).setCurrentLeaderEpoch(1);

        List<PartitionData> reply = partitionsOf(client.call(request, FETCH_VERSION));
        assertThat(reply)
                .map(data -> errorOf(data.errorCode()))
                .containsExactly(
                        KafkaError.OFFSET_OUT_OF_RANGE,
                        KafkaError.NONE,
                        KafkaError.UNKNOWN_LEADER_EPOCH,
                        KafkaError.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(valuesOf(reply.get(1))).containsExactly("a");
    }

    @Test
    void anIdThatNoTopicHasIsNotTakenForItsName() {
        FetchRequestData request = fetch("orders", 0);
        request.topics().get(0).setTopicId(new Uuid(1, 2));
        assertThat(errorOf(partitionsOf(client.call(request, 16)).get(0).errorCode()))
                .isEqualTo(KafkaError.UNKNOWN_TOPIC_ID);
    }

    @Test
    void aReaderThatHasSeenMoreOfAnEpochThanTheLogHoldsIsToldWhereTheyPart() {
        write(writer, "orders", 0, "a", "b");
        FetchRequestData request = fetch("orders", 9).setMaxWaitMs(60_000);
        request.topics().get(0).partitions().get(0).setLastFetchedEpoch(0);
        assertThat(read(client, request).divergingEpoch().endOffset()).isEqualTo(2);
    }

    @Test
    void aReplyReadsOnPastWhatCompactionHasEmptied() {
        compacted(List.of("a=1", "b=1"), List.of("c=1"), List.of("b=2", "c=2"));
        FetchRequestData request = fetch("table", 1);
        request.topics().get(0).partitions().get(0).setPartitionMaxBytes(1);

        assertThat(batchesOf(read(client, request)))
                .extracting(RecordBatch::baseOffset, RecordBatch::recordCount)
                .containsExactly(tuple(0L, 1), tuple(2L, 0), tuple(3L, 2));
    }

    @Test
    void aLogThatEndsInRemovedRecordsCanBeReadToItsEndExceptByTheOldestClientsWhichWait() {
        compacted(List.of("a=1"), List.of("b="));
        node.await(
                "the tombstone is removed",
                () -> batchesOf(read(client, fetch("table", 1))).get(0).isGap());

        assertThat(batchesOf(read(client, fetch("table", 1))).get(0).endOffset())
                .isEqualTo(2);
        assertThat(batchesOf(partitionsOf(client.call(fetch("table", 1), 4)).get(0)))
                .isEmpty();
    }

    /** Writes batches of {@code key=value}, and has them compacted. */
    @SafeVarargs
    private void compacted(List<String>... batches) {
        node.createTopic("table", 1, "cleanup.policy=compact", "delete.retention.ms=0", "max.compaction.lag.ms=1000");
        for (List<String> entries : batches) {
            BatchBuilder batch = new BatchBuilder(100);
            entries.stream()
                    .map(entry -> entry.split("="))
                    .forEach(entry -> batch.add(
                            0,
                            entry[0].getBytes(UTF_8),
                            entry.length == 1 ? null : entry[1].getBytes(UTF_8),
                            List.of()));
            send(writer, produce("table", 0, batch.build(Compression.NONE)));
        }
        node.loop.advance(3000);
    }
}
