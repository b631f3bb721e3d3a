package io.keelson.kafka.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.batch.RecordBatch;
import io.keelson.broker.Written;
import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.KafkaNode;
import io.keelson.model.Answer;
import io.keelson.model.Authorship;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.Acks;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsPartition;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsTopic;
import org.apache.kafka.common.message.DeleteRecordsResponseData;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsPartitionResult;
import org.apache.kafka.common.message.DescribeLogDirsRequestData;
import org.apache.kafka.common.message.DescribeLogDirsRequestData.DescribableLogDirTopic;
import org.apache.kafka.common.message.DescribeLogDirsResponseData;
import org.apache.kafka.common.message.DescribeLogDirsResponseData.DescribeLogDirsPartition;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** DeleteRecords and DescribeLogDirs. Node 1 leads the first partition and follows the second. */
class LogsTest {
    private final KafkaNode leader = new KafkaNode();
    private final KafkaNode follower = leader.startNode(2, Map.of());
    private final TopicId orders = leader.createTopic("orders", 2);
    private final KafkaClient client = leader.connect();
    private final RecordBatch batch = Batches.of("a", "b", "c");

    @BeforeEach
    void write() {
        Answer<Written> written = leader.ask(done -> leader.broker()
                .records()
                .produce(
                        new PartitionId(orders, 0),
                        ByteBuffer.wrap(batch.toByteString().toByteArray()),
                        Acks.ACKS_ALL,
                        new Authorship("", false),
                        done));
        assertThat(written).isInstanceOf(Answer.Given.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void theLogStartRisesToTheOffsetOrTheEndAndNeverFalls(int version) {
        assertThat(trim(version, "orders", 0, 2).lowWatermark()).isEqualTo(2);
        assertThat(trim(version, "orders", 0, 1).lowWatermark()).isEqualTo(2);
        assertThat(trim(version, "orders", 0, -1).lowWatermark()).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource({
        "orders, 0, 4, OFFSET_OUT_OF_RANGE",
        "orders, 0, -2, OFFSET_OUT_OF_RANGE",
        "orders, 1, 0, NOT_LEADER_OR_FOLLOWER",
        "orders, 2, 0, UNKNOWN_TOPIC_OR_PARTITION",
        "absent, 0, 0, UNKNOWN_TOPIC_OR_PARTITION",
        "table, 0, 0, POLICY_VIOLATION"
    })
    void aTrimThatIsRefusedGivesNoOffset(String topic, int partition, long offset, Errors error) {
        leader.createTopic("table", 1, "cleanup.policy=compact");

        DeleteRecordsPartitionResult result = trim(2, topic, partition, offset);

        assertThat(Errors.forCode(result.errorCode())).isEqualTo(error);
        assertThat(result.lowWatermark()).isEqualTo(-1);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aFollowerListsItsCopyWithTheLeadersSize(int version) {
        DescribeLogDirsRequestData all = new DescribeLogDirsRequestData().setTopics(null);

        DescribeLogDirsResponseData reply = follower.connect().call(all, version);

        assertThat(reply).isEqualTo(client.call(all, version));
        assertThat(reply.results().get(0).logDir()).isEqualTo("/data");
        List<DescribeLogDirsPartition> partitions =
                reply.results().get(0).topics().get(0).partitions();
        assertThat(partitions.get(0).partitionSize()).isGreaterThanOrEqualTo(batch.sizeBytes());
        assertThat(partitions.get(1).partitionSize()).isZero();
    }

    @Test
    void onlyTheNamedReplicasAreListed() {
        DescribeLogDirsRequestData request = new DescribeLogDirsRequestData();
        request.topics().add(new DescribableLogDirTopic().setTopic("orders").setPartitions(List.of(1, 7)));
        request.topics().add(new DescribableLogDirTopic().setTopic("absent").setPartitions(List.of(0)));

        DescribeLogDirsResponseData reply = client.call(request, 3);

        assertThat(reply.results().get(0).topics())
                .flatMap(topic -> topic.partitions())
                .map(DescribeLogDirsPartition::partitionIndex)
                .containsExactly(1);
    }

    private DeleteRecordsPartitionResult trim(int version, String topic, int partition, long offset) {
        DeleteRecordsRequestData request = new DeleteRecordsRequestData()
                .setTopics(List.of(new DeleteRecordsTopic()
                        .setName(topic)
                        .setPartitions(List.of(new DeleteRecordsPartition()
                                .setPartitionIndex(partition)
                                .setOffset(offset)))));
        DeleteRecordsResponseData reply = client.call(request, version);
        return reply.topics().find(topic).partitions().find(partition);
    }
}
