package io.keelson.kafka.groups;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.proto.peer.v1.Claim;
import io.keelson.proto.peer.v1.KafkaCommit;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.v1.CommittedOffset;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.TransactionRef;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponsePartition;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponseTopic;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData.TxnOffsetCommitResponsePartition;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData.TxnOffsetCommitResponseTopic;
import org.jspecify.annotations.Nullable;

/** One OffsetCommit or TxnOffsetCommit. The partitions that exist are committed together. */
final class Commits {
    private static final int FIRST_WITH_MEMBER_EPOCHS = 9;
    private static final int FIRST_WITH_ABORTABLE = 4;
    private static final int FIRST_THAT_ENLISTS = 5;

    private static final Map<ErrorCode, KafkaError> ERRORS = Map.of(
            ErrorCode.INVALID_REQUEST, KafkaError.INVALID_COMMIT_OFFSET_SIZE,
            ErrorCode.COORDINATOR_FULL, KafkaError.INVALID_COMMIT_OFFSET_SIZE);

    /** For producers, and consumers from before member epochs. They have one word for being out of date. */
    private static final Map<ErrorCode, KafkaError> OLDER_ERRORS = Map.of(
            ErrorCode.UNKNOWN_GROUP, KafkaError.ILLEGAL_GENERATION,
            ErrorCode.WRONG_MEMBER_EPOCH, KafkaError.ILLEGAL_GENERATION,
            ErrorCode.PARTITION_NOT_OWNED, KafkaError.ILLEGAL_GENERATION,
            ErrorCode.INVALID_REQUEST, KafkaError.INVALID_COMMIT_OFFSET_SIZE,
            ErrorCode.COORDINATOR_FULL, KafkaError.INVALID_COMMIT_OFFSET_SIZE);

    private final Caller caller;
    private final Directory directory;
    private final KafkaCommit.Builder commit;
    private KafkaError error = KafkaError.NONE;
    private Set<PartitionRef> oversized = Set.of();

    private Commits(Caller caller, Claim claim) {
        this.caller = caller;
        this.directory = caller.directory();
        this.commit = KafkaCommit.newBuilder().setClaim(claim);
    }

    static void commit(Caller caller, OffsetCommitRequestData request, Consumer<OffsetCommitResponseData> reply) {
        Commits offsets = new Commits(
                caller,
                Coordination.claimOf(
                        request.memberId(), request.groupInstanceId(), request.generationIdOrMemberEpoch()));
        request.topics()
                .forEach(topic -> topic.partitions()
                        .forEach(partition -> offsets.add(
                                topic.name(),
                                partition.partitionIndex(),
                                offsetOf(
                                        partition.committedOffset(),
                                        partition.committedLeaderEpoch(),
                                        partition.committedMetadata()))));
        offsets.send(request.groupId(), caller.version() >= FIRST_WITH_MEMBER_EPOCHS ? ERRORS : OLDER_ERRORS, () -> {
            OffsetCommitResponseData response = new OffsetCommitResponseData();
            request.topics()
                    .forEach(topic -> response.topics()
                            .add(new OffsetCommitResponseTopic()
                                    .setName(topic.name())
                                    .setPartitions(topic.partitions().stream()
                                            .map(partition -> new OffsetCommitResponsePartition()
                                                    .setPartitionIndex(partition.partitionIndex())
                                                    .setErrorCode(
                                                            offsets.errorOf(topic.name(), partition.partitionIndex())))
                                            .toList())));
            reply.accept(response);
        });
    }

    static void commitInTransaction(
            Caller caller, TxnOffsetCommitRequestData request, Consumer<TxnOffsetCommitResponseData> reply) {
        Commits offsets = new Commits(
                caller,
                Coordination.claimOf(
                        request.memberId(), request.groupInstanceId(), request.generationIdOrMemberEpoch()));
        offsets.commit.setTransaction(TransactionRef.newBuilder()
                .setTransactionalId(request.transactionalId())
                .setProducerId(request.producerId())
                .setProducerEpoch(request.producerEpoch()));
        request.topics()
                .forEach(topic -> topic.partitions()
                        .forEach(partition -> offsets.add(
                                topic.name(),
                                partition.partitionIndex(),
                                offsetOf(
                                        partition.committedOffset(),
                                        partition.committedLeaderEpoch(),
                                        partition.committedMetadata()))));
        offsets.send(request.groupId(), OLDER_ERRORS, () -> {
            TxnOffsetCommitResponseData response = new TxnOffsetCommitResponseData();
            request.topics()
                    .forEach(topic -> response.topics()
                            .add(new TxnOffsetCommitResponseTopic()
                                    .setName(topic.name())
                                    .setPartitions(topic.partitions().stream()
                                            .map(partition -> new TxnOffsetCommitResponsePartition()
                                                    .setPartitionIndex(partition.partitionIndex())
                                                    .setErrorCode(
                                                            offsets.errorOf(topic.name(), partition.partitionIndex())))
                                            .toList())));
            reply.accept(response);
        });
    }

    private static CommittedOffset.Builder offsetOf(long offset, int leaderEpoch, @Nullable String metadata) {
        CommittedOffset.Builder committed =
                CommittedOffset.newBuilder().setOffset(offset).setMetadata(Coordination.orEmpty(metadata));
        return leaderEpoch < 0 ? committed : committed.setLeaderEpoch(leaderEpoch);
    }

    private void add(String topic, int index, CommittedOffset.Builder offset) {
        directory.partition(topic, index).ifPresent(known -> commit.addOffsets(offset.setPartition(known.toProto())));
    }

    private void send(String group, Map<ErrorCode, KafkaError> words, Runnable then) {
        if (commit.getOffsetsCount() == 0) {
            then.run();
            return;
        }
        LeaderCall.Builder call = LeaderCall.newBuilder()
                .setKafkaGroup(Coordination.about(group).setCommit(commit))
                .setWasEnlisted(commit.hasTransaction() && caller.version() < FIRST_THAT_ENLISTS);
        Coordination.ask(caller, group, call, words, outcome -> {
            boolean isAbortable =
                    outcome.error() == KafkaError.INVALID_TXN_STATE && caller.version() >= FIRST_WITH_ABORTABLE;
            error = isAbortable ? KafkaError.TRANSACTION_ABORTABLE : outcome.error();
            oversized = new HashSet<>(outcome.content().getCommitted().getOversizedList());
            then.run();
        });
    }

    private short errorOf(String topic, int index) {
        return directory
                .partition(topic, index)
                .map(known -> oversized.contains(known.toProto()) ? KafkaError.OFFSET_METADATA_TOO_LARGE : error)
                .orElseGet(() -> directory.isCurrent() ? directory.whyUnknown(topic) : KafkaError.NOT_COORDINATOR)
                .code();
    }
}
