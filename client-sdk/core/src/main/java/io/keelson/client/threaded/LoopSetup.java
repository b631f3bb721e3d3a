package io.keelson.client.threaded;

import io.keelson.client.ConsumerBuilder;
import io.keelson.client.Deserializer;
import io.keelson.client.KeelsonException;
import io.keelson.client.Producer;
import io.keelson.client.ProducerBuilder;
import io.keelson.client.Reason;
import io.keelson.client.Serializer;
import io.keelson.client.TroubleListener;
import io.keelson.client.group.GroupOptions;
import io.keelson.client.produce.ProducerOptions;
import io.keelson.settings.ConsumerSettings;
import io.keelson.settings.ProducerSettings;
import io.keelson.settings.Setting;
import io.keelson.settings.Settings;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The clients of a {@link TransactionalLoop}: the settings that it needs of them, and its own defaults. Immutable. */
public final class LoopSetup {
    /** A crashed loop's open transaction holds its readers up for this long. */
    private static final String TRANSACTION_TIMEOUT_MILLIS = "10000";

    private final Settings reading;
    private final Settings writing;
    private final @Nullable TroubleListener readingListener;
    private final @Nullable TroubleListener writingListener;

    private LoopSetup(
            Settings reading, Settings writing, ConsumerBuilder<?, ?> consumer, ProducerBuilder<?, ?> producer) {
        this.reading = reading;
        this.writing = writing;
        this.readingListener = consumer.troubleListener().orElse(null);
        this.writingListener = producer.troubleListener().orElse(null);
    }

    /** Throws {@link KeelsonException} if a setting is wrong, or would break the guarantee. */
    public static LoopSetup of(ConsumerBuilder<?, ?> consumer, ProducerBuilder<?, ?> producer) {
        return of(consumer, Map.of(), Map.of(), producer);
    }

    /** The same, with more settings that the consumer must have or leave out, and more defaults for it. */
    public static LoopSetup of(
            ConsumerBuilder<?, ?> consumer,
            Map<Setting<?>, String> needs,
            Map<Setting<?>, String> defaults,
            ProducerBuilder<?, ?> producer) {
        Map<String, String> forConsumer = new TreeMap<>(consumer.settings());
        insist(forConsumer, ConsumerSettings.ISOLATION_LEVEL, "read_committed");
        insist(forConsumer, ConsumerSettings.ENABLE_AUTO_COMMIT, "false");
        needs.forEach((setting, value) -> insist(forConsumer, setting, value));
        defaults.forEach((setting, value) -> forConsumer.putIfAbsent(setting.name(), value));
        forConsumer.putIfAbsent(ConsumerSettings.AUTO_OFFSET_RESET.name(), "earliest");
        Settings reading = ClientSetup.parse(ConsumerSettings.CATALOG, forConsumer);
        String group = reading.find(ConsumerSettings.GROUP_ID)
                .orElseThrow(() -> new KeelsonException(
                        Reason.INVALID_SETTING, "This loop keeps its place in a group. Give its consumer a group.id."));

        // The group fences a loop that has lost its partitions, so any id is safe. A lasting one ends its
        // predecessor's transaction sooner.
        String instance = reading.find(ConsumerSettings.GROUP_INSTANCE_ID)
                .orElseGet(() -> UUID.randomUUID().toString());
        Map<String, String> forProducer = new TreeMap<>(producer.settings());
        forProducer.putIfAbsent(ProducerSettings.TRANSACTIONAL_ID.name(), group + "/" + instance);
        forProducer.putIfAbsent(ProducerSettings.TRANSACTION_TIMEOUT_MS.name(), TRANSACTION_TIMEOUT_MILLIS);
        Settings writing = ClientSetup.parse(ProducerSettings.CATALOG, forProducer);
        ProducerOptions.from(writing); // It refuses what transactions cannot work with.
        return new LoopSetup(reading, writing, consumer, producer);
    }

    public String groupId() {
        return reading.get(ConsumerSettings.GROUP_ID);
    }

    String transactionalId() {
        return writing.get(ProducerSettings.TRANSACTIONAL_ID);
    }

    public <K, V> ThreadedConsumer<K, V> consumer(Deserializer<K> keys, Deserializer<V> values) {
        return new ThreadedConsumer<>(reading, GroupOptions.forExactlyOnce(reading), keys, values, readingListener);
    }

    /** A producer like the loop's own, but outside its transactions. */
    public <K, V> Producer<K, V> plainProducer(Serializer<K> keys, Serializer<V> values) {
        SortedMap<String, String> plain = new TreeMap<>(writing.given());
        plain.remove(ProducerSettings.TRANSACTIONAL_ID.name());
        return new ThreadedProducer<>(new Settings(plain), keys, values, writingListener);
    }

    /** The loop gets its work from the supplier when it is run. */
    public <K, V, L, W> TransactionalLoop<K, V, L, W> loop(
            Collection<String> topics, Serializer<L> keys, Serializer<W> values, Supplier<LoopWork<K, V, L, W>> work) {
        int timeoutMillis = Math.min(
                writing.get(ProducerSettings.TRANSACTION_TIMEOUT_MS),
                reading.get(ConsumerSettings.MAX_POLL_INTERVAL_MS));
        return new TransactionalLoop<>(
                work,
                List.copyOf(topics),
                () -> new ThreadedProducer<>(writing, keys, values, writingListener),
                Duration.ofMillis(timeoutMillis));
    }

    private static void insist(Map<String, String> settings, Setting<?> setting, String value) {
        String given = settings.put(setting.name(), value);
        if (given != null && !given.strip().equalsIgnoreCase(value)) {
            throw new KeelsonException(
                    Reason.INVALID_SETTING, "This loop needs %s=%s. Leave that setting out.".formatted(setting, value));
        }
    }
}
