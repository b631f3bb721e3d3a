package io.keelson.state;

import static java.util.Objects.requireNonNull;

import io.keelson.client.AdminBuilder;
import io.keelson.client.TroubleListener;
import io.keelson.client.threaded.ClientSetup;
import io.keelson.client.threaded.OwnTopics;
import io.keelson.client.threaded.Reach;
import io.keelson.settings.ClientSettings;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Sets up a {@link Table}. */
public final class TableBuilder<K, V> {
    private final AdminBuilder client;
    private final String topic;
    private final Codec<K> keys;
    private final Codec<V> values;
    private @Nullable Path folder;
    private Table.@Nullable Listener<K, V> listener;

    TableBuilder(AdminBuilder client, String topic, Codec<K> keys, Codec<V> values) {
        this.client = client;
        this.topic = OwnTopics.requireName(topic, "A table needs the name of its topic.");
        this.keys = requireNonNull(keys);
        this.values = requireNonNull(values);
    }

    /** Sets one of the settings that all clients have, by its name in {@code docs/settings.md}. */
    public TableBuilder<K, V> set(String name, String value) {
        client.set(name, value);
        return this;
    }

    /** Sets each of those in a map or in {@link Properties}. */
    public TableBuilder<K, V> setAll(Map<?, ?> settings) {
        client.setAll(settings);
        return this;
    }

    /** Tells the listener, in place of the log, why the table's clients are held up. */
    public TableBuilder<K, V> onTrouble(TroubleListener troubleListener) {
        client.onTrouble(troubleListener);
        return this;
    }

    /**
     * Keeps it in RocksDB, in a folder of its own, and not on the heap. It then goes on from where the last one was.
     */
    public TableBuilder<K, V> inFolder(Path path) {
        folder = requireNonNull(path);
        return this;
    }

    /** Tells the listener of each change. It does not hear of what the table's folder held already. */
    public TableBuilder<K, V> onChange(Table.Listener<K, V> changeListener) {
        listener = requireNonNull(changeListener);
        return this;
    }

    /**
     * Starts the table, without waiting for the cluster or for the topic to exist. Close it when you are done.
     *
     * @throws KeelsonException if a setting is wrong, or the folder cannot be used
     */
    public Table<K, V> build() {
        ClientSetup.parse(ClientSettings.CATALOG, client.settings());
        StateFolder locked = folder == null ? null : StateFolder.lock(folder);
        Copy copy;
        try {
            copy = new Copy("table-" + topic, locked);
        } catch (RuntimeException failure) {
            Optional.ofNullable(locked).ifPresent(StateFolder::close);
            throw failure;
        }
        return new FollowedTable<>(copy, topic, keys, values, listener, Reach.of(client), locked).start();
    }
}
