package io.keelson.compatibility.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Requests for the first partition of a topic, with batches that Kafka's own classes encode. */
final class RecordRequests {
    static final String BESIDE_AN_ERROR = "Beside an error, other fields may be -1 or null where Kafka fills them";

    /** Or else Kafka would go by the records' old timestamps, and start segments or delete them. */
    static final String[] TIMELESS = {"retention.ms=-1", "segment.ms=" + Long.MAX_VALUE};

    private RecordRequests() {}

    /** Their timestamps are 1000, 2000 and so on. */
    static SimpleRecord[] records(String... values) {
        return IntStream.range(0, values.length)
                .mapToObj(i -> new SimpleRecord(1000L * (i + 1), "key".getBytes(UTF_8), values[i].getBytes(UTF_8)))
                .toArray(SimpleRecord[]::new);
    }

    static MemoryRecords batch(String... values) {
        return MemoryRecords.withRecords(Compression.NONE, records(values));
    }

    static ProduceRequestData produce(String topic, MemoryRecords batch) {
        return produce(topic, 0, batch);
    }

    static ProduceRequestData produce(String topic, int partition, MemoryRecords batch) {
        ProduceRequestData request =
                new ProduceRequestData().setAcks((short) -1).setTimeoutMs(10_000);
        request.topicData()
                .add(new TopicProduceData()
                        .setName(topic)
                        .setPartitionData(List.of(
                                new PartitionProduceData().setIndex(partition).setRecords(batch))));
        return request;
    }

    static FetchRequestData fetch(String topic, long offset) {
        return fetch(topic, partition -> partition.setFetchOffset(offset));
    }

    static FetchRequestData fetch(String topic, Consumer<FetchPartition> edit) {
        FetchPartition partition = new FetchPartition().setPartitionMaxBytes(1 << 20);
        edit.accept(partition);
        return new FetchRequestData()
                .setTopics(List.of(new FetchTopic().setTopic(topic).setPartitions(List.of(partition))));
    }

    static ListOffsetsRequestData listOffsets(String topic, long time) {
        return new ListOffsetsRequestData()
                .setReplicaId(-1)
                .setTopics(List.of(new ListOffsetsTopic()
                        .setName(topic)
                        .setPartitions(List.of(new ListOffsetsPartition().setTimestamp(time)))));
    }
}
