package io.keelson.broker;

import io.keelson.broker.access.Access;
import io.keelson.broker.access.LeaderRights;
import io.keelson.coordinator.CallRules;
import io.keelson.coordinator.journal.Replies;
import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.model.InternalTopic;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicId;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.peer.v1.Verdict;
import io.keelson.proto.v1.AclEntry.Operation;
import io.keelson.proto.v1.AclEntry.Resource;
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
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The calls of a {@link Broker} about groups and transactions. It checks each, creates the internal topic on first use,
 * and takes the call to the coordinator.
 */
public final class CoordinatorCalls {
    private static final Refusal ELSEWHERE =
            new Refusal(ErrorCode.NOT_LEADER, "This node is not the coordinator. Look it up again.");

    private final Loop loop;
    private final Settings nodeSettings;
    private final CallRules rules;
    private final LeaderRouter router;
    private final ClusterCalls cluster;
    private final ControlCalls control;
    private final Access access;
    private final RequestTimer commits;

    CoordinatorCalls(Station station, Access access, ClusterCalls cluster) {
        this.loop = station.loop();
        this.nodeSettings = station.settings;
        this.rules = station.rules;
        this.router = station.router;
        this.cluster = cluster;
        this.control = station.control;
        this.access = access;
        this.commits = station.traffic.commits;
    }

    /** Asks the coordinator of a group or a transactional id. It fills in the call's partition. */
    public void ask(InternalTopic topic, String id, LeaderCall.Builder call, Consumer<LeaderReply> caller) {
        Consumer<LeaderReply> done = guarded(id, call, caller);
        if (passes(() -> validate(topic, id, call), done)) {
            locate(
                    topic,
                    id,
                    found -> found.handle(
                            partition -> router.ask(
                                    call.setPartition(partition.toProto()).build(), done),
                            refusal -> done.accept(Replies.refusing(refusal))));
        }
    }

    /** The same, for a client that finds its coordinators itself. It fails with NOT_LEADER unless that is this node. */
    public void askHere(InternalTopic topic, String id, LeaderCall.Builder call, Consumer<LeaderReply> caller) {
        Consumer<LeaderReply> done = guarded(id, call, caller);
        if (passes(() -> validate(topic, id, call), done)) {
            router.topics()
                    .coordinatorOf(topic, id)
                    .filter(this::isLedHere)
                    .ifPresentOrElse(
                            partition -> router.answerHere(
                                    call.setPartition(partition.toProto()).build(), done),
                            () -> loop.execute(() -> done.accept(Replies.refusing(ELSEWHERE))));
        }
    }

    /** Why the client may not be told where the id's coordinator is. */
    public Optional<Refusal> objectionToFinding(InternalTopic topic, String id) {
        return access.objectionTo(
                Operation.DESCRIBE, topic == InternalTopic.GROUPS ? Resource.GROUP : Resource.TRANSACTIONAL_ID, id);
    }

    /** Finds the partition that a transaction must enlist to commit the group's offsets, as {@link #locate} does. */
    public void locateOffsets(String group, Consumer<Answer<PartitionId>> done) {
        access.objectionTo(Operation.READ, Resource.GROUP, group)
                .ifPresentOrElse(
                        denial -> done.accept(Answer.refused(denial)), () -> locate(InternalTopic.GROUPS, group, done));
    }

    /** Finds the partition whose leader coordinates the id. The answer may come from inside this call. */
    public void locate(InternalTopic topic, String id, Consumer<Answer<PartitionId>> done) {
        Supplier<Optional<Answer<PartitionId>>> known =
                () -> router.topics().coordinatorOf(topic, id).map(Answer::of);
        known.get()
                .ifPresentOrElse(
                        done,
                        () -> control.<ChangeResponse>ask(
                                loop,
                                (plane, reply) -> plane.createTopic(creationOf(topic), reply),
                                created -> done.accept(known.get()
                                        .orElseGet(() -> Answer.refused(
                                                Replies.unavailable(topic.topicName() + " is yet to be created. "
                                                        + created.getFailure().getMessage()))))));
    }

    /** Asks every coordinator of a kind that is on this node, and merges their replies. It fails if any does. */
    public void askAllHere(InternalTopic topic, LeaderCall.Builder call, Consumer<LeaderReply> done) {
        Iterator<PartitionId> led =
                partitionsOf(topic).filter(this::isLedHere).toList().iterator();
        loop.execute(() -> askEach(led, call, LeaderReply.newBuilder(), guarded("", call, done)));
    }

    /** Asks every coordinator of a kind, and merges their replies. It fails if any does. */
    public void askAll(InternalTopic topic, LeaderCall.Builder call, Consumer<LeaderReply> done) {
        askAllUnscreened(topic, call, guarded("", call, done));
    }

