package io.keelson.kafka.transactions;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.InternalTopic;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.Enlist;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.EndTransactionRequest;
import io.keelson.proto.v1.EndTransactionResponse;
import io.keelson.proto.v1.Id;
import io.keelson.proto.v1.InitTransactionsRequest;
import io.keelson.proto.v1.TransactionRef;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.AddOffsetsToTxnResponseData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTopic;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnPartitionResult;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnTopicResult;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;

/** What a producer asks of its coordinator. The versions that it uses say which protocol it speaks. */
final class ProducerSteps {
    private static final int FIRST_INIT_WITH_FENCING = 4;
    private static final int FIRST_WITH_FENCING = 2;
    private static final int FIRST_END_WITH_NEW_EPOCH = 5;

    private ProducerSteps() {}

    static void init(Caller caller, InitProducerIdRequestData request, Consumer<InitProducerIdResponseData> reply) {
        InitProducerIdResponseData response = new InitProducerIdResponseData().setProducerEpoch((short) -1);
        Consumer<KafkaError> fail = error -> reply.accept(response.setErrorCode(error.code()));
        if ((request.producerId() == -1) != (request.producerEpoch() == -1)) {
            fail.accept(KafkaError.INVALID_REQUEST);
        } else if (request.transactionalId() == null) {
            caller.broker()
                    .records()
                    .newProducerId(answer -> answer.handle(
                            id -> reply.accept(response.setProducerId(id).setProducerEpoch((short) 0)),
                            refusal -> fail.accept(
                                    refusal.isDenial()
                                            ? KafkaError.of(refusal.code())
                                            : KafkaError.COORDINATOR_LOAD_IN_PROGRESS)));
        } else {
            ask(caller, request.transactionalId(), initCall(caller, request), answer -> {
                TransactionRef next = answer.getInitTransactions().getNext();
                if (answer.hasFailure()) {
                    fail.accept(errorIn(answer, caller.version() >= FIRST_INIT_WITH_FENCING));
                } else {
                    reply.accept(response.setProducerId(next.getProducerId())
                            .setProducerEpoch((short) next.getProducerEpoch()));
                }
            });
        }
    }

    static void addPartitions(
            Caller caller, AddPartitionsToTxnRequestData request, Consumer<AddPartitionsToTxnResponseData> reply) {
        Directory directory = caller.directory();
        Consumer<KafkaError> answerKnown = error -> {
            AddPartitionsToTxnResponseData response = new AddPartitionsToTxnResponseData();
            request.v3AndBelowTopics()
                    .forEach(topic -> response.resultsByTopicV3AndBelow().add(resultsOf(topic, directory, error)));
            reply.accept(response);
        };
        List<Optional<PartitionId>> partitions = request.v3AndBelowTopics().stream()
                .flatMap(topic -> topic.partitions().stream().map(index -> directory.partition(topic.name(), index)))
                .toList();
        if (partitions.contains(Optional.empty())) {
            answerKnown.accept(KafkaError.OPERATION_NOT_ATTEMPTED);
        } else {
            enlist(
                    caller,
                    refOf(
                            request.v3AndBelowTransactionalId(),
                            request.v3AndBelowProducerId(),
                            request.v3AndBelowProducerEpoch()),
                    partitions.stream().flatMap(Optional::stream).toList(),
                    answerKnown);
        }
    }

    static void addOffsets(
            Caller caller, AddOffsetsToTxnRequestData request, Consumer<AddOffsetsToTxnResponseData> reply) {
        Consumer<KafkaError> done = error -> reply.accept(new AddOffsetsToTxnResponseData().setErrorCode(error.code()));
        TransactionRef transaction = refOf(request.transactionalId(), request.producerId(), request.producerEpoch());
        caller.broker()
                .coordinators()
                .locateOffsets(
                        request.groupId(),
                        answer -> answer.handle(
                                partition -> enlist(caller, transaction, List.of(partition), done),
                                refusal -> done.accept(KafkaError.of(refusal.code()))));
    }

