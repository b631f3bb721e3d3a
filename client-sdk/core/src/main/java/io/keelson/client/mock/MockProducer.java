package io.keelson.client.mock;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.MetricRegistry;
import io.keelson.batch.BatchBuilder;
import io.keelson.batch.BatchValidator;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordHeader;
import io.keelson.client.GroupMetadata;
import io.keelson.client.KeelsonException;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.PartitionDescription;
import io.keelson.client.Producer;
import io.keelson.client.ProducerBuilder;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Reason;
import io.keelson.client.Receipt;
import io.keelson.client.SendCallback;
import io.keelson.client.Serializer;
import io.keelson.client.TopicPartition;
import io.keelson.client.TransactionOutcome;
import io.keelson.client.WriteException;
import io.keelson.client.produce.ProducerOptions;
import io.keelson.client.threaded.ClientSetup;
import io.keelson.client.threaded.Records;
import io.keelson.model.KeyPlacement;
import io.keelson.settings.ProducerSettings;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The producer of a {@link MockCluster}. Callbacks run on the thread that sends. */
final class MockProducer<K, V> implements Producer<K, V> {
    private static final Logger LOG = LoggerFactory.getLogger(MockProducer.class);
    private static final int MAX_MESSAGE_BYTES = Settings.NONE.get(TopicSettings.MAX_MESSAGE_BYTES);

    private final MockCluster cluster;
    private final Serializer<K> keys;
    private final Serializer<V> values;
    private final ProducerOptions options;
    private final MetricRegistry metrics = new MetricRegistry();
    private @Nullable MockTransaction transaction;
    private int keylessSends;
    private boolean isInitialized;
    private boolean isFenced;
    private boolean isClosed;

    MockProducer(MockCluster cluster, ProducerBuilder<K, V> builder) {
        this.cluster = cluster;
        this.keys = builder.keySerializer();
        this.values = builder.valueSerializer();
        this.options = ProducerOptions.from(ClientSetup.parse(ProducerSettings.CATALOG, builder.settings()));
    }

