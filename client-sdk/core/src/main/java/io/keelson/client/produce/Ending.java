package io.keelson.client.produce;

import static java.util.Objects.requireNonNull;

import io.keelson.client.KeelsonException;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.Reason;
import io.keelson.client.TransactionOutcome;
import io.keelson.client.Trouble;
import io.keelson.client.session.AnyNodeCall;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.model.UserText;
import io.keelson.proto.v1.EndTransactionRequest;
import io.keelson.proto.v1.EndTransactionResponse;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.wire.Route;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Asks the coordinator to end one transaction, and keeps what it learns. The coordinator decides once and repeats its
 * answer, so an abort may follow a commit that went unanswered. Runs on the loop.
 */
final class Ending {
    private final ClusterSession session;
    private final TransactionRef transaction;
    private final ProducerMetrics metrics;
    private final Runnable onCallEnded;

    private @Nullable AnyNodeCall<?, ?> call;
    private TransactionOutcome wish = TransactionOutcome.ABORTED;
    private boolean mayHaveCommitted;
    private @Nullable Trouble trouble;
    private @Nullable EndTransactionResponse verdict;

    /** Why the producer no longer holds its transactional id. */
    private @Nullable Trouble ousted;

    Ending(ClusterSession session, TransactionRef transaction, ProducerMetrics metrics, Runnable onCallEnded) {
        this.session = session;
        this.transaction = transaction;
        this.metrics = metrics;
        this.onCallEnded = onCallEnded;
    }

    /** Keeps asking for this outcome, in place of any other. */
    void ask(TransactionOutcome wanted) {
        if (call != null && wish == wanted) {
            return;
        }
        stop();
        wish = wanted;
        AnyNodeCall<EndTransactionRequest, EndTransactionResponse> started = new AnyNodeCall<>(
                session,
                Route.END_TRANSACTION,
                EndTransactionRequest.newBuilder()
                        .setTransaction(transaction)
                        .setCommit(wanted == TransactionOutcome.COMMITTED)
                        .build(),
                response -> response.hasFailure() ? Optional.of(response.getFailure()) : Optional.empty(),
                Reply.of(this::onVerdict, this::onFailure));
        call = started;
        started.start(ClusterSession.FOREVER_MILLIS);
    }

    void stop() {
        if (call != null) {
            mayHaveCommitted |= wish == TransactionOutcome.COMMITTED;
            trouble = session.diagnosis().ofCluster(call.lastRefusal());
            call.end();
            call = null;
        }
    }

    /** Whether to ask again could teach nothing more. */
    boolean isOver() {
        return verdict != null || ousted != null;
    }

    boolean mayHaveCommitted() {
        return mayHaveCommitted;
    }

    /** Empty until it is over, and for good if the producer was ousted after a commit went unanswered. */
    Optional<TransactionOutcome> outcome() {
        if (verdict != null) {
            return Optional.of(verdict.getCommitted() ? TransactionOutcome.COMMITTED : TransactionOutcome.ABORTED);
        }
        return ousted != null && !mayHaveCommitted ? Optional.of(TransactionOutcome.ABORTED) : Optional.empty();
    }

    /** Why the last call brought no verdict. */
    Optional<Trouble> trouble() {
        return Optional.ofNullable(trouble);
    }

    /** Empty unless the transaction was aborted by someone other than this producer. */
    Optional<Trouble> causeOfAbort() {
        if (ousted != null || verdict == null || verdict.getAbortCause().isEmpty()) {
            return Optional.ofNullable(ousted);
        }
        return Optional.of(new Trouble(
                Reason.TRANSACTION_ENDED,
                "It was aborted because %s. Begin another.".formatted(UserText.escape(verdict.getAbortCause()))));
    }

    /** The next transaction, once this one is over. Throws {@link KeelsonException} if there is none. */
    TransactionRef successor() {
        if (ousted != null) {
            throw new KeelsonException(ousted.reason(), ousted.message());
        }
        return requireNonNull(verdict).getNext();
    }

    private void onVerdict(EndTransactionResponse response) {
        verdict = response;
        if (!response.hasNext()) {
            ousted = new Trouble(
                    Reason.PRODUCER_FENCED,
                    ("Another producer has taken over transactional id %s. Close this one, and give "
                                    + "each running producer its own id.")
                            .formatted(UserText.quote(transaction.getTransactionalId())));
        }
        onAnswered();
    }

    private void onFailure(KeelsonException failure) {
        mayHaveCommitted |= wish == TransactionOutcome.COMMITTED && failure instanceof OutcomeUnknownException;
        trouble = Trouble.of(failure);
        if (failure.reason() == Reason.PRODUCER_FENCED || failure.reason() == Reason.UNKNOWN_TRANSACTIONAL_ID) {
            ousted = trouble;
        }
        onAnswered();
    }

    private void onAnswered() {
        call = null;
        outcome()
                .ifPresent(outcome ->
                        (outcome == TransactionOutcome.COMMITTED ? metrics.commits() : metrics.aborts()).inc());
        onCallEnded.run();
    }
}
