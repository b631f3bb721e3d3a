package io.keelson.kafka.records;

import static io.keelson.kafka.Traffic.errorOf;
import static io.keelson.kafka.Traffic.produce;
import static io.keelson.kafka.Traffic.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Compression;
import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.KafkaNode;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.Answer;
import io.keelson.model.PartitionId;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.EpochEndOffset;
import org.junit.jupiter.api.Test;

class OffsetLookupsTest {
    private final KafkaNode node = new KafkaNode();
    private final PartitionId orders = new PartitionId(node.createTopic("orders", 1), 0);
    private KafkaClient client = node.connect();

    @Test
    void aNewTopicStartsAndEndsAtZeroAndHasNoTimes() {
        assertThat(LongStream.of(-2, -1, -3, 0).map(time -> find(time).offset()))
                .containsExactly(0L, 0L, -1L, -1L);
    }

    @Test
    void aSearchByTimeFindsTheFirstRecordThatLateEvenInsideABatch() {
        writeAt(100, 300, 200);
        writeAt(400);
        assertThat(find(150))
                .returns(1L, ListOffsetsPartitionResponse::offset)
                .returns(300L, ListOffsetsPartitionResponse::timestamp);
        assertThat(find(401))
                .returns(-1L, ListOffsetsPartitionResponse::offset)
                .returns(-1L, ListOffsetsPartitionResponse::timestamp);
    }

    @Test
    void theYoungestRecordIsTheFirstWithTheHighestTimeAmongThoseThatAreLeft() {
        writeAt(Long.MAX_VALUE, 5, 301);
        writeAt(300, 301);
        assertThat(find(-3).offset()).isZero();

        node.<Answer<Long>>ask(done -> node.broker().storage().trim(orders, 1, done));
        assertThat(find(-3))
                .returns(2L, ListOffsetsPartitionResponse::offset)
                .returns(301L, ListOffsetsPartitionResponse::timestamp);
    }

    @Test
    void eachEpochEndsWhereTheNextOneWroteAndThoseThatWroteNothingEndThereToo() {
        writeAt(1, 2);
        restart();
        int idle = find(-1).leaderEpoch();
        restart();
        writeAt(3);
        int current = find(-1).leaderEpoch();

        assertThat(current).isGreaterThan(idle);
        assertThat(find(-2).leaderEpoch()).isZero();
        assertThat(Stream.of(0, idle, current, current + 1, -1).map(epoch -> endOf(epoch, -1)))
                .extracting(EpochEndOffset::leaderEpoch, EpochEndOffset::endOffset)
                .containsExactly(tuple(0, 2L), tuple(0, 2L), tuple(current, 3L), tuple(-1, -1L), tuple(-1, -1L));
        assertThat(Stream.of(idle, current, current + 1)
                        .map(believed -> errorOf(endOf(0, believed).errorCode())))
                .containsExactly(KafkaError.FENCED_LEADER_EPOCH, KafkaError.NONE, KafkaError.UNKNOWN_LEADER_EPOCH);
    }

    private void restart() {
        node.stop();
        node.start();
        client = node.connect();
    }

    private void writeAt(long... times) {
        BatchBuilder batch = new BatchBuilder(100);
        LongStream.of(times).forEach(time -> batch.add(time, null, null, List.of()));
        assertThat(send(client, produce("orders", 0, batch.build(Compression.LZ4)))
                        .errorCode())
                .isZero();
    }

    private ListOffsetsPartitionResponse find(long time) {
        ListOffsetsTopic topic = new ListOffsetsTopic()
                .setName("orders")
                .setPartitions(List.of(new ListOffsetsPartition().setTimestamp(time)));
        ListOffsetsResponseData reply =
                client.call(new ListOffsetsRequestData().setReplicaId(-1).setTopics(List.of(topic)), 7);
        ListOffsetsPartitionResponse found = reply.topics().get(0).partitions().get(0);
        assertThat(found.errorCode()).isZero();
        return found;
    }

    private EpochEndOffset endOf(int epoch, int believedEpoch) {
        OffsetForLeaderEpochRequestData request = new OffsetForLeaderEpochRequestData().setReplicaId(-2);
        request.topics()
                .add(new OffsetForLeaderTopic()
                        .setTopic("orders")
                        .setPartitions(List.of(new OffsetForLeaderPartition()
                                .setLeaderEpoch(epoch)
                                .setCurrentLeaderEpoch(believedEpoch))));
        return client.<OffsetForLeaderEpochResponseData>call(request, 4)
                .topics()
                .find("orders")
                .partitions()
                .get(0);
    }
}
