package io.keelson.client.threaded;

import io.keelson.client.GroupMetadata;
import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.TopicPartition;
import io.keelson.client.TransactionAbortedException;
import io.keelson.client.TransactionOutcome;
import io.keelson.client.Trouble;
import io.keelson.client.produce.Transaction;
import io.keelson.client.produce.TransactionCore;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Adds the waits to a {@link TransactionCore}, and checks the order of an application's calls. */
final class ThreadedTransactions {
    private final ClientThreads threads;
    private final TransactionCore core;
    private final long timeoutMillis;

    /** It stays until a commit or an abort has returned, so that after any exception either can be called. */
    private final AtomicReference<@Nullable Transaction> current = new AtomicReference<>();

    private volatile boolean isInitialized;
    private volatile @Nullable Trouble endedBy;

    ThreadedTransactions(ClientThreads threads, TransactionCore core, long timeoutMillis) {
        this.threads = threads;
        this.core = core;
        this.timeoutMillis = Math.min(timeoutMillis, ClusterSession.FOREVER_MILLIS);
    }

    void init() {
        requireUsable();
        if (isInitialized) {
            throw new IllegalStateException(
                    "initTransactions has been called already. Call it once for each producer.");
        }
        threads.<Boolean>await(reply -> core.init(timeoutMillis, reply));
        isInitialized = true;
    }

    void begin() {
        Optional<RuntimeException> refusal = threads.compute(() -> {
            try {
                current.set(core.begin());
                return Optional.empty();
            } catch (KeelsonException forGood) {
                endedBy = Trouble.of(forGood);
                return Optional.of(forGood);
            } catch (IllegalStateException outOfOrder) {
                return Optional.of(outOfOrder);
            }
        });
        if (refusal.isPresent()) {
            refusal.get().fillInStackTrace();
            throw refusal.get();
        }
    }

    /** The transaction that takes records and offsets now. */
    Transaction open(String call) {
        Transaction transaction = current(call);
        if (!transaction.isOpen()) {
            requireUsable();
            throw new IllegalStateException(
                    call + " cannot follow commitTransaction or abortTransaction. Once one of those has "
                            + "returned, call beginTransaction.");
        }
        return transaction;
    }

    void sendOffsets(Map<TopicPartition, OffsetAndMetadata> offsets, GroupMetadata group) {
        Transaction transaction = open("sendOffsetsToTransaction");
        threads.<Boolean>await(reply -> transaction.sendOffsets(offsets, group, timeoutMillis, reply));
    }

    void commit() {
        threads.callbacks().forbid("commit a transaction");
        Transaction transaction = current("commitTransaction");
        threads.requireOpen();
        try {
            threads.<Boolean>await(reply -> transaction.commit(timeoutMillis, afterCallbacks(reply)));
        } catch (TransactionAbortedException | OutcomeUnknownException exact) {
            throw exact;
        } catch (KeelsonException cutShort) {
            throw new OutcomeUnknownException(
                    cutShort.reason(), "Whether the transaction commits is unknown. " + cutShort.getMessage());
        }
        current.compareAndSet(transaction, null);
    }

    TransactionOutcome abort() {
        threads.callbacks().forbid("abort a transaction");
        Transaction transaction = current("abortTransaction");
        TransactionOutcome outcome = threads.await(reply -> transaction.abort(timeoutMillis, afterCallbacks(reply)));
        current.compareAndSet(transaction, null);
        return outcome;
    }

    private Transaction current(String call) {
        Transaction transaction = current.get();
        if (transaction == null) {
            requireUsable();
            throw new IllegalStateException(
                    ("%s needs an open transaction, since this producer has a transactional.id. Call " + "%s first.")
                            .formatted(
                                    call,
                                    isInitialized ? "beginTransaction" : "initTransactions and beginTransaction"));
        }
        return transaction;
    }

    private void requireUsable() {
        threads.requireOpen();
        Trouble why = endedBy;
        if (why != null) {
            throw new KeelsonException(why.reason(), why.message());
        }
    }

    /** So that the futures of a transaction's sends are complete when it has ended. */
    private <T> Reply<T> afterCallbacks(Reply<T> reply) {
        return Reply.of(
                value -> threads.callbacks().execute(() -> reply.succeed(value)),
                failure -> threads.callbacks().execute(() -> reply.fail(failure)));
    }
}
