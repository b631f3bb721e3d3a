package io.keelson.client.fetch;

import io.keelson.client.OffsetReset;
import io.keelson.proto.v1.Isolation;
import io.keelson.settings.ConsumerSettings;
import io.keelson.settings.Settings;
import java.util.Locale;
import java.util.Optional;

/** The values of {@link ConsumerSettings} that the core uses. */
public record ConsumerOptions(
        OffsetReset reset,
        int maxPollRecords,
        int minBytes,
        int maxWaitMillis,
        int partitionBytes,
        int totalBytes,
        boolean failsOnMissedTombstones,
        Isolation isolation) {
    public static ConsumerOptions from(Settings settings) {
        return new ConsumerOptions(
                OffsetReset.valueOf(
                        settings.get(ConsumerSettings.AUTO_OFFSET_RESET).toUpperCase(Locale.ROOT)),
                settings.get(ConsumerSettings.MAX_POLL_RECORDS),
                settings.get(ConsumerSettings.FETCH_MIN_BYTES),
                settings.get(ConsumerSettings.FETCH_MAX_WAIT_MS),
                settings.get(ConsumerSettings.MAX_PARTITION_FETCH_BYTES),
                settings.get(ConsumerSettings.FETCH_MAX_BYTES),
                settings.get(ConsumerSettings.FAIL_ON_MISSED_TOMBSTONES),
                Isolation.valueOf(settings.get(ConsumerSettings.ISOLATION_LEVEL).toUpperCase(Locale.ROOT)));
    }

    /** Where {@code auto.offset.reset} leads, if anywhere. */
    Optional<OffsetTarget> resetTarget() {
        return switch (reset) {
            case LATEST -> Optional.of(OffsetTarget.END);
            case EARLIEST -> Optional.of(OffsetTarget.BEGINNING);
            case NONE -> Optional.empty();
        };
    }
}