    private void askAllUnscreened(InternalTopic topic, LeaderCall.Builder call, Consumer<LeaderReply> done) {
        cluster.lookUp(List.of(topic.topicName()), false, lookup -> {
            if (router.topics().named(topic.topicName()).isPresent()) {
                askEach(partitionsOf(topic).iterator(), call, LeaderReply.newBuilder(), done);
            } else {
                done.accept(lookup.staleness().map(Replies::refusing).orElse(Replies.DONE));
            }
        });
    }

    /** Aborts a transaction in one partition, once every coordinator has said that it will never end it. */
    public void abortHanging(HangingTransaction hanging, Consumer<LeaderReply> caller) {
        Consumer<LeaderReply> done = reply -> {
            access.reportChange(
                    "abort-hanging",
                    Resource.TOPIC,
                    router.topics().nameOf(TopicId.from(hanging.getPartition().getTopicId())),
                    Amendment.textOf(hanging),
                    Replies.refusalIn(reply));
            caller.accept(reply);
        };
        Runnable checks = () -> {
            require(access.objectionOnCluster(Operation.ALTER));
            CallRules.requireProducer(hanging.getProducerId(), hanging.getProducerEpoch());
        };
        if (!passes(checks, done)) {
            return;
        }
        LeaderCall verdict = LeaderCall.newBuilder()
                .setPartition(hanging.getPartition())
                .setVerdict(Verdict.newBuilder()
                        .setProducerId(hanging.getProducerId())
                        .setProducerEpoch(hanging.getProducerEpoch())
                        .setCoordinatorEpoch(-1))
                .build();
        askAllUnscreened(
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

    private void validate(InternalTopic topic, String id, LeaderCall.Builder call) {
        CallRules.requireId(topic == InternalTopic.GROUPS ? "group id" : "transactional id", id);
        require(rights().objectionTo(call.build()));
        rules.validate(rights().signed(call).build());
    }

    private static void require(Optional<Refusal> objection) {
        if (objection.isPresent()) {
            Refusal why = objection.get();
            throw new RefusedException(why.isDenial() ? why : Replies.unavailable(why.message()));
        }
    }

    private LeaderRights rights() {
        return new LeaderRights(access, cluster.view().image());
    }

    /** Screens the reply, and reports what an administrator would do. A commit by no member is how a group is moved. */
    private Consumer<LeaderReply> guarded(String id, LeaderCall.Builder call, Consumer<LeaderReply> done) {
        boolean movesGroup = (call.hasCommitOffsets()
                        && call.getCommitOffsets().getMemberId().isEmpty()
                        && !call.getCommitOffsets().getDryRun())
                || (call.getKafkaGroup().hasCommit()
                        && call.getKafkaGroup()
                                .getCommit()
                                .getClaim()
                                .getMemberId()
                                .isEmpty());
        String action = switch (call.getKindCase()) {
            case DELETE_GROUP -> "delete-group";
            case ABORT_TRANSACTION -> "abort-transaction";
            default -> call.getKafkaGroup().hasDeleteOffsets() ? "delete-offsets" : movesGroup ? "set-offsets" : "";
        };
        Consumer<LeaderReply> timed =
                call.hasCommitOffsets() || call.getKafkaGroup().hasCommit() ? commits.timing(loop, done) : done;
        Resource resource = call.hasAbortTransaction() ? Resource.TRANSACTIONAL_ID : Resource.GROUP;
        return reply -> {
            if (!action.isEmpty() && (!movesGroup || (!reply.hasFailure() && access.isNews(action, id)))) {
                access.reportChange(action, resource, id, "", Replies.refusalIn(reply));
            }
            timed.accept(rights().screened(reply));
        };
    }

    private Stream<PartitionId> partitionsOf(InternalTopic topic) {
        return router.topics().named(topic.topicName()).stream()
                .flatMap(shape ->
                        IntStream.range(0, shape.partitions()).mapToObj(index -> new PartitionId(shape.id(), index)));
    }

    private boolean isLedHere(PartitionId partition) {
        return cluster.view()
                .image()
                .partition(partition)
                .filter(state -> state.leader() == router.nodeId())
                .isPresent();
    }

    private void askEach(
            Iterator<PartitionId> partitions,
            LeaderCall.Builder call,
            LeaderReply.Builder merged,
            Consumer<LeaderReply> done) {
        if (merged.hasFailure() || !partitions.hasNext()) {
            done.accept(merged.build());
        } else {
            router.ask(
                    call.setPartition(partitions.next().toProto()).build(),
                    reply -> askEach(partitions, call, merged.mergeFrom(reply), done));
        }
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
