package io.keelson.client.threaded;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.MetricRegistry;
import io.keelson.batch.RecordHeader;
import io.keelson.client.GroupMetadata;
import io.keelson.client.KeelsonException;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.PartitionDescription;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Reason;
import io.keelson.client.Receipt;
import io.keelson.client.SendCallback;
import io.keelson.client.Serializer;
import io.keelson.client.TopicPartition;
import io.keelson.client.TransactionOutcome;
import io.keelson.client.Trouble;
import io.keelson.client.TroubleListener;
import io.keelson.client.produce.Outbox;
import io.keelson.client.produce.OutgoingRecord;
import io.keelson.client.produce.ProducerCore;
import io.keelson.client.produce.ProducerOptions;
import io.keelson.client.produce.TopicBuffer;
import io.keelson.client.produce.Transaction;
import io.keelson.client.session.TopicView;
import io.keelson.settings.ProducerSettings;
import io.keelson.settings.Settings;
import io.keelson.wire.grpc.Dialling;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The {@link Producer} that applications get. It adds the waits to a {@link ProducerCore}. */
public final class ThreadedProducer<K, V> implements Producer<K, V> {
    private static final Logger LOG = LoggerFactory.getLogger(ThreadedProducer.class);
    private static final Trouble CLOSED = new Trouble(Reason.CLOSED, "The producer was closed.");

    private final Serializer<K> keys;
    private final Serializer<V> values;
    private final long maxBlockMillis;
    private final MetricRegistry metrics = new MetricRegistry();
    private final Doorbell memoryFreed = new Doorbell();

    /** Senders that wait for memory queue here, so that small records cannot starve a large one. */
    private final ReentrantLock memoryQueue = new ReentrantLock(true);

    private final ClientThreads threads;
    private final ProducerCore core;
    private final @Nullable ThreadedTransactions transactions;

    public ThreadedProducer(
            Settings settings, Serializer<K> keys, Serializer<V> values, @Nullable TroubleListener listener) {
        this(settings, keys, values, listener, Optional.empty());
    }

    ThreadedProducer(
            Settings settings,
            Serializer<K> keys,
            Serializer<V> values,
            @Nullable TroubleListener listener,
            Optional<Dialling> lent) {
        this.keys = keys;
        this.values = values;
        this.maxBlockMillis = settings.get(ProducerSettings.MAX_BLOCK_MS);
        ProducerOptions options = ProducerOptions.from(settings);
        ClientThreads started = new ClientThreads("producer", settings, listener, lent);
        this.threads = started;
        this.core = started.compute(
                () -> new ProducerCore(started.session(), options, metrics, started.callbacks(), memoryFreed::ring));
        this.transactions = core.transactions()
                .map(held -> new ThreadedTransactions(started, held, maxBlockMillis))
                .orElse(null);
        started.onBroken(why -> core.abort(why, memoryFreed::ring));
    }

    @Override
    public CompletableFuture<Receipt> send(ProducerRecord<K, V> record) {
        CompletableFuture<Receipt> future = new SendFuture<>(threads.callbacks());
        send(record, (receipt, failure) -> {
            if (failure == null) {
                future.complete(receipt);
            } else {
                future.completeExceptionally(failure);
            }
        });
        return future;
    }

    @Override
    public void send(ProducerRecord<K, V> record, SendCallback callback) {
        requireNonNull(callback, "callback");
        Transaction transaction = null;
        try {
            transaction = transactions == null ? null : transactions.open("send");
            enqueue(
                    transaction == null ? core.outbox() : transaction.outbox(),
                    record.topic(),
                    serialize(record, callback));
        } catch (KeelsonException refused) {
            if (transaction != null) {
                transaction.doom(Trouble.of(refused));
            }
            core.countRefusal();
            report(
                    callback,
                    refused instanceof NotWrittenException exact
                            ? exact
                            : new NotWrittenException(refused.reason(), refused.getMessage()));
        }
    }

    @Override
    public void flush() {
        threads.callbacks().forbid("flush the producer");
        threads.<Boolean>await(reply -> core.flush(() -> reply.succeed(true)));
    }

    @Override
    public void initTransactions() {
        transactions().init();
    }

    @Override
    public void beginTransaction() {
        transactions().begin();
    }

