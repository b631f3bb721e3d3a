package io.keelson.coordinator.transaction;

import com.codahale.metrics.Meter;
import com.codahale.metrics.MetricRegistry;
import io.keelson.coordinator.journal.Journal;
import io.keelson.coordinator.journal.Replies;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.EndedTransaction;
import io.keelson.proto.peer.v1.TransactionRecord;
import io.keelson.proto.v1.AbortTransactionResponse;
import io.keelson.proto.v1.EndTransactionRequest;
import io.keelson.proto.v1.EndTransactionResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.InitTransactionsRequest;
import io.keelson.proto.v1.InitTransactionsResponse;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.proto.v1.TransactionState;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides how transactions end, and who holds each transactional id. Every decision moves the id to a new epoch, so
 * nothing that was sent for one transaction can touch the next. The exception is a producer of Kafka's first protocol
 * that ends its own: it keeps the epoch, and the verdict gets a serial. Its methods are parts of a decision.
 */
final class Outcomes {
    private static final Logger LOG = LoggerFactory.getLogger(Outcomes.class);

    private final TransactorTable table;
    private final Journal journal;
    private final SpareIds spareIds;
    private final int maxEpoch;
    private final Meter commits;
    private final Meter aborts;

    /** @param maxEpoch only a marker may have it */
    Outcomes(TransactorTable table, Journal journal, SpareIds spareIds, int maxEpoch, MetricRegistry metrics) {
        this.table = table;
        this.journal = journal;
        this.spareIds = spareIds;
        this.maxEpoch = maxEpoch;
        this.commits = metrics.meter("coordinator.transaction.commits");
        this.aborts = metrics.meter("coordinator.transaction.aborts");
    }

    /** Whether the next decision for the id may take a producer id. */
    boolean needsProducerId(String id) {
        return table.find(id)
                .map(known -> known.record.getProducerEpoch() + 1 >= maxEpoch)
                .orElse(true);
    }

    /** @param holder what the producer has now, if it only wants a new epoch */
    InitTransactionsResponse init(InitTransactionsRequest request, Optional<TransactionRef> holder) {
        String id = request.getTransactionalId();
        Transactor transactor = table.find(id).orElse(null);
        TransactionRecord.Builder record;
        if (transactor == null) {
            table.allowance().require(new Transactor(id).weight(), true);
            record = TransactionRecord.newBuilder().setProducerId(spareIds.take());
        } else if (transactor.record.getInstance().equals(request.getInstance())) {
            record = transactor.record.toBuilder();
        } else if (holder.isPresent() && !transactor.isHeldBy(holder.get())) {
            throw transactor.fenced();
        } else {
            record = transactor.isOpen()
                    ? ending(transactor, false, "a later producer took its transactional id over", false)
                    : advanced(transactor);
            if (record.hasEnded()) {
                record.getEndedBuilder().setSuperseded(true);
            }
        }
        boolean isAborting = transactor != null && transactor.isOpen() && record.getState() != TransactionState.OPEN;
        table.put(id, record.setInstance(request.getInstance()).setTimeoutMillis(request.getTimeoutMillis()));
        aborts.mark(isAborting ? 1 : 0);
        return InitTransactionsResponse.newBuilder()
                .setNext(table.named(id).current())
                .build();
    }

    EndTransactionResponse end(EndTransactionRequest request, boolean keepsEpoch) {
        Transactor transactor = table.named(request.getTransaction().getTransactionalId());
        boolean isCurrent = request.getTransaction().equals(transactor.current());
        if (isCurrent && (transactor.isOpen() || !keepsEpoch)) {
            TransactionRecord.Builder record = ending(transactor, request.getCommit(), "", keepsEpoch);
            table.put(transactor.id, record);
            (request.getCommit() ? commits : aborts).mark();
        } else if (!transactor.hasJustEnded(request.getTransaction())) {
            throw isCurrent
                    ? Replies.refuse(
                            ErrorCode.NOT_IN_TRANSACTION,
                            "No transaction of %s is open. Add a partition to begin one.",
                            transactor)
                    : transactor.fenced();
        }
        EndedTransaction ended = transactor.record.getEnded();
        EndTransactionResponse.Builder response = EndTransactionResponse.newBuilder()
                .setCommitted(ended.getCommitted())
                .setAbortCause(ended.getAbortCause());
        if (!ended.getSuperseded()) {
            response.setNext(transactor.current());
        }
        return response.build();
    }

    AbortTransactionResponse abortForOperator(TransactionRef transaction) {
        Transactor transactor = table.named(transaction.getTransactionalId());
        if (transactor.isOpen() && transaction.equals(transactor.current())) {
            abort(transactor, "an operator aborted it");
        }
        journal.proveLeadership();
        return AbortTransactionResponse.newBuilder()
                .setAborted(transactor.hasJustEnded(transaction)
                        && !transactor.record.getEnded().getCommitted())
                .build();
    }

    void abort(Transactor transactor, String cause) {
        table.put(transactor.id, ending(transactor, false, cause, false));
        aborts.mark();
        LOG.info("Aborting the transaction of {}: {}.", transactor, cause);
    }

    private TransactionRecord.Builder ending(Transactor transactor, boolean commits, String cause, boolean keepsEpoch) {
        if (transactor.isEnding()) {
            // There is one place for a verdict, and some partitions have yet to hear the last.
            throw new RefusedException(Replies.unavailable("The transaction before is still ending."));
        }
        long serial = keepsEpoch ? transactor.nextSerial() : 0;
        TransactionRecord.Builder record =
                keepsEpoch ? transactor.record.toBuilder().setLastSerial(serial) : advanced(transactor);
        record.setEnded(EndedTransaction.newBuilder()
                .setProducerId(transactor.record.getProducerId())
                .setProducerEpoch(transactor.record.getProducerEpoch())
                .setCommitted(commits)
                .setAbortCause(cause)
                .setSerial(serial));
        return transactor.isOpen()
                ? record.setState(commits ? TransactionState.COMMITTING : TransactionState.ABORTING)
                : record;
    }

    private TransactionRecord.Builder advanced(Transactor transactor) {
        TransactionRecord.Builder record = transactor.record.toBuilder();
        return needsProducerId(transactor.id)
                ? record.setProducerId(spareIds.take()).setProducerEpoch(0)
                : record.setProducerEpoch(record.getProducerEpoch() + 1);
    }
}
