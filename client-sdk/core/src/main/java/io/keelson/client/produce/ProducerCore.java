package io.keelson.client.produce;

import com.codahale.metrics.MetricRegistry;
import io.keelson.client.Reason;
import io.keelson.client.Trouble;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A producer that never waits. To send, get the topic's {@link TopicBuffer} and offer it a record. With a transactional
 * id, get that from the {@link Outbox} of one of its {@link #transactions}. Make it on the session's loop; each method
 * says where it may be called.
 */
public final class ProducerCore {
    private static final long CONFIRMATION_CHECK_MILLIS = 5;

    private final ClusterSession session;
    private final ProducerOptions options;
    private final Executor callbacks;
    private final BufferBudget budget;
    private final Dispatch dispatch;
    private final @Nullable TransactionCore transactions;
    private volatile Outbox outbox;

    /**
     * Starts the producer.
     *
     * @param callbacks runs its tasks one at a time, in order, and never inside the call that gives it one
     * @param onMemoryFreed is called by those tasks
     */
    public ProducerCore(
            ClusterSession session,
            ProducerOptions options,
            MetricRegistry registry,
            Executor callbacks,
            Runnable onMemoryFreed) {
        this.session = session;
        this.options = options;
        this.callbacks = callbacks;
        this.budget = new BufferBudget(options.bufferBytes(), onMemoryFreed);
        this.dispatch = new Dispatch(session, options, new ProducerMetrics(registry), callbacks);
        this.outbox = newOutbox(() -> new IdempotentNumbering(dispatch.producerIds()));
        this.transactions = options.transactionalId()
                .map(id -> new TransactionCore(session, this, id, options.transactionTimeoutMillis()))
                .orElse(null);
        if (transactions != null) {
            outbox.shut(new Trouble(
                    Reason.INVALID_REQUEST, "A producer with a transactional.id sends only in a transaction."));
        }
        registry.registerGauge("producer.buffer.bytes", budget::usedBytes);
        session.onMetadata(this::onMetadata);
        session.observe(dispatch::review);
    }

    /** Where records go now. Any thread may call this. */
    public Outbox outbox() {
        return outbox;
    }

    /** Present if the producer has a transactional id. Any thread may call this. */
    public Optional<TransactionCore> transactions() {
        return Optional.ofNullable(transactions);
    }

    /** Gets the topic's buffer, once the topic is known to have that partition. Call this on the loop. */
    public void lookUp(String topic, int partition, long timeoutMillis, Reply<TopicBuffer> reply) {
        outbox.lookUp(topic, partition, timeoutMillis, reply);
    }

    /** Closes every batch, and runs the task after the callbacks of all earlier sends. Call this on the loop. */
    public void flush(Runnable done) {
        outbox.endLinger();
        afterEarlierSends(() -> callbacks.execute(done));
    }

    /** Ends the linger if lingering batches hold all the memory that a sender needs. Any thread may call this. */
    public void requestRoom() {
        session.loop().execute(() -> {
            if (dispatch.hasOnlyOpenBatches()) {
                outbox.endLinger();
            }
        });
    }

    /** Counts a record that was refused before it joined a batch. Any thread may call this. */
    public void countRefusal() {
        dispatch.metrics().notWritten().inc();
    }

    /** Why the batch that has waited longest is still waiting. Call this on the loop. */
    public Optional<Trouble> trouble() {
        return dispatch.trouble();
    }

    /**
     * Refuses later sends, and runs the task once the earlier ones have ended and arrived. It aborts an open
     * transaction. Call this on the loop.
     */
    public void finish(Trouble why, Runnable done) {
        outbox.shut(why);
        Runnable drain = () -> afterEarlierSends(() -> awaitConfirmations(
                session.loop().nowMillis() + session.options().requestTimeoutMillis(), done));
        transactions().ifPresentOrElse(held -> held.finish(why, drain), drain);
    }

    /**
     * Fails every send that has not ended. The task runs on the loop, once all their callbacks are with the executor.
     * Call this on the loop.
     */
    public void abort(Trouble why, Runnable done) {
        transactions().ifPresent(held -> held.close(why));
        outbox.failAll(why);
        dispatch.close();
        afterEarlierSends(done);
    }

    ProducerMetrics metrics() {
        return dispatch.metrics();
    }

    /** The one before must be shut, and have no send that may yet go out. */
    Outbox replaceOutbox(Supplier<Numbering> numberings) {
        outbox = newOutbox(numberings);
        return outbox;
    }

    void afterEarlierSends(Runnable task) {
        // The news of a batch that another thread has just opened may still be in the loop's queue.
        session.loop().execute(() -> dispatch.afterCurrentBatches(task));
    }

    private void awaitConfirmations(long deadlineMillis, Runnable done) {
        if (dispatch.hasUnconfirmed() && session.loop().nowMillis() < deadlineMillis) {
            session.loop().schedule(CONFIRMATION_CHECK_MILLIS, () -> awaitConfirmations(deadlineMillis, done));
        } else {
            callbacks.execute(done);
        }
    }

    private Outbox newOutbox(Supplier<Numbering> numberings) {
        return new Outbox(session, topic -> new TopicLanes(topic, session, options, dispatch, budget, numberings));
    }

    private void onMetadata() {
        outbox.onMetadata();
        dispatch.busyLanes().forEach(Lane::onMetadata);
    }
}
