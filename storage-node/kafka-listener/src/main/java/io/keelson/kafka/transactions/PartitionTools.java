package io.keelson.kafka.transactions;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.InTurn;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.loop.Loop;
import io.keelson.model.PartitionId;
import io.keelson.proto.v1.HangingTransaction;
import io.keelson.replication.log.ProducerStatus;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.message.DescribeProducersRequestData;
import org.apache.kafka.common.message.DescribeProducersRequestData.TopicRequest;
import org.apache.kafka.common.message.DescribeProducersResponseData;
import org.apache.kafka.common.message.DescribeProducersResponseData.PartitionResponse;
import org.apache.kafka.common.message.DescribeProducersResponseData.ProducerState;
import org.apache.kafka.common.message.DescribeProducersResponseData.TopicResponse;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarker;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarkerTopic;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerPartitionResult;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerResult;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerTopicResult;

/** What an operator asks of a partition's leader, to find a transaction that hangs and to abort it. */
final class PartitionTools {
    /** Of one reply. */
    private static final int MAX_PRODUCERS = 100_000;

    private final Caller caller;
    private final Loop loop;
    private int producers;

    private PartitionTools(Caller caller) {
        this.caller = caller;
        this.loop = caller.broker().loop();
    }

    static void describeProducers(
            Caller caller, DescribeProducersRequestData request, Consumer<DescribeProducersResponseData> reply) {
        PartitionTools tools = new PartitionTools(caller);
        InTurn.<TopicRequest, TopicResponse>map(
                tools.loop,
                request.topics(),
                tools::describe,
                all -> reply.accept(new DescribeProducersResponseData().setTopics(all)));
    }

    static void abort(Caller caller, WriteTxnMarkersRequestData request, Consumer<WriteTxnMarkersResponseData> reply) {
        PartitionTools tools = new PartitionTools(caller);
        InTurn.<WritableTxnMarker, WritableTxnMarkerResult>map(
                tools.loop,
                request.markers(),
                tools::abort,
                all -> reply.accept(new WriteTxnMarkersResponseData().setMarkers(all)));
    }

    private void describe(TopicRequest topic, Consumer<TopicResponse> done) {
        InTurn.<Integer, PartitionResponse>map(
                loop,
                topic.partitionIndexes(),
                (index, next) -> describe(topic.name(), index, next),
                all -> done.accept(new TopicResponse().setName(topic.name()).setPartitions(all)));
    }

    private void describe(String topic, int index, Consumer<PartitionResponse> done) {
        PartitionResponse result = new PartitionResponse().setPartitionIndex(index);
        Optional<PartitionId> partition = caller.directory().partition(topic, index);
        if (partition.isEmpty()) {
            done.accept(result.setErrorCode(caller.directory().whyUnknown(topic).code()));
        } else if (producers > MAX_PRODUCERS) {
            done.accept(result.setErrorCode(KafkaError.INVALID_REQUEST.code())
                    .setErrorMessage(
                            "The reply already lists " + producers + " producers. Ask about fewer partitions."));
        } else {
            caller.broker().records().describeProducers(partition.get(), answer -> {
                answer.handle(
                        all -> result.setActiveProducers(
                                all.stream().map(PartitionTools::stateOf).toList()),
                        refusal -> result.setErrorCode(
                                        KafkaError.of(refusal.code()).code())
                                .setErrorMessage(refusal.message()));
                producers += result.activeProducers().size();
                done.accept(result);
            });
        }
    }

    private static ProducerState stateOf(ProducerStatus producer) {
        return new ProducerState()
                .setProducerId(producer.producerId())
                .setProducerEpoch(producer.epoch())
                .setLastSequence(producer.lastSequence())
                .setLastTimestamp(producer.lastAppendTimeMillis())
                .setCoordinatorEpoch(-1)
                .setCurrentTxnStartOffset(producer.transactionOffset().orElse(-1));
    }

    private void abort(WritableTxnMarker marker, Consumer<WritableTxnMarkerResult> done) {
        InTurn.<WritableTxnMarkerTopic, WritableTxnMarkerTopicResult>map(
                loop,
                marker.topics(),
                (topic, next) -> InTurn.<Integer, WritableTxnMarkerPartitionResult>map(
                        loop,
                        topic.partitionIndexes(),
                        (index, each) -> abort(
                                marker,
                                topic.name(),
                                index,
                                error -> each.accept(new WritableTxnMarkerPartitionResult()
                                        .setPartitionIndex(index)
                                        .setErrorCode(error.code()))),
                        all -> next.accept(new WritableTxnMarkerTopicResult()
                                .setName(topic.name())
                                .setPartitions(all))),
                all -> done.accept(new WritableTxnMarkerResult()
                        .setProducerId(marker.producerId())
                        .setTopics(all)));
    }

    /** Only a coordinator commits, or ends a transaction that it knows: anything else would break one in two. */
    private void abort(WritableTxnMarker marker, String topic, int index, Consumer<KafkaError> done) {
        Optional<PartitionId> partition = caller.directory().partition(topic, index);
        if (partition.isEmpty()) {
            done.accept(caller.directory().whyUnknown(topic));
        } else if (marker.transactionResult()) {
            done.accept(KafkaError.INVALID_REQUEST);
        } else {
            HangingTransaction hanging = HangingTransaction.newBuilder()
                    .setPartition(partition.get().toProto())
                    .setProducerId(marker.producerId())
                    .setProducerEpoch(marker.producerEpoch())
                    .build();
            caller.broker().coordinators().abortHanging(hanging, answer -> done.accept(KafkaError.in(answer)));
        }
    }
}
