package io.keelson.coordinator.transaction;

import io.keelson.coordinator.journal.Replies;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.Enlist;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.peer.v1.TransactionRecord;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.proto.v1.TransactionState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One transactional id: its record, and what this coordinator has under way for it. */
final class Transactor {
    /** A partition that waits to be taken in. */
    record Applicant(Enlist request, Consumer<LeaderReply> reply) {}

    private static final int OVERHEAD_BYTES = 600;

    /** What each partition of a transaction takes. */
    static final int PARTITION_BYTES = 120;

    final String id;
    final List<Applicant> applicants = new ArrayList<>();
    TransactionRecord record = TransactionRecord.getDefaultInstance();

    /** When the open transaction is aborted, on the clock for timeouts. */
    long deadlineMillis;

    /** Whether the record that took in the last applicants has yet to be committed. */
    boolean isEnlisting;

    /** Present while the partitions are being told of a verdict. */
    @Nullable
    Announcement announcement;

    Transactor(String id) {
        this.id = id;
    }

    long weight() {
        return OVERHEAD_BYTES + 2L * id.length() + (long) PARTITION_BYTES * record.getPartitionsCount();
    }

    boolean isOpen() {
        return record.getState() == TransactionState.OPEN;
    }

    boolean isEnding() {
        return record.getState() == TransactionState.COMMITTING || record.getState() == TransactionState.ABORTING;
    }

    /** The transaction that is open, or comes next. */
    TransactionRef current() {
        return refOf(record.getProducerId(), record.getProducerEpoch());
    }

    /** What the verdict of the current transaction bears, if it keeps the epoch. */
    long nextSerial() {
        return record.getLastSerial() + 1;
    }

    /** Whether the producer of that transaction still holds the id, though the transaction may have been aborted. */
    boolean isHeldBy(TransactionRef transaction) {
        return transaction.equals(current())
                || (hasJustEnded(transaction) && !record.getEnded().getSuperseded());
    }

    /** Whether that is the latest transaction to have been decided. */
    boolean hasJustEnded(TransactionRef transaction) {
        return record.hasEnded() && transaction.equals(ended());
    }

    TransactionRef ended() {
        return refOf(record.getEnded().getProducerId(), record.getEnded().getProducerEpoch());
    }

    RefusedException fenced() {
        return Replies.refuse(
                ErrorCode.PRODUCER_FENCED,
                "Another producer has taken over %s. Close this one, and give each running producer its own id.",
                this);
    }

    @Override
    public String toString() {
        return "transactional id " + UserText.quote(id);
    }

    private TransactionRef refOf(long producerId, int epoch) {
        return TransactionRef.newBuilder()
                .setTransactionalId(id)
                .setProducerId(producerId)
                .setProducerEpoch(epoch)
                .build();
    }
}
