package io.keelson.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.batch.RecordBatch;
import io.keelson.kafka.protocol.KafkaError;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** Makes requests that write and read, and takes their replies apart. */
public final class Traffic {
    public static final int PRODUCE_VERSION = 12;
    public static final int FETCH_VERSION = 12;

    private Traffic() {}

    public static ProduceRequestData produce(String topic, int partition, ByteBuffer batch) {
        ProduceRequestData request =
                new ProduceRequestData().setAcks((short) -1).setTimeoutMs(15_000);
        request.topicData()
                .add(new TopicProduceData()
                        .setName(topic)
                        .setPartitionData(new ArrayList<>(List.of(new PartitionProduceData()
                                .setIndex(partition)
                                .setRecords(MemoryRecords.readableRecords(batch))))));
        return request;
    }

    public static ProduceRequestData produce(String topic, int partition, RecordBatch batch) {
        return produce(topic, partition, batch.bytes());
    }

    public static PartitionProduceResponse resultOf(ProduceResponseData reply) {
        return reply.responses().iterator().next().partitionResponses().get(0);
    }

    public static PartitionProduceResponse send(KafkaClient client, ProduceRequestData request) {
        return resultOf(client.call(request, PRODUCE_VERSION));
    }

    /** Writes one batch, which must succeed. */
    public static void write(KafkaClient client, String topic, int partition, String... values) {
        assertThat(send(client, produce(topic, partition, Batches.of(values))).errorCode())
                .isZero();
    }

    /** Of the topic's first partitions, one for each offset. It waits for nothing. */
    public static FetchRequestData fetch(String topic, long... offsets) {
        FetchTopic wanted = new FetchTopic().setTopic(topic);
        for (long offset : offsets) {
            wanted.partitions()
                    .add(new FetchPartition()
                            .setPartition(wanted.partitions().size())
                            .setFetchOffset(offset)
                            .setPartitionMaxBytes(1 << 20));
        }
        return new FetchRequestData().setMinBytes(1).setTopics(List.of(wanted));
    }

    public static List<PartitionData> partitionsOf(FetchResponseData reply) {
        return reply.responses().stream()
                .flatMap(topic -> topic.partitions().stream())
                .toList();
    }

    public static PartitionData read(KafkaClient client, FetchRequestData request) {
        return partitionsOf(client.call(request, FETCH_VERSION)).get(0);
    }

    public static List<RecordBatch> batchesOf(PartitionData partition) {
        return RecordBatch.split(((MemoryRecords) partition.records()).buffer());
    }

    /** Without markers. */
    public static List<String> valuesOf(PartitionData partition) {
        return Batches.valuesOf(
                batchesOf(partition).stream().filter(batch -> !batch.isMarker()).toList());
    }

    public static KafkaError errorOf(short code) {
        return Stream.of(KafkaError.values())
                .filter(error -> error.code() == code)
                .findFirst()
                .orElseThrow();
    }
}
