package io.keelson.client;

import io.keelson.client.threaded.ClientSetup;
import io.keelson.client.threaded.ThreadedProducer;
import io.keelson.settings.ProducerSettings;
import io.keelson.settings.Settings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Sets up a {@link Producer}. The defaults are safe: {@code acks=all}, with idempotence. */
public final class ProducerBuilder<K, V> extends ClientBuilder<ProducerBuilder<K, V>> {
    private final @Nullable Serializer<K> keys;
    private final @Nullable Serializer<V> values;

    ProducerBuilder(@Nullable Serializer<K> keys, @Nullable Serializer<V> values) {
        this.keys = keys;
        this.values = values;
    }

    /** Sets {@code acks}. Anything but {@link Acks#ALL} can lose records, and turns idempotence off. */
    public ProducerBuilder<K, V> acks(Acks acks) {
        return set(
                ProducerSettings.ACKS,
                switch (acks) {
                    case ALL -> "all";
                    case LEADER -> "1";
                    case NONE -> "0";
                });
    }

    /** Sets {@code linger.ms}: how long a batch waits for more records. */
    public ProducerBuilder<K, V> linger(Duration linger) {
        return set(ProducerSettings.LINGER_MS, linger.toMillis());
    }

    /** Sets {@code batch.size}: the uncompressed size at which a batch closes. */
    public ProducerBuilder<K, V> batchSizeBytes(int sizeBytes) {
        return set(ProducerSettings.BATCH_SIZE, sizeBytes);
    }

    /** Sets {@code compression.type}. */
    public ProducerBuilder<K, V> compression(CompressionType type) {
        return set(ProducerSettings.COMPRESSION_TYPE, type);
    }

    /** Sets {@code buffer.memory}: how much unfinished sends may hold. */
    public ProducerBuilder<K, V> bufferMemoryBytes(long sizeBytes) {
        return set(ProducerSettings.BUFFER_MEMORY, sizeBytes);
    }

    /** Sets {@code max.block.ms}: how long a send may wait for memory or for a topic, and a commit for its outcome. */
    public ProducerBuilder<K, V> maxBlock(Duration limit) {
        return set(ProducerSettings.MAX_BLOCK_MS, limit.toMillis());
    }

    /** Sets {@code delivery.timeout.ms}: how long a record is retried. */
    public ProducerBuilder<K, V> deliveryTimeout(Duration timeout) {
        return set(ProducerSettings.DELIVERY_TIMEOUT_MS, timeout.toMillis());
    }

    /**
     * Sets {@code transactional.id}, after which every send needs a transaction. Give each running producer its own,
     * and the same one after a restart.
     */
    public ProducerBuilder<K, V> transactionalId(String id) {
        return set(ProducerSettings.TRANSACTIONAL_ID, id);
    }

    /** Sets {@code transaction.timeout.ms}: how long after its first write a transaction is aborted. */
    public ProducerBuilder<K, V> transactionTimeout(Duration timeout) {
        return set(ProducerSettings.TRANSACTION_TIMEOUT_MS, timeout.toMillis());
    }

    /** The serializer of keys that was given, or else the one that {@code key.serializer} names. */
    public Serializer<K> keySerializer() {
        return ClientSetup.serializer(keys, parsed(), ProducerSettings.KEY_SERIALIZER);
    }

    /** The serializer of values that was given, or else the one that {@code value.serializer} names. */
    public Serializer<V> valueSerializer() {
        return ClientSetup.serializer(values, parsed(), ProducerSettings.VALUE_SERIALIZER);
    }

    /** Starts the producer, without waiting for the cluster. Close it when you are done. */
    public Producer<K, V> build() {
        return new ThreadedProducer<>(parsed(), keySerializer(), valueSerializer(), troubleListener);
    }

    private Settings parsed() {
        return ClientSetup.parse(ProducerSettings.CATALOG, settings);
    }

    @Override
    ProducerBuilder<K, V> self() {
        return this;
    }
}
