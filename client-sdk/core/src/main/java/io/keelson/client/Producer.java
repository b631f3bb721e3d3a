package io.keelson.client;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.MetricRegistry;
import io.keelson.settings.ClientSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;

/**
 * Writes records. Share one producer among all your threads, and close it when you are done.
 *
 * <p>A send ends in one of three ways: with a {@link Receipt}, with {@link NotWrittenException}, or with
 * {@link OutcomeUnknownException}. The producer has already retried by then. With the default settings, the records
 * that one thread sends to a partition are written in that order, and none twice.
 *
 * <p>With a {@code transactional.id}, every send belongs to a transaction, and all threads share the one that is open.
 * A transaction's calls each wait for at most {@code max.block.ms}, and throw {@link IllegalStateException} if made out
 * of order.
 *
 * <p>Later versions add methods, so do not implement this interface.
 */
public interface Producer<K, V> extends AutoCloseable {
    /** Begins a producer for the cluster at {@code host:port,...}. */
    static <K, V> ProducerBuilder<K, V> builder(String bootstrapServers, Serializer<K> keys, Serializer<V> values) {
        return new ProducerBuilder<>(requireNonNull(keys), requireNonNull(values))
                .set(ClientSettings.BOOTSTRAP_SERVERS, bootstrapServers);
    }

    /** Starts a producer from settings under Kafka's names, which must name both serializers. */
    static <K, V> Producer<K, V> create(Properties settings) {
        return new ProducerBuilder<K, V>(null, null).setAll(settings).build();
    }

    /** Starts a producer from settings under Kafka's names, with these serializers. */
    static <K, V> Producer<K, V> create(Properties settings, Serializer<K> keys, Serializer<V> values) {
        return new ProducerBuilder<>(requireNonNull(keys), requireNonNull(values))
                .setAll(settings)
                .build();
    }

    /**
     * Queues the record. This waits only for the first look at a topic and when {@code buffer.memory} is full, and then
     * for at most {@code max.block.ms}. It does not throw: every failure is a {@link WriteException} in the future, so
     * look at the future. Cancelling it does not recall the record.
     *
     * <p>The future completes on the callback thread, where waiting for another send throws
     * {@link IllegalStateException}.
     *
     * @throws IllegalStateException if the producer has a {@code transactional.id}, and no transaction is open
     */
    CompletableFuture<Receipt> send(ProducerRecord<K, V> record);

    /** Queues the record as {@link #send(ProducerRecord)} does, and is cheaper, since it makes no future. */
    void send(ProducerRecord<K, V> record, SendCallback callback);

    /**
     * Ends the linger, and waits until every earlier send has ended and its callback has run. That takes at most
     * {@code delivery.timeout.ms}. It does not say whether they succeeded: their futures and callbacks do.
     *
     * @throws IllegalStateException if called from a callback, where it would wait for itself
     */
    void flush();

    /**
     * Takes over the {@code transactional.id}. That fences the producer that had it, and aborts a transaction that it
     * left open. Call this once, before the first transaction, and again only if it throws.
     */
    void initTransactions();

    /**
     * Opens a transaction, without asking the cluster.
     *
     * @throws KeelsonException with {@link Reason#PRODUCER_FENCED} or {@link Reason#UNKNOWN_TRANSACTIONAL_ID} once the
     *     producer is known to have lost its id; close it
     */
    void beginTransaction();

    /**
     * Makes these the group's offsets if the transaction commits.
     *
     * @param offsets for each partition, the position of the next record to read
     * @param group that of the consumer that read the records, taken before it polls again
     * @throws TransactionAbortedException if they were not accepted, as when the consumer has lost a partition
     */
    void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, GroupMetadata group);

    /**
     * Ends the linger, waits for the transaction's sends, and commits. It returns only if the transaction is committed,
     * which it never is if a send failed, so you need not look at their futures. After an exception, call
     * {@link #abortTransaction}.
     *
     * @throws TransactionAbortedException if it has not committed, and never will
     * @throws OutcomeUnknownException if it may have; you may also call this again
     */
    void commitTransaction();

    /**
     * Aborts the transaction, and fails its sends that have not ended. If this throws, call it again or close the
     * producer.
     *
     * @return {@link TransactionOutcome#COMMITTED} if a commit whose outcome was unknown had got through
     * @throws OutcomeUnknownException if such a commit's outcome is still unknown; if the producer is fenced, it stays
     *     so
     */
    TransactionOutcome abortTransaction();

    /**
     * The topic's partitions, in order, as this client last heard of them. Waits at most {@code max.block.ms}.
     *
     * @throws KeelsonException if the topic does not exist, or the cluster does not answer
     */
    List<PartitionDescription> partitionsFor(String topic);

    /** This producer's metrics, for a reporter of your choice. {@code docs/clients.md} lists them. */
    MetricRegistry metrics();

    /**
     * Refuses new sends, waits for the earlier ones as {@link #flush} does, and stops the producer's threads. An open
     * transaction is aborted instead, which takes at most {@code request.timeout.ms}.
     */
    @Override
    void close();

    /**
     * Closes, and fails the sends that have not ended within the timeout. From a callback it cannot wait, so it fails
     * them at once.
     */
    void close(Duration timeout);
}
