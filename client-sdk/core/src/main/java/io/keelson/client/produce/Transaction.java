package io.keelson.client.produce;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.keelson.client.GroupMetadata;
import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.TransactionAbortedException;
import io.keelson.client.TransactionOutcome;
import io.keelson.client.Trouble;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.loop.Alarm;
import io.keelson.proto.v1.TransactionRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One transaction: one epoch, with its own {@link Outbox}. Send through that, and then commit or abort. Runs on the
 * loop, except where a method says otherwise.
 *
 * <p>Invariant: the coordinator is asked to commit only after the outbox is shut, and every record and offset that was
 * given has been acknowledged.
 */
public final class Transaction {
    private static final Trouble COMMITTING = new Trouble(
            Reason.TRANSACTION_ENDED, "The transaction was already being committed. Finish sending before you commit.");
    private static final Trouble ABORTED =
            new Trouble(Reason.TRANSACTION_ENDED, "The producer aborted the transaction.");

    private final ClusterSession session;
    private final ProducerCore producer;
    private final Outbox outbox;
    private final TransactionOffsets offsets;
    private final Ending ending;

    /** The first failure of a send or of offsets, or the first wish to abort. */
    private final AtomicReference<@Nullable Trouble> doom = new AtomicReference<>();

    private final List<Reply<TransactionOutcome>> waiters = new ArrayList<>();
    private Alarm deadline = Alarm.NONE;
    private volatile boolean isOpen = true;
    private boolean isFlushed;

    Transaction(ClusterSession session, ProducerCore producer, TransactionRef ref) {
        this.session = session;
        this.producer = producer;
        this.outbox = producer.replaceOutbox(() -> new TransactionalNumbering(ref, this::doom));
        this.offsets = new TransactionOffsets(session, ref, this::doom, this::proceed);
        this.ending = new Ending(session, ref, producer.metrics(), this::answer);
    }

    /** Where its records go. Any thread may call this. */
    public Outbox outbox() {
        return outbox;
    }

    /** Whether neither a commit nor an abort has been asked for. Any thread may call this. */
    public boolean isOpen() {
        return isOpen;
    }

    /**
     * Keeps it from committing, and fails the sends that remain. Call this, on any thread, for a record that never
     * joined a batch; the failure of any other does this by itself.
     */
    public void doom(Trouble why) {
        if (doom.compareAndSet(null, why)) {
            // Not at once, since a lane may be in the middle of a step.
            session.loop().execute(this::dropWork);
        }
    }

    /** Adds a group's offsets. It fails with {@link TransactionAbortedException}, after which there is no commit. */
    public void sendOffsets(
            Map<TopicPartition, OffsetAndMetadata> positions,
            GroupMetadata group,
            long timeoutMillis,
            Reply<Boolean> reply) {
        Trouble why = doom.get();
        if (why != null) {
            reply.fail(aborted(why));
        } else if (!isOpen) {
            reply.fail(new KeelsonException(COMMITTING.reason(), COMMITTING.message()));
        } else {
            // The commit usually follows, so the records had better travel alongside.
            outbox.endLinger();
            offsets.send(
                    positions,
                    group,
                    timeoutMillis,
                    Reply.of(reply::succeed, failure -> reply.fail(aborted(Trouble.of(failure)))));
        }
    }

    /**
     * Waits for the sends, and commits; or aborts, if one has failed. It succeeds only when committed, and fails with
     * {@link TransactionAbortedException} or {@link OutcomeUnknownException}. After a failure, call this again or
     * {@link #abort}.
     */
    public void commit(long timeoutMillis, Reply<Boolean> reply) {
        if (isOpen) {
            isOpen = false;
            outbox.shut(COMMITTING);
            producer.afterEarlierSends(() -> session.loop().execute(() -> {
                isFlushed = true;
                proceed();
            }));
        }
        await(
                timeoutMillis,
                Reply.of(
                        outcome -> {
                            if (outcome == TransactionOutcome.COMMITTED) {
                                reply.succeed(true);
                            } else {
                                reply.fail(aborted(causeOfAbort()));
                            }
                        },
                        failure -> reply.fail(
                                failure instanceof OutcomeUnknownException ? failure : aborted(causeOfAbort()))));
    }

    /**
     * Aborts without waiting for the sends, and gives the outcome, which is a commit only if an earlier {@link #commit}
     * got through. It fails with {@link OutcomeUnknownException} if one may have. Call it again after a failure.
     */
    public void abort(long timeoutMillis, Reply<TransactionOutcome> reply) {
        isOpen = false;
        doom.compareAndSet(null, ABORTED);
        dropWork();
        await(timeoutMillis, reply);
    }

    /** The transaction that comes next. It throws as {@link TransactionCore#begin} does. */
    TransactionRef successor() {
        if (!ending.isOver()) {
            throw new IllegalStateException(
                    isOpen
                            ? "A transaction is already open. Call commitTransaction or abortTransaction first."
                            : "The last transaction has not ended. Call commitTransaction or abortTransaction again.");
        }
        return ending.successor();
    }

    void close(Trouble why) {
        waiters.clear();
        deadline.cancel();
        ending.stop();
        offsets.failAll(why);
    }

    private void await(long timeoutMillis, Reply<TransactionOutcome> reply) {
        waiters.add(reply);
        deadline.cancel();
        if (ending.isOver()) {
            answer();
        } else {
            deadline = session.loop().schedule(timeoutMillis, () -> {
                ending.stop();
                answer();
            });
            proceed();
        }
    }

    private void dropWork() {
        Trouble why = requireNonNull(doom.get());
        Trouble passedOn =
                why.equals(ABORTED) ? why : new Trouble(why.reason(), "The transaction has failed. " + why.message());
        outbox.failAll(passedOn);
        offsets.failAll(why);
        proceed();
    }

    private void proceed() {
        if (waiters.isEmpty() || ending.isOver()) {
            return;
        }
        if (doom.get() != null) {
            ending.ask(TransactionOutcome.ABORTED);
        } else if (isFlushed && offsets.isIdle()) {
            ending.ask(TransactionOutcome.COMMITTED);
        }
    }

    /** Tells the waiters as much as is known. */
    private void answer() {
        deadline.cancel();
        List<Reply<TransactionOutcome>> answered = List.copyOf(waiters);
        waiters.clear();
        for (Reply<TransactionOutcome> waiter : answered) {
            ending.outcome().ifPresentOrElse(waiter::succeed, () -> waiter.fail(whyUnended()));
        }
    }

    private KeelsonException whyUnended() {
        Trouble why = ending.trouble()
                .or(producer::trouble)
                .orElseGet(() -> session.diagnosis().ofCluster(null));
        if (doom.get() != null && !ending.mayHaveCommitted()) {
            return new KeelsonException(
                    why.reason(),
                    ("The transaction will never commit, but its coordinator has not confirmed the "
                                    + "abort. %s Call abortTransaction again, or close the producer.")
                            .formatted(why.message()));
        }
        String remedy = ending.isOver()
                ? "Its output, or its group's offsets, will show."
                : "Call commitTransaction again, or abortTransaction, which returns the outcome.";
        return new OutcomeUnknownException(
                why.reason(), "Whether the transaction commits is unknown. %s %s".formatted(why.message(), remedy));
    }

    /** The coordinator's word comes first, since a send that it caused to fail says less. */
    private Trouble causeOfAbort() {
        return ending.causeOfAbort().orElseGet(() -> requireNonNullElse(doom.get(), ABORTED));
    }

    private static TransactionAbortedException aborted(Trouble why) {
        return new TransactionAbortedException(why.reason(), "The transaction cannot commit. " + why.message());
    }
}
