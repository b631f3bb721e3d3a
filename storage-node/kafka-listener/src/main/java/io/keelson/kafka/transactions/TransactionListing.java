package io.keelson.kafka.transactions;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.InTurn;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.InternalTopic;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.DescribeTransactionRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.ListTransactionsRequest;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.TransactionInfo;
import io.keelson.proto.v1.TransactionState;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData.TopicData;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.ListTransactionsResponseData;

/** Shows the transactional ids that this node coordinates. */
final class TransactionListing {
    /** All that a client may filter by. No id here is ever in the last two. */
    private static final Set<String> STATES = Set.of(
            "Empty",
            "Ongoing",
            "PrepareCommit",
            "PrepareAbort",
            "CompleteCommit",
            "CompleteAbort",
            "PrepareEpochFence",
            "Dead");

    private TransactionListing() {}

    static void list(Caller caller, ListTransactionsRequestData request, Consumer<ListTransactionsResponseData> reply) {
        Set<String> states = new LinkedHashSet<>(request.stateFilters());
        Set<Long> producers = new HashSet<>(request.producerIdFilters());
        LeaderCall.Builder call =
                LeaderCall.newBuilder().setListTransactions(ListTransactionsRequest.getDefaultInstance());
        caller.broker()
                .coordinators()
                .askAllHere(
                        InternalTopic.TRANSACTIONS,
                        call,
                        answer -> reply.accept(new ListTransactionsResponseData()
                                .setErrorCode((answer.hasFailure()
                                                ? KafkaError.COORDINATOR_LOAD_IN_PROGRESS
                                                : KafkaError.NONE)
                                        .code())
                                .setUnknownStateFilters(states.stream()
                                        .filter(state -> !STATES.contains(state))
                                        .toList())
                                .setTransactionStates(answer.getListTransactions().getTransactionsList().stream()
                                        .filter(info -> states.isEmpty() || states.contains(stateOf(info)))
                                        .filter(info -> producers.isEmpty()
                                                || producers.contains(
                                                        info.getTransaction().getProducerId()))
                                        .filter(info -> info.getAgeMillis() > request.durationFilter())
                                        .map(info -> new ListTransactionsResponseData.TransactionState()
                                                .setTransactionalId(
                                                        info.getTransaction().getTransactionalId())
                                                .setProducerId(
                                                        info.getTransaction().getProducerId())
                                                .setTransactionState(stateOf(info)))
                                        .toList())));
    }

    static void describe(
            Caller caller, DescribeTransactionsRequestData request, Consumer<DescribeTransactionsResponseData> reply) {
        InTurn.<String, DescribeTransactionsResponseData.TransactionState>map(
                caller.broker().loop(),
                new LinkedHashSet<>(request.transactionalIds()),
                (id, next) -> caller.broker()
                        .coordinators()
                        .askHere(
                                InternalTopic.TRANSACTIONS,
                                id,
                                LeaderCall.newBuilder()
                                        .setDescribeTransaction(DescribeTransactionRequest.newBuilder()
                                                .setTransactionalId(id)),
                                answer -> next.accept(describe(caller, answer).setTransactionalId(id))),
                all -> reply.accept(new DescribeTransactionsResponseData().setTransactionStates(all)));
    }

    private static DescribeTransactionsResponseData.TransactionState describe(Caller caller, LeaderReply answer) {
        var state = new DescribeTransactionsResponseData.TransactionState();
        if (answer.hasFailure()) {
            boolean isUnknown = answer.getFailure().getCode() == ErrorCode.UNKNOWN_TRANSACTIONAL_ID;
            return state.setErrorCode(
                    (isUnknown ? KafkaError.TRANSACTIONAL_ID_NOT_FOUND : KafkaError.in(answer)).code());
        }
        TransactionInfo info = answer.getDescribeTransaction().getInfo();
        SortedMap<String, List<Integer>> partitions = new TreeMap<>();
        for (PartitionRef partition : info.getPartitionsList()) {
            caller.directory()
                    .topic(TopicId.from(partition.getTopicId()))
                    .ifPresent(topic -> partitions
                            .computeIfAbsent(topic.name(), any -> new ArrayList<>())
                            .add(partition.getPartition()));
        }
        partitions.forEach((topic, indexes) ->
                state.topics().add(new TopicData().setTopic(topic).setPartitions(indexes)));
        long startMillis = caller.broker().loop().wallClockMillis() - info.getAgeMillis();
        return state.setTransactionState(stateOf(info))
                .setTransactionTimeoutMs(info.getTimeoutMillis())
                .setTransactionStartTimeMs(info.getState() == TransactionState.IDLE ? -1 : startMillis)
                .setProducerId(info.getTransaction().getProducerId())
                .setProducerEpoch((short) info.getTransaction().getProducerEpoch());
    }

    private static String stateOf(TransactionInfo info) {
        return switch (info.getState()) {
            case OPEN -> "Ongoing";
            case COMMITTING -> "PrepareCommit";
            case ABORTING -> "PrepareAbort";
            case IDLE, UNRECOGNIZED ->
                !info.hasCommitted() ? "Empty" : info.getCommitted() ? "CompleteCommit" : "CompleteAbort";
        };
    }
}
