package io.keelson.coordinator.transaction;

import io.keelson.coordinator.journal.Journal;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Surroundings;
import io.keelson.model.InternalTopic;
import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.EndedTransaction;
import io.keelson.proto.peer.v1.Enlist;
import io.keelson.proto.peer.v1.Enlisted;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.peer.v1.TransactionRecord;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.proto.v1.TransactionState;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Takes partitions into transactions. Those that apply while a record is on its way to the disk share the next one.
 *
 * <p>Every answer follows a record of its own, even for a partition that is already in. A deposed coordinator cannot
 * commit one, and so cannot vouch for a transaction that its successor has ended.
 */
final class Enlistment {
    private final TransactorTable table;
    private final Journal journal;
    private final Surroundings around;

    Enlistment(TransactorTable table, Journal journal, Surroundings around) {
        this.table = table;
        this.journal = journal;
        this.around = around;
    }

    void apply(Enlist request, Consumer<LeaderReply> reply) {
        String id = request.getTransaction().getTransactionalId();
        Optional<PartitionId> unknown = request.getPartitionsList().stream()
                .map(PartitionId::from)
                .filter(partition -> !around.host().topics().has(partition))
                .findFirst();
        if (unknown.isPresent()) {
            journal.refuse(Replies.unavailable("It knows of no partition " + unknown.get() + "."), reply);
        } else if (request.getPartitionsList().stream().anyMatch(this::isOwnTopic)) {
            journal.refuse(InternalTopic.TRANSACTIONS.refusalTo("part of a transaction"), reply);
        } else if (journal.decide(() -> table.named(id), reply)) {
            Transactor transactor = table.named(id);
            transactor.applicants.add(new Transactor.Applicant(request, reply));
            proceed(transactor);
        }
    }

    /** The next transaction waits until every partition has the last one's marker. */
    void proceed(Transactor transactor) {
        Optional<Refusal> trouble = Optional.ofNullable(transactor.announcement).flatMap(Announcement::trouble);
        if (transactor.isEnlisting || (transactor.isEnding() && trouble.isEmpty())) {
            return;
        }
        List<Transactor.Applicant> applicants = new ArrayList<>(transactor.applicants);
        transactor.applicants.clear();
        applicants.removeIf(
                applicant -> !journal.decide(() -> requireFit(transactor, applicant.request()), applicant.reply()));
        if (applicants.isEmpty()) {
            return;
        }
        Consumer<LeaderReply> replyToAll =
                reply -> applicants.forEach(applicant -> applicant.reply().accept(reply));
        if (trouble.isPresent()) {
            journal.refuse(
                    Replies.unavailable("The transaction before is still ending. "
                            + trouble.get().message()),
                    replyToAll);
            return;
        }
        transactor.isEnlisting = true;
        journal.answer(() -> takeIn(transactor, applicants), reply -> {
            transactor.isEnlisting = false;
            replyToAll.accept(reply);
            proceed(transactor);
        });
    }

    void turnAway(Transactor transactor, Refusal why) {
        List<Transactor.Applicant> applicants = List.copyOf(transactor.applicants);
        transactor.applicants.clear();
        applicants.forEach(applicant -> journal.refuse(why, applicant.reply()));
    }

    /** Such a partition would never take the verdict. */
    private boolean isOwnTopic(PartitionRef partition) {
        return PartitionId.from(partition)
                .topic()
                .equals(journal.ledger().partition().topic());
    }

    private LeaderReply takeIn(Transactor transactor, List<Transactor.Applicant> applicants) {
        Set<PartitionRef> partitions = new LinkedHashSet<>(transactor.record.getPartitionsList());
        applicants.forEach(applicant -> partitions.addAll(applicant.request().getPartitionsList()));
        if (partitions.size() > Limits.MAX_COORDINATED_PARTITIONS) {
            throw Replies.refuse(
                    ErrorCode.INVALID_REQUEST,
                    "A transaction may write to %d partitions. Split it up.",
                    Limits.MAX_COORDINATED_PARTITIONS);
        }
        long added = (long) partitions.size() - transactor.record.getPartitionsCount();
        table.allowance().require(added * Transactor.PARTITION_BYTES, false);
        TransactionRecord.Builder record =
                transactor.record.toBuilder().clearPartitions().addAllPartitions(partitions);
        if (!transactor.isOpen()) {
            record.setState(TransactionState.OPEN)
                    .setStartMillis(around.clocks().stampMillis());
        }
        table.put(transactor.id, record);
        return LeaderReply.newBuilder()
                .setEnlisted(Enlisted.newBuilder().setSerial(transactor.nextSerial()))
                .build();
    }

    private static void requireFit(Transactor transactor, Enlist request) {
        if (!request.getTransaction().equals(transactor.current())) {
            throw whyNotCurrent(transactor, request.getTransaction());
        }
        if (request.getOnlyVerifies()
                && !(transactor.isOpen()
                        && transactor.record.getPartitionsList().containsAll(request.getPartitionsList()))) {
            throw Replies.refuse(
                    ErrorCode.NOT_IN_TRANSACTION,
                    "The partition is not part of an open transaction of %s. Add it before writing to it.",
                    transactor);
        }
    }

    private static RefusedException whyNotCurrent(Transactor transactor, TransactionRef transaction) {

        EndedTransaction ended = transactor.record.getEnded();
        if (transactor.hasJustEnded(transaction) && !ended.getSuperseded()) {
            return Replies.refuse(
                    ErrorCode.TRANSACTION_ENDED,
                    "The transaction of %s has already ended%s. Abort it, and begin another.",
                    transactor,
                    ended.getAbortCause().isEmpty() ? "" : ": " + ended.getAbortCause());
        }
        return transactor.fenced();
    }
}
