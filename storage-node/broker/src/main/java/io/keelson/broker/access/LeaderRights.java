package io.keelson.broker.access;

import io.keelson.model.InternalTopic;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.KafkaFetched;
import io.keelson.proto.peer.v1.KafkaGroupCall;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.AclEntry.Operation;
import io.keelson.proto.v1.AclEntry.Resource;
import io.keelson.proto.v1.CommittedOffset;
import io.keelson.proto.v1.DescribeGroupResponse;
import io.keelson.proto.v1.Enrolment;
import io.keelson.proto.v1.GroupMember;
import io.keelson.proto.v1.Id;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.TopicPartitions;
import io.keelson.proto.v1.TransactionInfo;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.Topic;
import io.keelson.security.Permissions;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The rights that each call to a leader or a coordinator takes, and what its caller may see of the reply. */
public record LeaderRights(Access access, MetadataImage image) {

    public Optional<Refusal> objectionTo(LeaderCall call) {
        TopicId topic = PartitionId.from(call.getPartition()).topic();
        return switch (call.getKindCase()) {
            case APPEND -> access.objectionTo(Operation.WRITE, topic);
            case READ -> access.objectionTo(Operation.READ, topic);
            case FIND_BOUND -> access.objectionTo(Operation.DESCRIBE, topic);
            case HEARTBEAT ->
                onGroup(Operation.READ, call.getHeartbeat().getGroup())
                        .or(() -> toDescribe(call.getHeartbeat().getEnrolment().getTopicsList()));
            case COMMIT_OFFSETS ->
                toCommit(
                        call.getCommitOffsets().getGroup(),
                        call.getCommitOffsets().getTransaction(),
                        call.getCommitOffsets().getOffsetsList());
            case FETCH_OFFSETS ->
                onGroup(Operation.DESCRIBE, call.getFetchOffsets().getGroup())
                        .or(() -> onEach(Operation.DESCRIBE, call.getFetchOffsets().getPartitionsList().stream()));
            case DESCRIBE_GROUP ->
                onGroup(Operation.DESCRIBE, call.getDescribeGroup().getGroup());
            case DELETE_GROUP -> onGroup(Operation.DELETE, call.getDeleteGroup().getGroup());
            case KAFKA_GROUP -> objectionTo(call.getKafkaGroup());
            case INIT_TRANSACTIONS -> toTransact(call.getInitTransactions().getTransactionalId());
            case END_TRANSACTION ->
                toTransact(call.getEndTransaction().getTransaction().getTransactionalId());
            case ABORT_TRANSACTION -> toTransact(call.getAbortTransaction().getTransactionalId());
            case ENLIST ->
                toTransact(call.getEnlist().getTransaction().getTransactionalId())
                        .or(() -> onEach(
                                Operation.WRITE,
                                call.getEnlist().getPartitionsList().stream().filter(this::isNotOfGroups)));
            case DESCRIBE_TRANSACTION ->
                access.objectionTo(
                        Operation.DESCRIBE,
                        Resource.TRANSACTIONAL_ID,
                        call.getDescribeTransaction().getTransactionalId());
            case LIST_GROUPS, LIST_TRANSACTIONS -> Optional.empty();
            case VERDICT, KIND_NOT_SET -> access.objectionOnCluster(Operation.ALTER);
        };
    }

    /** Says in the call whose it is. Whatever the client has put there itself is overwritten. */
    public LeaderCall.Builder signed(LeaderCall.Builder call) {
        String principal = access.isBound() ? access.principal() : "";
        if (call.getHeartbeat().hasEnrolment()) {
            Enrolment.Builder enrolment =
                    call.getHeartbeatBuilder().getEnrolmentBuilder().setPrincipal(principal);
            if (access.isBound()) {
                enrolment.setClientHost(access.host());
            }
        } else if (call.getKafkaGroup().hasConsumerHeartbeat()) {
            call.getKafkaGroupBuilder().getConsumerHeartbeatBuilder().setPrincipal(principal);
        }
        access.asOriginator().ifPresent(call::setOriginator);
        return call;
    }

    /** The reply without what the caller may not describe. */
    public LeaderReply screened(LeaderReply whole) {
        if (!access.isBound()) {
            return whole;
        }
        LeaderReply.Builder reply = whole.toBuilder();
        if (whole.hasListGroups() && !access.may(Operation.DESCRIBE, Resource.CLUSTER, Permissions.ANY)) {
            reply.getListGroupsBuilder()
                    .clearGroups()
                    .addAllGroups(only(
                            whole.getListGroups().getGroupsList(),
                            group -> access.may(Operation.DESCRIBE, Resource.GROUP, group.getGroup())));
        } else if (whole.hasListTransactions()) {
            reply.getListTransactionsBuilder()
                    .clearTransactions()
                    .addAllTransactions(only(
                            whole.getListTransactions().getTransactionsList(),
                            info -> access.may(
                                    Operation.DESCRIBE,
                                    Resource.TRANSACTIONAL_ID,
                                    info.getTransaction().getTransactionalId())));
            reply.getListTransactionsBuilder()
                    .setPartial(reply.getListTransactions().getTransactionsCount()
                            < whole.getListTransactions().getTransactionsCount());
        } else if (whole.hasDescribeTransaction()) {
            TransactionInfo.Builder info = reply.getDescribeTransactionBuilder().getInfoBuilder();
            List<PartitionRef> partitions = only(info.getPartitionsList(), this::sees);
            info.clearPartitions().addAllPartitions(partitions);
        } else if (whole.hasDescribeGroup()) {
            reply.setDescribeGroup(screened(whole.getDescribeGroup()));
        } else if (whole.getKafkaGroup().hasFetched()) {
            KafkaFetched fetched = whole.getKafkaGroup().getFetched();
            reply.getKafkaGroupBuilder()
                    .setFetched(KafkaFetched.newBuilder()
                            .addAllOffsets(only(fetched.getOffsetsList(), offset -> sees(offset.getPartition())))
                            .addAllPending(only(fetched.getPendingList(), this::sees)));
        }
        return reply.build();
    }

