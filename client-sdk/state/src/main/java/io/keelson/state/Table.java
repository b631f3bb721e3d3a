package io.keelson.state;

import io.keelson.client.Admin;
import io.keelson.client.Reason;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The latest value of each key of a compacted topic, kept up to date by a thread of its own. It reads every partition,
 * and only what is committed. A tombstone deletes its key, and a record with no key is passed over. Any thread may call
 * it, and sees it fill: call {@link #awaitCaughtUp} first if you need it whole.
 */
public interface Table<K, V> extends KeyValueView<K, V>, AutoCloseable {
    /** Hears of the changes, in each partition's order, on the table's thread. What it throws is logged. */
    @FunctionalInterface
    interface Listener<K, V> {
        /** The table has the change already, and perhaps later ones. The value is null if the key is deleted. */
        void onChange(K key, @Nullable V value);

        /** The table is empty, and will be filled from the start of the topic. Drop what you have made of it. */
        default void onRebuild(RebuildCause cause) {}
    }

    /** Begins a table of a topic of the cluster at {@code host:port,...}. */
    static <K, V> TableBuilder<K, V> builder(String bootstrapServers, String topic, Codec<K> keys, Codec<V> values) {
        return new TableBuilder<>(Admin.builder(bootstrapServers), topic, keys, values);
    }

    /**
     * Waits until the table has every record that was committed before this call, and the listener has heard of them.
     * An open transaction in the topic holds it up.
     *
     * @throws KeelsonException with {@link Reason#TIMED_OUT} and the cause, if that takes longer
     * @throws IllegalStateException if called from the listener
     */
    void awaitCaughtUp(Duration timeout);

    /** Stops its thread and its clients. Its files stay, for the next table to go on from. */
    @Override
    void close();
}
