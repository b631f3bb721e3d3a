package io.keelson.client;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.MetricRegistry;
import io.keelson.settings.ClientSettings;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;

/**
 * Writes records. Share one producer among all your threads, and close it when you are done.
 *
 * <p>A send ends in one of three ways: with a {@link Receipt}, with {@link NotWrittenException}, or with
 * {@link OutcomeUnknownException}. The producer has already retried by then. With the default settings, the records
 * that one thread sends to a partition are written in that order, and none twice.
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
     * The topic's partitions, in order, as this client last heard of them. Waits at most {@code max.block.ms}.
     *
     * @throws KeelsonException if the topic does not exist, or the cluster does not answer
     */
    List<PartitionDescription> partitionsFor(String topic);

    /** This producer's metrics, for a reporter of your choice. {@code docs/clients.md} lists them. */
    MetricRegistry metrics();

    /** Refuses new sends, waits for the earlier ones as {@link #flush} does, and stops the producer's threads. */
    @Override
    void close();

    /**
     * Closes, and fails the sends that have not ended within the timeout. From a callback it cannot wait, so it fails
     * them at once.
     */
    void close(Duration timeout);
}
