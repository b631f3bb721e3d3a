package io.keelson.client;

import static java.util.Objects.requireNonNull;

import io.keelson.settings.ClientSettings;
import io.keelson.settings.Setting;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the builders of all clients share. A later value for a setting replaces an earlier one. Names and values are
 * checked by {@code build}, which throws {@link Reason#INVALID_SETTING} and suggests the nearest name.
 *
 * @param <B> the builder itself
 */
public abstract sealed class ClientBuilder<B extends ClientBuilder<B>>
        permits ProducerBuilder, ConsumerBuilder, AdminBuilder {
    final Map<String, String> settings = new TreeMap<>();

    @Nullable
    TroubleListener troubleListener;

    ClientBuilder() {}

    abstract B self();

    /** Sets any setting, by its name in {@code docs/settings.md}. */
    public B set(String name, String value) {
        settings.put(name, requireNonNull(value, name));
        return self();
    }

    /** Sets every setting in a map or in {@link Properties}. A value may be text, a number, a class or a list. */
    public B setAll(Map<?, ?> values) {
        if (values instanceof Properties properties) {
            // Only this view includes the defaults that the properties were made with.
            properties.stringPropertyNames().forEach(name -> put(name, properties.getProperty(name)));
        }
        values.forEach(this::put);
        return self();
    }

    /** Sets {@code client.id}, which names the client's threads and warnings. */
    public B clientId(String id) {
        return set(ClientSettings.CLIENT_ID, id);
    }

    /** Sets {@code default.api.timeout.ms}: how long a call that asks the cluster something keeps trying. */
    public B apiTimeout(Duration timeout) {
        return set(ClientSettings.DEFAULT_API_TIMEOUT_MS, timeout.toMillis());
    }

    /** Tells the listener, in place of the log, why the client is held up while it retries. */
    public B onTrouble(TroubleListener listener) {
        troubleListener = listener;
        return self();
    }

    /** A copy of the settings that have been given so far. */
    public Map<String, String> settings() {
        return Collections.unmodifiableMap(new TreeMap<>(settings));
    }

    /** What {@link #onTrouble} was given. */
    public Optional<TroubleListener> troubleListener() {
        return Optional.ofNullable(troubleListener);
    }

    B set(Setting<?> setting, Object value) {
        return set(setting.name(), value.toString());
    }

    private void put(Object name, Object value) {
        // Properties.load leaves a file's byte order mark on the first name, or on a comment that it then takes for
        // one.
        String text = name.toString();
        String bare = text.replaceFirst("^(\uFEFF|\u00EF\u00BB\u00BF)", "");
        if (bare.equals(text) || !bare.matches("([#!].*)?")) {
            set(bare, textOf(requireNonNull(value, bare)));
        }
    }

    private static String textOf(Object value) {
        if (value instanceof Collection<?> items) {
            return items.stream().map(String::valueOf).collect(Collectors.joining(","));
        }
        return value instanceof Class<?> type ? type.getName() : value.toString();
    }
}
