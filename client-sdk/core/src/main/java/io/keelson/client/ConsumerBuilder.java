package io.keelson.client;

import io.keelson.client.group.GroupOptions;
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

    /** Sets {@code isolation.level}. */
    public ConsumerBuilder<K, V> isolationLevel(IsolationLevel level) {
        return set(ConsumerSettings.ISOLATION_LEVEL, level);
    }

    /** Sets {@code group.id}, which is needed to subscribe and to commit. */
    public ConsumerBuilder<K, V> groupId(String id) {
        return set(ConsumerSettings.GROUP_ID, id);
    }

    /** Sets {@code group.instance.id}, so that the consumer keeps its partitions across a quick restart. */
    public ConsumerBuilder<K, V> groupInstanceId(String id) {
        return set(ConsumerSettings.GROUP_INSTANCE_ID, id);
    }

    /** Sets {@code session.timeout.ms}: how long the group waits for a member that has gone silent. */
    public ConsumerBuilder<K, V> sessionTimeout(Duration timeout) {
        return set(ConsumerSettings.SESSION_TIMEOUT_MS, timeout.toMillis());
    }

    /** Sets {@code max.poll.interval.ms}: how long a member may take over the records of one poll. */
    public ConsumerBuilder<K, V> maxPollInterval(Duration limit) {
        return set(ConsumerSettings.MAX_POLL_INTERVAL_MS, limit.toMillis());
    }

    /** Sets {@code enable.auto.commit}. Turn it off unless each poll's records are dealt with before the next poll. */
    public ConsumerBuilder<K, V> enableAutoCommit(boolean commits) {
        return set(ConsumerSettings.ENABLE_AUTO_COMMIT, commits);
    }

    /** Sets {@code auto.commit.interval.ms}. */
    public ConsumerBuilder<K, V> autoCommitInterval(Duration interval) {
        return set(ConsumerSettings.AUTO_COMMIT_INTERVAL_MS, interval.toMillis());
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

    /** The deserializer of keys that was given, or else the one that {@code key.deserializer} names. */
    public Deserializer<K> keyDeserializer() {
        return ClientSetup.deserializer(keys, parsed(), ConsumerSettings.KEY_DESERIALIZER);
    }

    /** The deserializer of values that was given, or else the one that {@code value.deserializer} names. */
    public Deserializer<V> valueDeserializer() {
        return ClientSetup.deserializer(values, parsed(), ConsumerSettings.VALUE_DESERIALIZER);
    }

    /** Starts the consumer, without waiting for the cluster. Close it when you are done. */
    public Consumer<K, V> build() {
        Settings parsed = parsed();
        return new ThreadedConsumer<>(
                parsed, GroupOptions.from(parsed), keyDeserializer(), valueDeserializer(), troubleListener);
    }

    private Settings parsed() {
        return ClientSetup.parse(ConsumerSettings.CATALOG, settings);
    }

    @Override
    ConsumerBuilder<K, V> self() {
        return this;
    }
}
