package io.keelson.kafka.transactions;

import io.keelson.kafka.protocol.Api;
import java.util.List;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.DescribeProducersRequestData;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData;

/** The APIs of this package. */
public final class TransactionApis {
    public static final List<Api<?, ?>> ALL = List.of(
            new Api<>(22, 0, 5, 2, InitProducerIdRequestData::new, ProducerSteps::init),
            new Api<>(24, 0, 3, 3, AddPartitionsToTxnRequestData::new, ProducerSteps::addPartitions),
            new Api<>(25, 0, 4, 3, AddOffsetsToTxnRequestData::new, ProducerSteps::addOffsets),
            new Api<>(26, 0, 5, 3, EndTxnRequestData::new, ProducerSteps::end),
            new Api<>(27, 1, 1, 1, WriteTxnMarkersRequestData::new, PartitionTools::abort),
            new Api<>(61, 0, 0, 0, DescribeProducersRequestData::new, PartitionTools::describeProducers),
            new Api<>(65, 0, 0, 0, DescribeTransactionsRequestData::new, TransactionListing::describe),
            new Api<>(66, 0, 1, 0, ListTransactionsRequestData::new, TransactionListing::list));

    private TransactionApis() {}
}
