package io.keelson.coordinator;

import com.google.errorprone.annotations.FormatMethod;
import io.keelson.batch.RecordBatch;
import io.keelson.coordinator.journal.Replies;
import io.keelson.model.Limits;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.KafkaGroupCall;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.CommittedOffset;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.HeartbeatRequest;
import io.keelson.proto.v1.InitTransactionsRequest;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;

/** The checks of a client's call that need no coordinator, so that any node can refuse bad input at once. */
public final class CallRules {
    private static final int MAX_LEAVING = 10_000;

    private final int maxNoteBytes;
    private final int maxTransactionMillis;

    public CallRules(Settings node) {
        maxNoteBytes = node.get(NodeSettings.OFFSET_METADATA_MAX_BYTES);
        maxTransactionMillis = node.get(NodeSettings.TRANSACTION_MAX_TIMEOUT_MS);
    }

    /** Throws {@link RefusedException} unless the text can be an id of this kind. */
    public static void requireId(String kind, String id) {
        if (id.isEmpty() || id.length() > Limits.MAX_ID_CHARS) {
            throw invalid("The %s has %d characters. Give one of 1 to %d.", kind, id.length(), Limits.MAX_ID_CHARS);
        }
    }

    /** Throws {@link RefusedException} unless a transaction can have this producer id and epoch. */
    public static void requireProducer(long producerId, int epoch) {
        if (producerId < 0 || epoch < 0 || epoch >= Short.MAX_VALUE) {
            throw invalid(
                    "No transaction has producer id %d and epoch %d. Use those that the coordinator gave.",
                    producerId, epoch);
        }
    }

    /** @throws RefusedException unless the batch can be written as part of a transaction */
    static void requireTransactional(String transactionalId, RecordBatch batch, Acks acks) {
        requireId("transactional id", transactionalId);
        requireProducer(batch.producerId(), batch.producerEpoch());
        if (acks != Acks.ACKS_ALL) {
            throw invalid("A transaction's writes must wait for every in-sync replica. Set acks to all.");
        }
    }

    /** Throws {@link RefusedException} if no coordinator would take the call. */
    public void validate(LeaderCall call) {
        if (call.getSerializedSize() > Limits.MAX_COORDINATOR_REQUEST_BYTES) {
            throw invalid(
                    "The request takes %d bytes, and the limit is %d. Name fewer partitions, or shorten the notes.",
                    call.getSerializedSize(), Limits.MAX_COORDINATOR_REQUEST_BYTES);
        }
        switch (call.getKindCase()) {
            case HEARTBEAT -> validate(call.getHeartbeat());
            case COMMIT_OFFSETS -> validate(call.getCommitOffsets());
            case FETCH_OFFSETS -> requireFew(call.getFetchOffsets().getPartitionsCount());
            case KAFKA_GROUP -> validate(call.getKafkaGroup());
            case INIT_TRANSACTIONS -> validate(call.getInitTransactions());
            case END_TRANSACTION -> validate(call.getEndTransaction().getTransaction());
            case ENLIST -> requireFew(call.getEnlist().getPartitionsCount());
            case ABORT_TRANSACTION -> validate(call.getAbortTransaction());
            default -> {}
        }
    }

    private static void validate(HeartbeatRequest request) {
        requireId("member id", request.getMemberId());
        if (request.getDeparture() == Departure.UNRECOGNIZED) {
            throw invalid("The departure is unknown. Give STAYING, LEAVING or RESTARTING.");
        }
    }

    private static void validate(KafkaGroupCall call) {
        requireFew(call.getCommit().getOffsetsCount() + call.getDeleteOffsets().getPartitionsCount());
        if (call.getCommit().hasTransaction()) {
            validate(call.getCommit().getTransaction());
        }
        String memberId = call.getConsumerHeartbeat().getClaim().getMemberId();
        if (!memberId.isEmpty()) {
            requireId("member id", memberId);
        }
        if (call.getLeave().getMembersCount() > MAX_LEAVING) {
            throw invalid("At most %d members can leave at once. Split the request up.", MAX_LEAVING);
        }
    }

    private void validate(CommitOffsetsRequest request) {
        requireFew(request.getOffsetsCount());
        if (request.hasTransaction()) {
            validate(request.getTransaction());
        }
        for (CommittedOffset offset : request.getOffsetsList()) {
            if (offset.getOffset() < 0) {
                throw invalid("An offset cannot be %d. Commit that of the next record to read.", offset.getOffset());
            }
            if (offset.getMetadataBytes().size() > maxNoteBytes) {
                throw invalid(
                        "An offset's metadata has %d bytes, and offset.metadata.max.bytes is %d. Shorten it, or raise"
                                + " that setting.",
                        offset.getMetadataBytes().size(), maxNoteBytes);
            }
        }
    }

    private void validate(InitTransactionsRequest request) {
        if (request.getTimeoutMillis() < 1 || request.getTimeoutMillis() > maxTransactionMillis) {
            throw Replies.refuse(
                    ErrorCode.INVALID_SETTING,
                    "transaction.timeout.ms cannot be %d. Give a number from 1 to %d, or raise the nodes'"
                            + " transaction.max.timeout.ms.",
                    request.getTimeoutMillis(),
                    maxTransactionMillis);
        }
        if (!request.hasInstance()) {
            throw invalid("The request has no instance. Choose one at random for each producer.");
        }
    }

    private static void validate(TransactionRef transaction) {
        requireId("transactional id", transaction.getTransactionalId());
        requireProducer(transaction.getProducerId(), transaction.getProducerEpoch());
    }

    private static void requireFew(int partitions) {
        if (partitions > Limits.MAX_COORDINATED_PARTITIONS) {
            throw invalid(
                    "The request names %d partitions, and the limit is %d. Split it up.",
                    partitions, Limits.MAX_COORDINATED_PARTITIONS);
        }
    }

    @FormatMethod
    private static RefusedException invalid(String format, Object... arguments) {
        return Replies.refuse(ErrorCode.INVALID_REQUEST, format, arguments);
    }
}
