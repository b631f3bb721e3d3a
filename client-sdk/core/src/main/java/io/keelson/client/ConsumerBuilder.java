package io.keelson.client;

import io.keelson.client.threaded.ClientSetup;
import io.keelson.client.threaded.ThreadedConsumer;
import io.keelson.settings.ConsumerSettings;
import io.keelson.settings.Settings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Sets up a {@link Consumer}. */
public final class ConsumerBuilder<K, V> extends ClientBuilder<ConsumerBuilder<K, V>> {
    private final @Nullable Deserializer<K> keys;
    private final @Nullable Deserializer<V> values;

    ConsumerBuilder(@Nullable Deserializer<K> keys, @Nullable Deserializer<V> values) {
        this.keys = keys;
        this.values = values;
    }

    /** Sets {@code auto.offset.reset}. */
    public ConsumerBuilder<K, V> autoOffsetReset(OffsetReset reset) {
        return set(ConsumerSettings.AUTO_OFFSET_RESET, reset);
    }

    /** Sets {@code max.poll.records}. */
    public ConsumerBuilder<K, V> maxPollRecords(int count) {
        return set(ConsumerSettings.MAX_POLL_RECORDS, count);
    }

    /** Sets {@code fetch.min.bytes}: how much a node gathers before it sends. */
    public ConsumerBuilder<K, V> fetchMinBytes(int sizeBytes) {
        return set(ConsumerSettings.FETCH_MIN_BYTES, sizeBytes);
    }

    /** Sets {@code fetch.max.wait.ms}: how long a node may gather. */
    public ConsumerBuilder<K, V> fetchMaxWait(Duration limit) {
        return set(ConsumerSettings.FETCH_MAX_WAIT_MS, limit.toMillis());
    }

    /** Sets {@code fail.on.missed.tombstones}. Turn it on if you keep a table from a compacted topic. */
    public ConsumerBuilder<K, V> failOnMissedTombstones(boolean fails) {
        return set(ConsumerSettings.FAIL_ON_MISSED_TOMBSTONES, fails);
    }

    /** Starts the consumer, without waiting for the cluster. Close it when you are done. */
    public Consumer<K, V> build() {
        Settings parsed = ClientSetup.parse(ConsumerSettings.CATALOG, settings);
        return new ThreadedConsumer<>(
                parsed,
                ClientSetup.deserializer(keys, parsed, ConsumerSettings.KEY_DESERIALIZER),
                ClientSetup.deserializer(values, parsed, ConsumerSettings.VALUE_DESERIALIZER),
                troubleListener);
    }

    @Override
    ConsumerBuilder<K, V> self() {
        return this;
    }
}
