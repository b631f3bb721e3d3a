package io.keelson.console.api;

import io.keelson.client.ConsumerRecord;
import io.keelson.model.UserText;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A record for a page, which may be cut short. */
record ShownRecord(
        int partition,
        long offset,
        long timestamp,
        Optional<Bytes> key,
        Optional<Bytes> value,
        List<ShownHeader> headers,
        int headerCount) {
    private static final int PREVIEW_BYTES = 512;
    private static final int WHOLE_BYTES = 2 << 20;
    private static final int MAX_HEADERS = 100;

    /** The first bytes in base64, and how many there are in all. */
    record Bytes(String base64, int size) {
        static Optional<Bytes> of(byte @Nullable [] bytes, int maxBytes) {
            return Optional.ofNullable(bytes)
                    .map(all -> new Bytes(
                            Base64.getEncoder().encodeToString(Arrays.copyOf(all, Math.min(all.length, maxBytes))),
                            all.length));
        }
    }

    record ShownHeader(String name, Optional<Bytes> value) {}

    static ShownRecord preview(ConsumerRecord<byte[], byte[]> record) {
        return of(record, PREVIEW_BYTES, 0);
    }

    static ShownRecord whole(ConsumerRecord<byte[], byte[]> record) {
        return of(record, WHOLE_BYTES, MAX_HEADERS);
    }

    private static ShownRecord of(ConsumerRecord<byte[], byte[]> record, int maxBytes, int maxHeaders) {
        List<ShownHeader> headers = record.headers().stream()
                .limit(maxHeaders)
                .map(header -> new ShownHeader(
                        UserText.shorten(header.name(), PREVIEW_BYTES),
                        Bytes.of(header.value(), maxBytes / MAX_HEADERS)))
                .toList();
        return new ShownRecord(
                record.partition(),
                record.offset(),
                record.timestampMillis(),
                Bytes.of(record.key(), maxBytes),
                Bytes.of(record.value(), maxBytes),
                headers,
                record.headers().size());
    }
}
