package io.keelson.state;

import static java.util.Objects.requireNonNull;

import io.keelson.client.ConsumerBuilder;
import io.keelson.client.ProducerBuilder;
import io.keelson.client.Serializers;
import io.keelson.client.threaded.LoopSetup;
import io.keelson.client.threaded.OwnTopics;
import io.keelson.client.threaded.Reach;
import io.keelson.model.Limits;
import io.keelson.settings.ConsumerSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Sets up a {@link StatefulProcessor}. */
public final class ProcessorBuilder<K, V, L, W> {
    private static final Duration LONGEST_COMMIT_INTERVAL = Duration.ofSeconds(10);

    private final ConsumerBuilder<K, V> consumer;
    private final List<String> inputs;
    private final ProducerBuilder<L, W> producer;
    private final Map<String, Store<?, ?>> stores = new LinkedHashMap<>();
    private Path folder = Path.of("keelson-state");
    private int standbys;
    private long cacheBytes = 16 << 20;
    private Duration commitInterval = Duration.ofMillis(100);
    private Duration unusedCopyLife = Duration.ofMinutes(1);
    private Guarantee output = Guarantee.EXACTLY_ONCE;
    private RestoreListener listener = new RestoreListener() {};

    ProcessorBuilder(ConsumerBuilder<K, V> consumer, List<String> inputs, ProducerBuilder<L, W> producer) {
        this.consumer = consumer;
        this.inputs = inputs;
        this.producer = producer;
    }

    /** Adds a store. */
    public ProcessorBuilder<K, V, L, W> store(Store<?, ?> store) {
        require(
                stores.putIfAbsent(store.name(), store) == null,
                "Two stores are named " + store.name() + ". Rename one.");
        return this;
    }

    /**
     * Keeps the files under {@code FOLDER/APPLICATION}. The default is {@code keelson-state}, in the working folder.
     */
    public ProcessorBuilder<K, V, L, W> stateFolder(Path path) {
        folder = requireNonNull(path);
        return this;
    }

    /** How many other instances keep a warm copy of each partition's stores. The default is 0. */
    public ProcessorBuilder<K, V, L, W> standbys(int count) {
        require(
                count >= 0 && count <= Limits.MAX_STANDBYS,
                "A partition cannot have %d standbys. Give 0 to %d.".formatted(count, Limits.MAX_STANDBYS));
        standbys = count;
        return this;
    }

    /** A transaction ends with the record that takes its updates to this size on the heap. The default is 16 MiB. */
    public ProcessorBuilder<K, V, L, W> cacheBytes(long sizeBytes) {
        require(sizeBytes > 0, "The cache cannot have " + sizeBytes + " bytes. Give 1 to commit after each update.");
        cacheBytes = sizeBytes;
        return this;
    }

    /**
     * The least time from one transaction to the next, unless there is a backlog. A longer one merges more updates, and
     * delays the output. The default is 100 ms.
     */
    public ProcessorBuilder<K, V, L, W> commitInterval(Duration interval) {
        require(
                !interval.isNegative() && interval.compareTo(LONGEST_COMMIT_INTERVAL) <= 0,
                "The commit interval cannot be " + interval + ". Give 0 to 10 s.");
        commitInterval = interval;
        return this;
    }

    /**
     * How long a copy is kept up to date once the group has no use for it, before it is deleted. The default is 1 min.
     */
    public ProcessorBuilder<K, V, L, W> keepUnusedCopies(Duration time) {
        require(!time.isNegative(), "Copies cannot be kept for " + time + ". Give zero or more.");
        unusedCopyLife = time;
        return this;
    }

    /** The default is {@link Guarantee#EXACTLY_ONCE}. */
    public ProcessorBuilder<K, V, L, W> outputGuarantee(Guarantee guarantee) {
        output = requireNonNull(guarantee);
        return this;
    }

    /** Tells the listener of restores, beside the log. What it throws ends the processor. */
    public ProcessorBuilder<K, V, L, W> onRestore(RestoreListener restoreListener) {
        listener = requireNonNull(restoreListener);
        return this;
    }

    /**
     * Sets the processor up from the builders as they are now, and starts nothing.
     *
     * @throws KeelsonException if there is no group, or a setting would break the guarantee
     */
    public StatefulProcessor build(StatefulProcessor.Step<K, V, L, W> step) {
        LoopSetup setup = LoopSetup.of(
                consumer,
                Map.of(ConsumerSettings.GROUP_REMOTE_ASSIGNOR, "range"),
                Map.of(ConsumerSettings.MAX_POLL_RECORDS, "10000"),
                producer);
        String application = StateFolder.requireName("A processor's group.id", setup.groupId());
        stores.values()
                .forEach(store -> OwnTopics.requireName(
                        store.changelogOf(application), "Shorten the group.id or the store's name."));
        ProcessorOptions options = new ProcessorOptions(
                application,
                inputs,
                List.copyOf(stores.values()),
                folder,
                standbys,
                cacheBytes,
                commitInterval,
                unusedCopyLife,
                output,
                listener);
        Processing.Program<K, V, L, W> program = new Processing.Program<>(
                consumer.keyDeserializer(),
                consumer.valueDeserializer(),
                producer.keySerializer(),
                producer.valueSerializer(),
                requireNonNull(step, "step"));
        Reach reach = Reach.of(consumer);
        return new StatefulProcessor(setup.loop(
                inputs,
                Serializers.bytes(),
                Serializers.bytes(),
                () -> Processing.open(options, program, setup, reach)));
    }

    private static void require(boolean holds, String causeAndRemedy) {
        if (!holds) {
            throw new IllegalArgumentException(causeAndRemedy);
        }
    }
}
