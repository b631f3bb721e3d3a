package io.keelson.client.threaded;

import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import io.keelson.client.produce.ProducerOptions;
import io.keelson.settings.ConsumerSettings;
import io.keelson.settings.ProducerSettings;
import io.keelson.settings.Setting;
import io.keelson.settings.Settings;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;

/** The settings that an {@link io.keelson.client.ExactlyOnceLoop} needs of its clients, and its own defaults. */
public final class LoopSetup {
    /** A crashed loop's open transaction holds its readers up for this long. */
    private static final String TRANSACTION_TIMEOUT_MILLIS = "10000";

    private LoopSetup() {}

    /**
     * Adds to the settings, and returns how long the loop may take over a poll before it is aborted or removed.
     *
     * @throws KeelsonException if one is wrong, or would break the guarantee
     */
    public static Duration complete(Map<String, String> consumer, Map<String, String> producer) {
        insist(consumer, ConsumerSettings.ISOLATION_LEVEL, "read_committed");
        insist(consumer, ConsumerSettings.ENABLE_AUTO_COMMIT, "false");
        consumer.putIfAbsent(ConsumerSettings.AUTO_OFFSET_RESET.name(), "earliest");
        Settings reading = ClientSetup.parse(ConsumerSettings.CATALOG, consumer);
        String group = reading.find(ConsumerSettings.GROUP_ID)
                .orElseThrow(() -> new KeelsonException(
                        Reason.INVALID_SETTING,
                        "An exactly-once loop keeps its place in a group. Give its consumer a group.id."));

        // The group fences a loop that has lost its partitions, so any id is safe. A lasting one ends its
        // predecessor's transaction sooner.
        String instance = reading.find(ConsumerSettings.GROUP_INSTANCE_ID)
                .orElseGet(() -> UUID.randomUUID().toString());
        producer.putIfAbsent(ProducerSettings.TRANSACTIONAL_ID.name(), group + "/" + instance);
        producer.putIfAbsent(ProducerSettings.TRANSACTION_TIMEOUT_MS.name(), TRANSACTION_TIMEOUT_MILLIS);
        ProducerOptions writing = ProducerOptions.from(ClientSetup.parse(ProducerSettings.CATALOG, producer));
        return Duration.ofMillis(
                Math.min(writing.transactionTimeoutMillis(), reading.get(ConsumerSettings.MAX_POLL_INTERVAL_MS)));
    }

    private static void insist(Map<String, String> settings, Setting<?> setting, String value) {
        String given = settings.put(setting.name(), value);
        if (given != null && !given.strip().equalsIgnoreCase(value)) {
            throw new KeelsonException(
                    Reason.INVALID_SETTING,
                    "An exactly-once loop needs %s=%s. Leave that setting out.".formatted(setting, value));
        }
    }
}
