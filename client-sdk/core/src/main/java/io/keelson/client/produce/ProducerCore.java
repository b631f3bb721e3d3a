package io.keelson.client.produce;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.MetricRegistry;
import io.keelson.client.KeelsonException;
import io.keelson.client.Trouble;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Diagnosis;
import io.keelson.client.session.Reply;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A producer that never waits. To send, get the topic's {@link TopicBuffer} and offer it a record. Make it on the
 * session's loop; each method says where it may be called.
 */
public final class ProducerCore {
    private static final long CONFIRMATION_CHECK_MILLIS = 5;

    private final ClusterSession session;
    private final ProducerOptions options;
    private final Executor callbacks;
    private final BufferBudget budget;
    private final Dispatch dispatch;
    private final Map<String, TopicLanes> topics = new TreeMap<>();
    private final Map<String, TopicBuffer> buffers = new ConcurrentHashMap<>();
    private @Nullable Trouble shutBy;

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
        this.dispatch = new Dispatch(session, options.acks(), new ProducerMetrics(registry), callbacks);
        registry.registerGauge("producer.buffer.bytes", budget::usedBytes);
        session.onMetadata(this::onMetadata);
        session.observe(dispatch::review);
    }

    /** The topic's buffer, if it has been looked up and not deleted since. Any thread may call this. */
    public @Nullable TopicBuffer bufferOf(String topic) {
        return buffers.get(topic);
    }

    /** Gets the topic's buffer, once the topic is known to have that partition. Call this on the loop. */
    public void lookUp(String topic, int partition, long timeoutMillis, Reply<TopicBuffer> reply) {
        session.lookUp(
                topic,
                partition,
                true,
                timeoutMillis,
                Reply.of(
                        view -> {
                            if (shutBy != null) {
                                reply.fail(new KeelsonException(shutBy.reason(), shutBy.message()));
                                return;
                            }
                            TopicBuffer buffer = topics.computeIfAbsent(
                                            topic, name -> new TopicLanes(view, session, options, dispatch, budget))
                                    .buffer();
                            buffers.put(topic, buffer);
                            reply.succeed(buffer);
                        },
                        reply::fail));
    }

    /** Closes every batch, and runs the task after the callbacks of all earlier sends. Call this on the loop. */
    public void flush(Runnable done) {
        topics.values().forEach(topic -> topic.buffer().closeAll());
        afterEarlierSends(() -> callbacks.execute(done));
    }

    /** Ends the linger if lingering batches hold all the memory that a sender needs. Any thread may call this. */
    public void requestRoom() {
        session.loop().execute(() -> {
            if (dispatch.hasOnlyOpenBatches()) {
                topics.values().forEach(topic -> topic.buffer().closeAll());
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

    /** Refuses later sends, and runs the task once the earlier ones have ended and arrived. Call this on the loop. */
    public void finish(Trouble why, Runnable done) {
        shutBy = why;
        topics.values().forEach(topic -> topic.buffer().shut(why));
        afterEarlierSends(() -> awaitConfirmations(
                session.loop().nowMillis() + session.options().requestTimeoutMillis(), done));
    }

    /**
     * Fails every send that has not ended. The task runs on the loop, once all their callbacks are with the executor.
     * Call this on the loop.
     */
    public void abort(Trouble why, Runnable done) {
        shutBy = why;
        topics.values().forEach(topic -> topic.end(why));
        dispatch.close();
        afterEarlierSends(done);
    }

    private void afterEarlierSends(Runnable task) {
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

    private void onMetadata() {
        for (String name : List.copyOf(topics.keySet())) {
            TopicLanes topic = requireNonNull(topics.get(name));
            session.view().topic(name, topic.buffer().topic().id()).ifPresentOrElse(topic::update, () -> {
                topics.remove(name);
                buffers.remove(name);
                topic.end(Diagnosis.topicDeleted(name));
            });
        }
        dispatch.busyLanes().forEach(Lane::onMetadata);
    }
}