    @Override
    public void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, GroupMetadata group) {
        transactions().sendOffsets(Map.copyOf(offsets), requireNonNull(group, "group"));
    }

    @Override
    public void commitTransaction() {
        transactions().commit();
    }

    @Override
    public TransactionOutcome abortTransaction() {
        return transactions().abort();
    }

    @Override
    public List<PartitionDescription> partitionsFor(String topic) {
        requireNonNull(topic, "topic");
        long timeoutMillis = Deadline.afterMillis(maxBlockMillis).leftMillis();
        return threads.<TopicView>await(reply -> threads.session().lookUp(topic, 0, true, timeoutMillis, reply))
                .describePartitions();
    }

    @Override
    public MetricRegistry metrics() {
        return metrics;
    }

    @Override
    public void close() {
        close(Duration.ofMillis(Long.MAX_VALUE));
    }

    @Override
    public void close(Duration timeout) {
        Deadline deadline = Deadline.after(timeout);

        CompletableFuture<Boolean> finished = threads.submit(reply -> {
            core.finish(CLOSED, () -> reply.succeed(true));
            // Senders that wait for memory now find the producer closed.
            memoryFreed.ring();
        });
        if (!threads.callbacks().isCurrent()) {
            ClientThreads.awaitWhileClosing(finished, deadline);
        }
        // The sends that are left fail. The loop must have handed every outcome to the callback thread before it stops.
        threads.<Boolean>submit(reply -> core.abort(CLOSED, () -> reply.succeed(true)))
                .exceptionally(alreadyEnded -> false)
                .join();
        threads.close(CLOSED);
        memoryFreed.ring();
    }

    private ThreadedTransactions transactions() {
        if (transactions == null) {
            throw new IllegalStateException("This producer has no transactions. Build one with a transactional.id.");
        }
        return transactions;
    }

    private OutgoingRecord serialize(ProducerRecord<K, V> record, SendCallback callback) {
        List<RecordHeader> headers = record.headers().isEmpty()
                ? List.of()
                : record.headers().stream()
                        .map(header -> new RecordHeader(header.name(), header.value()))
                        .toList();
        return new OutgoingRecord(
                record.partition().orElse(-1),
                record.timestampMillis().orElseGet(System::currentTimeMillis),
                Records.serialize(record.topic(), record.key(), keys),
                Records.serialize(record.topic(), record.value(), values),
                headers,
                callback);
    }

    private void enqueue(Outbox outbox, String topic, OutgoingRecord record) {
        TopicBuffer buffer = outbox.bufferOf(topic);
        boolean isKnown = buffer != null
                && record.partition() < buffer.topic().partitions().size();
        if (buffer != null && isKnown && !memoryQueue.isLocked() && buffer.offer(record)) {
            return;
        }
        Deadline deadline = Deadline.afterMillis(maxBlockMillis);
        TopicBuffer found = buffer != null && isKnown
                ? buffer
                : threads.await(
                        reply -> outbox.lookUp(topic, Math.max(0, record.partition()), deadline.leftMillis(), reply));
        // Memory is freed on the callback thread, so that thread cannot wait for it.
        if (!(threads.callbacks().isCurrent() ? found.offer(record) : offerInTurn(found, record, deadline))) {
            String cause = threads.compute(core::trouble)
                    .filter(why -> why.reason() != Reason.TIMED_OUT)
                    .map(Trouble::message)
                    .orElse("Send more slowly, or raise buffer.memory or max.block.ms.");
            throw new NotWrittenException(Reason.BUFFER_FULL, "Earlier sends have filled buffer.memory. " + cause);
        }
    }

    private boolean offerInTurn(TopicBuffer buffer, OutgoingRecord record, Deadline deadline) {
        try {
            if (!memoryQueue.tryLock(deadline.leftNanos(), TimeUnit.NANOSECONDS)) {
                return buffer.offer(record);
            }
            try {
                return offerUntil(buffer, record, deadline);
            } finally {
                memoryQueue.unlock();
            }
        } catch (InterruptedException interrupted) {
            throw ClientThreads.interrupted();
        }
    }

    private boolean offerUntil(TopicBuffer buffer, OutgoingRecord record, Deadline deadline)
            throws InterruptedException {
        while (true) {
            long seen = memoryFreed.rings();
            if (buffer.offer(record)) {
                return true;
            }
            threads.requireOpen();
            core.requestRoom();
            if (!memoryFreed.awaitRingAfter(seen, deadline)) {
                return false;
            }
        }
    }

    private static void report(SendCallback callback, NotWrittenException failure) {
        try {
            callback.onOutcome(null, failure);
        } catch (RuntimeException thrown) {
            LOG.error("A send's callback threw", thrown);
        }
    }
}
