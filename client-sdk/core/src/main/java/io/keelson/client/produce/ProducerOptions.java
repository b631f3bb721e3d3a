package io.keelson.client.produce;

import io.keelson.batch.Compression;
import io.keelson.client.Acks;
import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import io.keelson.model.Limits;
import io.keelson.settings.ProducerSettings;
import io.keelson.settings.Settings;
import java.util.Optional;

/** The values of {@link ProducerSettings} that the core uses, with those that depend on each other worked out. */
public record ProducerOptions(
        Acks acks,
        boolean isIdempotent,
        int retries,
        int maxInFlight,
        int lingerMillis,
        int batchSizeBytes,
        Compression compression,
        long bufferBytes,
        int deliveryTimeoutMillis,
        Optional<String> transactionalId,
        int transactionTimeoutMillis) {
    /**
     * Reads the settings.
     *
     * @throws KeelsonException if they contradict each other
     */
    public static ProducerOptions from(Settings settings) {
        Acks acks = switch (settings.get(ProducerSettings.ACKS)) {
            case "0" -> Acks.NONE;
            case "1" -> Acks.LEADER;
            default -> Acks.ALL;
        };
        int retries = settings.get(ProducerSettings.RETRIES);
        boolean canBeIdempotent = acks == Acks.ALL && retries > 0;
        boolean isIdempotent =
                settings.find(ProducerSettings.ENABLE_IDEMPOTENCE).orElse(canBeIdempotent);
        Optional<String> transactionalId = settings.find(ProducerSettings.TRANSACTIONAL_ID);
        require(
                transactionalId.isEmpty() || (canBeIdempotent && isIdempotent),
                "transactional.id needs acks=all, enable.idempotence=true, and retries above 0. "
                        + "Leave those three out: they are the defaults.");
        require(
                canBeIdempotent || !isIdempotent,
                "enable.idempotence needs acks=all, and retries above 0. Change those, or leave"
                        + " enable.idempotence out.");
        int lingerMillis = settings.get(ProducerSettings.LINGER_MS);
        int deliveryTimeoutMillis = settings.get(ProducerSettings.DELIVERY_TIMEOUT_MS);
        require(
                deliveryTimeoutMillis > lingerMillis,
                "delivery.timeout.ms must be more than linger.ms. Raise the one or lower the other.");
        return new ProducerOptions(
                acks,
                isIdempotent,
                retries,
                settings.find(ProducerSettings.MAX_IN_FLIGHT).orElse(isIdempotent ? Limits.MAX_BATCHES_IN_FLIGHT : 1),
                lingerMillis,
                settings.get(ProducerSettings.BATCH_SIZE),
                settings.get(ProducerSettings.COMPRESSION_TYPE),
                settings.get(ProducerSettings.BUFFER_MEMORY),
                deliveryTimeoutMillis,
                transactionalId,
                settings.get(ProducerSettings.TRANSACTION_TIMEOUT_MS));
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new KeelsonException(Reason.INVALID_SETTING, otherwise);
        }
    }
}