    static void end(Caller caller, EndTxnRequestData request, Consumer<EndTxnResponseData> reply) {
        TransactionRef transaction = refOf(request.transactionalId(), request.producerId(), request.producerEpoch());
        boolean keepsEpoch = caller.version() < FIRST_END_WITH_NEW_EPOCH;
        boolean knowsFencing = caller.version() >= FIRST_WITH_FENCING;
        LeaderCall.Builder call = LeaderCall.newBuilder()
                .setEndTransaction(EndTransactionRequest.newBuilder()
                        .setTransaction(transaction)
                        .setCommit(request.committed()))
                .setKeepsEpoch(keepsEpoch);
        ask(caller, request.transactionalId(), call, answer -> {
            EndTransactionResponse ended = answer.getEndTransaction();
            EndTxnResponseData response = new EndTxnResponseData();
            if (answer.hasFailure()) {
                response.setErrorCode(errorIn(answer, knowsFencing).code());
            } else if (!ended.hasNext() || (keepsEpoch && !ended.getNext().equals(transaction))) {
                response.setErrorCode(fenced(knowsFencing).code());
            } else if (ended.getCommitted() != request.committed()) {
                response.setErrorCode(
                        (ended.getAbortCause().isEmpty() ? KafkaError.INVALID_TXN_STATE : fenced(knowsFencing)).code());
            } else {
                response.setProducerId(ended.getNext().getProducerId())
                        .setProducerEpoch((short) ended.getNext().getProducerEpoch());
            }
            reply.accept(response);
        });
    }

    /** A repeat of a request for a new epoch is known by the old one. Any other request is from a new producer. */
    private static LeaderCall.Builder initCall(Caller caller, InitProducerIdRequestData request) {
        LeaderCall.Builder call = LeaderCall.newBuilder();
        Id.Builder instance = Id.newBuilder();
        if (request.producerId() == -1) {
            instance.setHigh(caller.broker().random().nextLong())
                    .setLow(caller.broker().random().nextLong());
        } else {
            instance.setHigh(request.producerId()).setLow(request.producerEpoch());
            call.setHolder(refOf(request.transactionalId(), request.producerId(), request.producerEpoch()));
        }
        return call.setInitTransactions(InitTransactionsRequest.newBuilder()
                .setTransactionalId(request.transactionalId())
                .setTimeoutMillis(request.transactionTimeoutMs())
                .setInstance(instance));
    }

    private static AddPartitionsToTxnTopicResult resultsOf(
            AddPartitionsToTxnTopic topic, Directory directory, KafkaError ifKnown) {
        AddPartitionsToTxnTopicResult results = new AddPartitionsToTxnTopicResult().setName(topic.name());
        for (int index : new LinkedHashSet<>(topic.partitions())) {
            KafkaError error =
                    directory.partition(topic.name(), index).isPresent() ? ifKnown : directory.whyUnknown(topic.name());
            results.resultsByPartition()
                    .add(new AddPartitionsToTxnPartitionResult()
                            .setPartitionIndex(index)
                            .setPartitionErrorCode(error.code()));
        }
        return results;
    }

    private static void enlist(
            Caller caller, TransactionRef transaction, List<PartitionId> partitions, Consumer<KafkaError> done) {
        Enlist.Builder enlist = Enlist.newBuilder().setTransaction(transaction);
        partitions.forEach(partition -> enlist.addPartitions(partition.toProto()));
        ask(
                caller,
                transaction.getTransactionalId(),
                LeaderCall.newBuilder().setEnlist(enlist),
                answer -> done.accept(errorIn(answer, caller.version() >= FIRST_WITH_FENCING)));
    }

    private static void ask(Caller caller, String id, LeaderCall.Builder call, Consumer<LeaderReply> done) {
        caller.broker().coordinators().askHere(InternalTopic.TRANSACTIONS, id, call, done);
    }

    private static KafkaError errorIn(LeaderReply reply, boolean knowsFencing) {
        return switch (reply.getFailure().getCode()) {
            case PRODUCER_FENCED, TRANSACTION_ENDED -> fenced(knowsFencing);
            case INVALID_SETTING -> KafkaError.INVALID_TRANSACTION_TIMEOUT;
            default -> KafkaError.in(reply);
        };
    }

    private static KafkaError fenced(boolean knowsFencing) {
        return knowsFencing ? KafkaError.PRODUCER_FENCED : KafkaError.INVALID_PRODUCER_EPOCH;
    }

    private static TransactionRef refOf(String id, long producerId, short epoch) {
        return TransactionRef.newBuilder()
                .setTransactionalId(id)
                .setProducerId(producerId)
                .setProducerEpoch(epoch)
                .build();
    }
}
