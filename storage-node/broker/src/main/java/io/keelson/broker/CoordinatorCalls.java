package io.keelson.broker;

import io.keelson.coordinator.CallRules;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Topics;
import io.keelson.loop.Loop;
import io.keelson.model.InternalTopic;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.peer.v1.Verdict;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.HangingTransaction;
import io.keelson.proto.v1.ListTransactionsRequest;
import io.keelson.proto.v1.ListTransactionsResponse;
import io.keelson.proto.v1.TransactionInfo;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The calls of a {@link Broker} about groups and transactions. It checks each, creates the internal topic on first use,
 * and takes the call to the coordinator.
 */
public final class CoordinatorCalls {
    private final Loop loop;
    private final Settings nodeSettings;
    private final CallRules rules;
    private final LeaderRouter router;
    private final ClusterCalls cluster;
    private final ControlCalls control;

    CoordinatorCalls(
            Loop loop, Settings nodeSettings, LeaderRouter router, ClusterCalls cluster, ControlCalls control) {
        this.loop = loop;
        this.nodeSettings = nodeSettings;
        this.rules = new CallRules(nodeSettings);
        this.router = router;
        this.cluster = cluster;
        this.control = control;
    }

    /** Asks the coordinator of a group or a transactional id. It fills in the call's partition. */
    public void ask(InternalTopic topic, String id, LeaderCall.Builder call, Consumer<LeaderReply> done) {
        Runnable checks = () -> {
            CallRules.requireId(topic == InternalTopic.GROUPS ? "group id" : "transactional id", id);
            rules.validate(call.build());
        };
        if (passes(checks, done) && !route(topic, id, call, done)) {
            control.<ChangeResponse>ask(
                    loop, (plane, reply) -> plane.createTopic(creationOf(topic), reply), created -> {
                        if (!route(topic, id, call, done)) {
                            done.accept(
                                    Replies.refusing(Replies.unavailable(topic.topicName() + " is yet to be created. "
                                            + created.getFailure().getMessage())));
                        }
                    });
        }
    }

    /** Asks every coordinator of a kind, and merges their replies. It fails if any does. */
    public void askAll(InternalTopic topic, LeaderCall.Builder call, Consumer<LeaderReply> done) {
        cluster.lookUp(List.of(topic.topicName()), false, lookup -> {
            Optional<Topics.Shape> shape = router.topics().named(topic.topicName());
            if (shape.isPresent()) {
                askFrom(new PartitionId(shape.get().id(), 0), call, LeaderReply.newBuilder(), done);
            } else {
                done.accept(lookup.staleness().map(Replies::refusing).orElse(Replies.DONE));
            }
        });
    }

    /** Aborts a transaction in one partition, once every coordinator has said that it will never end it. */
    public void abortHanging(HangingTransaction hanging, Consumer<LeaderReply> done) {
        if (!passes(() -> CallRules.requireProducer(hanging.getProducerId(), hanging.getProducerEpoch()), done)) {
            return;
        }
        LeaderCall verdict = LeaderCall.newBuilder()
                .setPartition(hanging.getPartition())
                .setVerdict(Verdict.newBuilder()
                        .setProducerId(hanging.getProducerId())
                        .setProducerEpoch(hanging.getProducerEpoch())
                        .setCoordinatorEpoch(-1))
                .build();
        askAll(
                InternalTopic.TRANSACTIONS,
                LeaderCall.newBuilder()
                        .setListTransactions(ListTransactionsRequest.getDefaultInstance())
                        .setNeedsProof(true),
                listed -> Replies.refusalIn(listed)
                        .or(() -> objectionTo(hanging, listed.getListTransactions()))
                        .ifPresentOrElse(
                                refusal -> done.accept(Replies.refusing(refusal)), () -> router.ask(verdict, done)));
    }

    private Optional<Refusal> objectionTo(HangingTransaction hanging, ListTransactionsResponse known) {
        PartitionId partition = PartitionId.from(hanging.getPartition());
        if (!router.topics().has(partition)
                || router.topics().nameOf(partition.topic()).equals(InternalTopic.TRANSACTIONS.topicName())) {
            return Optional.of(Refusal.of(
                    ErrorCode.UNKNOWN_TRANSACTIONAL_ID,
                    "No transaction can be open in %s. `keelson transaction list` shows those that hang.",
                    router.topics().nameOf(partition)));
        }
        return known.getTransactionsList().stream()
                .map(TransactionInfo::getTransaction)
                .filter(transaction -> transaction.getProducerId() == hanging.getProducerId()
                        && transaction.getProducerEpoch() <= hanging.getProducerEpoch())
                .findFirst()
                .map(transaction -> Refusal.of(
                        ErrorCode.INVALID_REQUEST,
                        "That transaction does not hang: it belongs to transactional id %s. Abort it by that id.",
                        UserText.quote(transaction.getTransactionalId())));
    }

    private boolean route(InternalTopic topic, String id, LeaderCall.Builder call, Consumer<LeaderReply> done) {
        Optional<PartitionId> coordinator = router.topics().coordinatorOf(topic, id);
        coordinator.ifPresent(
                partition -> router.ask(call.setPartition(partition.toProto()).build(), done));
        return coordinator.isPresent();
    }

    private void askFrom(
            PartitionId partition, LeaderCall.Builder call, LeaderReply.Builder merged, Consumer<LeaderReply> done) {
        if (merged.hasFailure() || !router.topics().has(partition)) {
            done.accept(merged.build());
            return;
        }
        router.ask(
                call.setPartition(partition.toProto()).build(),
                reply -> askFrom(
                        new PartitionId(partition.topic(), partition.index() + 1),
                        call,
                        merged.mergeFrom(reply),
                        done));
    }

    private boolean passes(Runnable checks, Consumer<LeaderReply> done) {
        try {
            checks.run();
            return true;
        } catch (RefusedException refused) {
            loop.execute(() -> done.accept(Replies.refusing(refused.refusal())));
            return false;
        }
    }

    private CreateTopicRequest creationOf(InternalTopic topic) {
        boolean isGroups = topic == InternalTopic.GROUPS;
        int segmentBytes = nodeSettings.get(
                isGroups ? NodeSettings.OFFSETS_TOPIC_SEGMENT_BYTES : NodeSettings.TRANSACTION_STATE_LOG_SEGMENT_BYTES);
        return CreateTopicRequest.newBuilder()
                .setName(topic.topicName())
                .setPartitions(nodeSettings.get(
                        isGroups
                                ? NodeSettings.OFFSETS_TOPIC_NUM_PARTITIONS
                                : NodeSettings.TRANSACTION_STATE_LOG_NUM_PARTITIONS))
                .putSettings(TopicSettings.CLEANUP_POLICY.name(), "compact")
                .putSettings(TopicSettings.SEGMENT_BYTES.name(), String.valueOf(segmentBytes))
                .putSettings(TopicSettings.MIN_COMPACTION_LAG_MS.name(), "0")
                .build();
    }
}