    private DescribeGroupResponse screened(DescribeGroupResponse whole) {
        DescribeGroupResponse.Builder group = whole.toBuilder()
                .clearOffsets()
                .addAllOffsets(only(whole.getOffsetsList(), offset -> sees(offset.getPartition())))
                .clearPending()
                .addAllPending(only(whole.getPendingList(), offset -> sees(offset.getPartition())))
                .clearMembers();
        for (GroupMember member : whole.getMembersList()) {
            GroupMember.Builder shown = member.toBuilder()
                    .clearOwned()
                    .addAllOwned(only(member.getOwnedList(), this::sees))
                    .clearPlanned()
                    .addAllPlanned(only(member.getPlannedList(), this::sees));
            shown.getEnrolmentBuilder()
                    .clearTopics()
                    .addAllTopics(only(member.getEnrolment().getTopicsList(), this::sees));
            group.addMembers(shown);
        }
        return group.build();
    }

    private Optional<Refusal> objectionTo(KafkaGroupCall call) {
        String group = call.getGroup();
        return switch (call.getKindCase()) {
            case JOIN, SYNC, CLASSIC_HEARTBEAT, LEAVE, CONSUMER_HEARTBEAT, KIND_NOT_SET ->
                onGroup(Operation.READ, group)
                        .or(() -> toDescribe(
                                call.getConsumerHeartbeat().getTopics().getNamesList()));
            case COMMIT ->
                toCommit(
                        group,
                        call.getCommit().getTransaction(),
                        call.getCommit().getOffsetsList());
            case FETCH -> onGroup(Operation.DESCRIBE, group);
            case DELETE_OFFSETS ->
                onGroup(Operation.DELETE, group)
                        .or(() -> onEach(Operation.READ, call.getDeleteOffsets().getPartitionsList().stream()));
        };
    }

    private Optional<Refusal> toCommit(String group, TransactionRef transaction, List<CommittedOffset> offsets) {
        return (transaction.equals(TransactionRef.getDefaultInstance())
                        ? Optional.<Refusal>empty()
                        : toTransact(transaction.getTransactionalId()))
                .or(() -> onGroup(Operation.READ, group))
                .or(() -> onEach(Operation.READ, offsets.stream().map(CommittedOffset::getPartition)));
    }

    private Optional<Refusal> toTransact(String id) {
        return access.objectionTo(Operation.WRITE, Resource.TRANSACTIONAL_ID, id);
    }

    private Optional<Refusal> onGroup(Operation operation, String group) {
        return access.objectionTo(operation, Resource.GROUP, group);
    }

    private Optional<Refusal> toDescribe(List<String> topics) {
        return topics.stream()
                .flatMap(name -> access.objectionTo(Operation.DESCRIBE, Resource.TOPIC, name).stream())
                .findFirst();
    }

    /** The coordinator knows what to do with a topic that has been deleted, and keeps nothing of it to guard. */
    private Optional<Refusal> onEach(Operation operation, Stream<PartitionRef> partitions) {
        return partitions
                .map(partition -> TopicId.from(partition.getTopicId()))
                .filter(id -> !image.deletedTopics().contains(id))
                .flatMap(id -> access.objectionTo(operation, id).stream())
                .findFirst();
    }

    /** To enlist one of those gives nothing without the right to commit to the group. */
    private boolean isNotOfGroups(PartitionRef partition) {
        return !nameOf(partition.getTopicId()).equals(Optional.of(InternalTopic.GROUPS.topicName()));
    }

    private boolean sees(PartitionRef partition) {
        return nameOf(partition.getTopicId()).filter(this::sees).isPresent();
    }

    private boolean sees(TopicPartitions topic) {
        return sees(topic.getTopic());
    }

    private boolean sees(String topic) {
        return access.may(Operation.DESCRIBE, Resource.TOPIC, topic);
    }

    private Optional<String> nameOf(Id topic) {
        return image.topic(TopicId.from(topic)).map(Topic::name);
    }

    private static <T> List<T> only(List<T> all, Predicate<T> wanted) {
        return all.stream().filter(wanted).toList();
    }
}