    @Override
    public CompletableFuture<Receipt> send(ProducerRecord<K, V> record) {
        synchronized (cluster) {
            MockTransaction within = options.transactionalId().isEmpty() || isClosed ? null : current("send");
            try {
                return CompletableFuture.completedFuture(write(Records.serialize(record, keys, values), within));
            } catch (KeelsonException failure) {
                Optional.ofNullable(within).ifPresent(open -> open.doom(failure));
                return CompletableFuture.failedFuture(
                        failure instanceof WriteException
                                ? failure
                                : new NotWrittenException(failure.reason(), failure.getMessage()));
            } finally {
                cluster.notifyAll();
            }
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void send(ProducerRecord<K, V> record, SendCallback callback) {
        requireNonNull(callback, "callback");
        send(record).whenComplete((receipt, failure) -> {
            try {
                callback.onOutcome(receipt, (WriteException) failure);
            } catch (RuntimeException | Error thrown) {
                LOG.error("A send's callback threw", thrown);
            }
        });
    }

    @Override
    public void flush() {
        change(() -> {}); // Every send has ended already.
    }

    @Override
    public void initTransactions() {
        change(() -> {
            String id = transactionalId();
            if (isInitialized) {
                throw new IllegalStateException(
                        "initTransactions has been called already. Call it once for each producer.");
            }
            isInitialized = true;
            cluster.takeOver(id, this).ifPresent(MockProducer::fence);
        });
    }

    @Override
    public void beginTransaction() {
        change(() -> {
            transactionalId();
            if (!isInitialized || transaction != null) {
                throw new IllegalStateException(
                        "beginTransaction must follow initTransactions, or the end of the last transaction.");
            }
            if (isFenced) {
                throw fenced();
            }
            transaction = new MockTransaction();
        });
    }

    @Override
    public void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, GroupMetadata group) {
        change(() -> {
            MockTransaction open = current("sendOffsetsToTransaction");
            open.requireViable();
            try {
                cluster.group(group.groupId()).commit(group.memberId(), Map.copyOf(offsets), open);
            } catch (NotWrittenException refused) {
                open.doom(refused);
                open.requireViable();
            }
        });
    }

    @Override
    public void commitTransaction() {
        change(() -> {
            current("commitTransaction").requireViable();
            endTransaction(true);
        });
    }

    @Override
    public TransactionOutcome abortTransaction() {
        change(() -> {
            current("abortTransaction");
            endTransaction(false);
        });
        return TransactionOutcome.ABORTED;
    }

    @Override
    public List<PartitionDescription> partitionsFor(String topic) {
        return cluster.describe(topic);
    }

    @Override
    public MetricRegistry metrics() {
        return metrics;
    }

    @Override
    public void close() {
        synchronized (cluster) {
            isClosed = true;
            endTransaction(false);
            cluster.notifyAll();
        }
    }

    @Override
    public void close(Duration timeout) {
        close();
    }

    private Receipt write(ProducerRecord<byte[], byte[]> record, @Nullable MockTransaction within) {
        requireOpen();
        if (isFenced) {
            throw fenced();
        }
        MockLog log = cluster.logOf(
                new TopicPartition(record.topic(), record.partition().orElseGet(() -> place(record))));
        long sizeBytes = BatchBuilder.sizeAlone(
                record.key(),
                record.value(),
                record.headers().stream()
                        .map(header -> new RecordHeader(header.name(), header.value()))
                        .toList());
        if (sizeBytes > MAX_MESSAGE_BYTES && options.compression() == Compression.NONE) {
            throw new NotWrittenException(
                    Reason.RECORD_TOO_LARGE,
                    BatchValidator.tooLarge(sizeBytes, MAX_MESSAGE_BYTES).message());
        }
        MockCluster.SendFault fault = cluster.takeFault().orElse(null);
        if (fault == MockCluster.SendFault.NOT_WRITTEN) {
            throw new NotWrittenException(Reason.NOT_ENOUGH_REPLICAS, "The test has refused this send.");
        }
        if (fault != MockCluster.SendFault.UNKNOWN_AND_LOST) {
            Optional.ofNullable(within).ifPresent(open -> open.enlist(log));
            Receipt receipt = log.append(record, within, options.acks());
            if (fault == null) {
                return receipt;
            }
        }
        throw new OutcomeUnknownException(
                Reason.TIMED_OUT, "The test has left this send unanswered. The record may have been written.");
    }

    private int place(ProducerRecord<byte[], byte[]> record) {
        int count = cluster.logsOf(record.topic()).size();
        byte[] key = record.key();
        return key == null ? Math.floorMod(keylessSends++, count) : KeyPlacement.partitionOf(key, count);
    }

    private void fence() {
        isFenced = true;
        if (transaction != null) {
            transaction.doom(fenced());
            transaction.end(false);
        }
    }

    private void endTransaction(boolean commits) {
        if (transaction != null) {
            transaction.end(commits);
            transaction = null;
        }
    }

    private MockTransaction current(String call) {
        if (transaction == null) {
            transactionalId();
            throw new IllegalStateException(call + " needs an open transaction. Call beginTransaction first.");
        }
        return transaction;
    }

    private String transactionalId() {
        return options.transactionalId()
                .orElseThrow(() -> new IllegalStateException(
                        "This producer has no transactions. Build one with a transactional.id."));
    }

    private void change(Runnable action) {
        synchronized (cluster) {
            requireOpen();
            action.run();
            cluster.notifyAll();
        }
    }

    private void requireOpen() {
        if (isClosed) {
            throw new KeelsonException(Reason.CLOSED, "The producer was closed.");
        }
    }

    private static KeelsonException fenced() {
        return new KeelsonException(
                Reason.PRODUCER_FENCED, "Another producer has taken the transactional id. Close this one.");
    }
}
