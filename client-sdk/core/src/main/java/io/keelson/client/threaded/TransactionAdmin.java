package io.keelson.client.threaded;

import io.keelson.client.GroupListing;
import io.keelson.client.HangingTransaction;
import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.TransactionDescription;
import io.keelson.client.admin.TopicNames;
import io.keelson.proto.v1.AbortTransactionRequest;
import io.keelson.proto.v1.AbortTransactionResponse;
import io.keelson.proto.v1.DescribeGroupResponse;
import io.keelson.proto.v1.DescribeTransactionRequest;
import io.keelson.proto.v1.DescribeTransactionResponse;
import io.keelson.proto.v1.ListTransactionsRequest;
import io.keelson.proto.v1.ListTransactionsResponse;
import io.keelson.proto.v1.PendingOffset;
import io.keelson.proto.v1.TransactionInfo;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.wire.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** The admin client's work on transactions. Runs on the caller's thread. */
final class TransactionAdmin {
    private final AdminSteps steps;
    private final GroupAdmin groups;

    TransactionAdmin(AdminSteps steps, GroupAdmin groups) {
        this.steps = steps;
        this.groups = groups;
    }

    private ListTransactionsResponse fetchAll() {
        return steps.look(
                Route.LIST_TRANSACTIONS,
                ListTransactionsRequest.getDefaultInstance(),
                ListTransactionsResponse::getFailure);
    }

    List<TransactionDescription> list() {
        return fetchAll().getTransactionsList().stream()
                .map(info -> descriptionOf(info, List.of()))
                .toList();
    }

    TransactionDescription describe(String transactionalId) {
        TransactionInfo info = steps.look(
                        Route.DESCRIBE_TRANSACTION,
                        DescribeTransactionRequest.newBuilder()
                                .setTransactionalId(transactionalId)
                                .build(),
                        DescribeTransactionResponse::getFailure)
                .getInfo();
        TopicNames topics = steps.topics();
        return descriptionOf(
                info,
                info.getPartitionsList().stream()
                        .map(topics::nameOf)
                        .flatMap(Optional::stream)
                        .sorted()
                        .toList());
    }

    boolean abort(TransactionDescription transaction) {
        return abort(AbortTransactionRequest.newBuilder()
                .setTransaction(TransactionRef.newBuilder()
                        .setTransactionalId(transaction.transactionalId())
                        .setProducerId(transaction.producerId())
                        .setProducerEpoch(transaction.producerEpoch())));
    }

    void abort(HangingTransaction transaction) {
        AbortTransactionRequest.Builder request = AbortTransactionRequest.newBuilder();
        request.getHangingBuilder()
                .setPartition(AdminSteps.preparing(steps::topics).refOf(transaction.topicPartition()))
                .setProducerId(transaction.producerId())
                .setProducerEpoch(transaction.producerEpoch());
        abort(request);
    }

    /** One hangs if it is open both before and after a moment at which its coordinator had moved past it. */
    List<HangingTransaction> listHanging() {
        Set<HangingTransaction> suspects = new LinkedHashSet<>(open());
        Map<Long, Integer> epochs = new HashMap<>();
        ListTransactionsResponse listed = fetchAll();
        listed.getTransactionsList().stream()
                .map(TransactionInfo::getTransaction)
                .forEach(known -> epochs.put(known.getProducerId(), known.getProducerEpoch()));
        suspects.removeIf(open -> epochs.getOrDefault(open.producerId(), Integer.MAX_VALUE) <= open.producerEpoch());
        if (listed.getPartial() && suspects.stream().anyMatch(open -> !epochs.containsKey(open.producerId()))) {
            throw new KeelsonException(
                    Reason.NOT_AUTHORIZED,
                    "A transaction is open whose id this user may not be shown, so it cannot tell"
                            + " whether that hangs. It takes describe on every transactional id.");
        }
        return suspects.isEmpty()
                ? List.of()
                : open().stream().filter(suspects::contains).toList();
    }

    private List<HangingTransaction> open() {
        List<GroupListing> listed = groups.list();
        TopicNames topics = steps.topics();
        List<HangingTransaction> open = new ArrayList<>();
        steps.logs(topics.led())
                .forEach((partition, log) -> log.getOpenTransactionsList()
                        .forEach(each -> open.add(new HangingTransaction(
                                partition,
                                each.getProducerId(),
                                each.getProducerEpoch(),
                                OptionalLong.of(each.getFirstOffset())))));
        for (GroupListing group : listed) {
            pendingOf(group.groupId())
                    .forEach(pending -> open.add(new HangingTransaction(
                            topics.coordinatorOf(group.groupId()),
                            pending.getProducerId(),
                            pending.getProducerEpoch(),
                            OptionalLong.empty())));
        }
        return open.stream().distinct().toList();
    }

    private List<PendingOffset> pendingOf(String groupId) {
        return groups.find(groupId).map(DescribeGroupResponse::getPendingList).orElse(List.of());
    }

    private boolean abort(AbortTransactionRequest.Builder request) {
        return steps.change(Route.ABORT_TRANSACTION, request.build(), AbortTransactionResponse::getFailure)
                .getAborted();
    }

    private static TransactionDescription descriptionOf(TransactionInfo info, List<TopicPartition> partitions) {
        TransactionDescription.State state = switch (info.getState()) {
            case IDLE -> TransactionDescription.State.IDLE;
            case OPEN, UNRECOGNIZED -> TransactionDescription.State.OPEN;
            case COMMITTING -> TransactionDescription.State.COMMITTING;
            case ABORTING -> TransactionDescription.State.ABORTING;
        };
        return new TransactionDescription(
                info.getTransaction().getTransactionalId(),
                state,
                info.getTransaction().getProducerId(),
                info.getTransaction().getProducerEpoch(),
                Duration.ofMillis(info.getAgeMillis()),
                Duration.ofMillis(info.getTimeoutMillis()),
                info.getCoordinator(),
                partitions);
    }
}
