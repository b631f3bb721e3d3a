package io.keelson.kafka.transactions;

import static io.keelson.kafka.Traffic.batchesOf;
import static io.keelson.kafka.Traffic.errorOf;
import static io.keelson.kafka.Traffic.fetch;
import static io.keelson.kafka.Traffic.read;
import static io.keelson.kafka.Traffic.valuesOf;
import static io.keelson.kafka.Traffic.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keelson.batch.RecordBatch;
import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.KafkaNode;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.InternalTopic;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.message.DescribeProducersRequestData;
import org.apache.kafka.common.message.DescribeProducersResponseData;
import org.apache.kafka.common.message.DescribeProducersResponseData.ProducerState;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.ListTransactionsResponseData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarker;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarkerTopic;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionsTest {
    private final KafkaNode node = new KafkaNode(Map.of("producer.id.expiration.ms", "20000"));

    private KafkaClient client = node.connect();

    @BeforeEach
    void start() {
        node.createTopic("orders", 2);
        node.startCoordinators(InternalTopic.TRANSACTIONS);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReaderStopsAtAnOpenTransactionAndIsGivenTheMarkersAndWhatWasAborted(boolean keepsEpoch) {
        Transactor producer = new Transactor(client, keepsEpoch);
        producer.write(0, "paid");
        producer.end(true);
        producer.write(0, "undone");
        producer.end(false);
        producer.write(0, "open");
        node.loop.advance(2000);
        node.stop();
        node.start();
        client = node.connect();

        PartitionData data = committed(0);
        assertThat(producer.epoch).isEqualTo((short) (keepsEpoch ? 0 : 2));
        assertThat(data).returns(5L, PartitionData::highWatermark).returns(4L, PartitionData::lastStableOffset);
        assertThat(batchesOf(data)).map(RecordBatch::isMarker).containsExactly(false, true, false, true);
        assertThat(data.abortedTransactions())
                .extracting(aborted -> aborted.producerId(), aborted -> aborted.firstOffset())
                .containsExactly(tuple(producer.producerId, 2L));
        assertThat(valuesOf(read(client, fetch("orders", 0)))).containsExactly("paid", "undone", "open");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBareInitAbortsWhatIsOpenAndFencesEveryStepOfTheOldProducer(boolean keepsEpoch) {
        Transactor old = new Transactor(client, keepsEpoch);
        old.write(0, "a");
        new Transactor(client, keepsEpoch);

        assertThat(committed(0).abortedTransactions()).hasSize(1);
        assertThat(old.send(0, "b")).isEqualTo(KafkaError.INVALID_PRODUCER_EPOCH);
        assertThat(old.send(1, "b")).isEqualTo(KafkaError.INVALID_PRODUCER_EPOCH);
        assertThat(old.add("orders", 1)).containsExactly(KafkaError.PRODUCER_FENCED);
        assertThat(old.end(true)).isEqualTo(KafkaError.PRODUCER_FENCED);
        assertThat(old.init()).isEqualTo(KafkaError.PRODUCER_FENCED);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTransactionThatTimedOutCannotCommitAndItsProducerCanTakeANewEpoch(boolean keepsEpoch) {
        Transactor producer = new Transactor(client, keepsEpoch);
        producer.write(0, "late");
        node.loop.advance(Transactor.TIMEOUT_MILLIS + 200);

        assertThat(producer.end(true)).isEqualTo(KafkaError.PRODUCER_FENCED);
        assertThat(producer.init()).isEqualTo(KafkaError.NONE);
        producer.write(0, "again");
        assertThat(producer.end(true)).isEqualTo(KafkaError.NONE);
        assertThat(committed(0).abortedTransactions())
                .extracting(aborted -> aborted.firstOffset())
                .containsExactly(0L);
    }

    @Test
    void aRepeatedRequestForANewEpochGetsTheSameOne() {
        InitProducerIdRequestData request = new Transactor(client, true).initRequest();
        assertThat(client.<InitProducerIdResponseData>call(request, 5))
                .isEqualTo(client.call(request, 5))
                .returns((short) 1, InitProducerIdResponseData::producerEpoch);
    }

    @Test
    void underTheFirstProtocolAWriteOutsideItsTransactionOpensNothing() {
        Transactor producer = new Transactor(client, true);
        assertThat(producer.send(0, "before")).isEqualTo(KafkaError.INVALID_TXN_STATE);
        producer.write(0, "a");
        assertThat(producer.send(1, "beside")).isEqualTo(KafkaError.INVALID_TXN_STATE);
        producer.end(true);
        assertThat(producer.send(0, "after")).isEqualTo(KafkaError.INVALID_TXN_STATE);
        assertThat(committed(0)).returns(2L, PartitionData::highWatermark).returns(2L, PartitionData::lastStableOffset);
    }

    @Test
    void underTheFirstProtocolAnEndMayBeRepeatedAndNotReversed() {
        Transactor producer = new Transactor(client, true);
        assertThat(producer.end(true)).isEqualTo(KafkaError.INVALID_TXN_STATE);
        producer.write(0, "a");
        assertThat(Stream.of(true, true, false).map(producer::end))
                .containsExactly(KafkaError.NONE, KafkaError.NONE, KafkaError.INVALID_TXN_STATE);
        assertThat(committed(0).highWatermark()).isEqualTo(2);
    }

    @Test
    void underTheFirstProtocolAProducerThatAPartitionHasForgottenGoesOnInMidSequence() {
        Transactor producer = new Transactor(client, true);
        producer.write(0, "a");
        producer.end(true);
        node.loop.advance(21_000);
        write(client, "orders", 0, "by another");
        assertThat(producersOfFirstPartition()).isEmpty();
        producer.write(0, "b");
    }

    @Test
    void nothingIsAddedIfAnyPartitionCannotBe() {
        Transactor producer = new Transactor(client, true);
        assertThat(producer.add("orders", 0, 2))
                .containsExactly(KafkaError.OPERATION_NOT_ATTEMPTED, KafkaError.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(producer.add("__transactions", 0)).containsExactly(KafkaError.INVALID_TOPIC_EXCEPTION);
        assertThat(describe().transactionState()).isEqualTo("Empty");
    }

    @Test
    void aTimeoutBeyondTheLimitIsRefusedAndAnIdempotentProducerNeedsNoId() {
        InitProducerIdRequestData request =
                new InitProducerIdRequestData().setTransactionalId("a").setTransactionTimeoutMs(900_001);
        assertThat(errorOf(client.<InitProducerIdResponseData>call(request, 0).errorCode()))
                .isEqualTo(KafkaError.INVALID_TRANSACTION_TIMEOUT);
        request.setTransactionalId(null);
        assertThat(Stream.of(0, 5)
                        .map(version -> client.<InitProducerIdResponseData>call(request, version)
                                .producerId()))
                .doesNotHaveDuplicates()
                .allMatch(id -> id >= 0);
    }

    @Test
    void theToolsSeeAnOpenTransactionAndCannotBreakItInTwo() {
        Transactor producer = new Transactor(client, true);
        write(client, "orders", 0, "plain");
        producer.write(0, "a");
        WritableTxnMarker abort = new WritableTxnMarker()
                .setProducerId(producer.producerId)
                .setTopics(
                        List.of(new WritableTxnMarkerTopic().setName("orders").setPartitionIndexes(List.of(0))));
        WriteTxnMarkersResponseData aborted =
                client.call(new WriteTxnMarkersRequestData().setMarkers(List.of(abort)), 1);

        assertThat(errorOf(aborted.markers()
                        .get(0)
                        .topics()
                        .get(0)
                        .partitions()
                        .get(0)
                        .errorCode()))
                .isEqualTo(KafkaError.INVALID_REQUEST);
        assertThat(producersOfFirstPartition())
                .extracting(ProducerState::producerId, ProducerState::currentTxnStartOffset)
                .containsExactly(tuple(producer.producerId, 1L));
        assertThat(describe().topics().find("orders").partitions()).containsExactly(0);
        assertThat(listed("Ongoing")).containsExactly(Transactor.ID);
        producer.end(true);
        assertThat(listed("Ongoing")).isEmpty();
        assertThat(describe().transactionState()).isEqualTo("CompleteCommit");
    }

    private PartitionData committed(long offset) {
        return read(client, fetch("orders", offset).setIsolationLevel((byte) 1));
    }

    private DescribeTransactionsResponseData.TransactionState describe() {
        return client.<DescribeTransactionsResponseData>call(
                        new DescribeTransactionsRequestData().setTransactionalIds(List.of(Transactor.ID)), 0)
                .transactionStates()
                .get(0);
    }

    private List<String> listed(String state) {
        return client
                .<ListTransactionsResponseData>call(
                        new ListTransactionsRequestData().setStateFilters(List.of(state)), 1)
                .transactionStates()
                .stream()
                .map(each -> each.transactionalId())
                .toList();
    }

    private List<ProducerState> producersOfFirstPartition() {
        DescribeProducersRequestData request = new DescribeProducersRequestData();
        request.topics()
                .add(new DescribeProducersRequestData.TopicRequest()
                        .setName("orders")
                        .setPartitionIndexes(List.of(0)));
        return client.<DescribeProducersResponseData>call(request, 0)
                .topics()
                .get(0)
                .partitions()
                .get(0)
                .activeProducers();
    }
}
