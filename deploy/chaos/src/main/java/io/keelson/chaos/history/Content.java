package io.keelson.chaos.history;

import static io.keelson.model.Invariant.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.batch.RecordHeader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a write holds, apart from its number. A tombstone has no value to carry that number, so a header does.
 *
 * @param key a number below {@link #KEYS}, or {@link #NO_KEY}
 * @param valueBytes 0 for a tombstone
 */
public record Content(int key, int valueBytes) {
    public static final int NO_KEY = -1;
    public static final int KEYS = (1 << 20) - 1;

    private static final int SIZE_BITS = 11;
    private static final int MAX_VALUE_BYTES = (1 << SIZE_BITS) - 1;

    /** More than the header of a batch, the framing of a codec, and a record's key and header take together. */
    private static final int MAX_OVERHEAD_BYTES = 140;

    public Content {
        check(key >= NO_KEY && key < KEYS && valueBytes <= MAX_VALUE_BYTES, "a content fits an int", key);
        check(valueBytes > 0 || key != NO_KEY, "a tombstone has a key", key);
    }

    public static Content tombstone(int key) {
        return new Content(key, 0);
    }

    public byte @Nullable [] keyBytes() {
        return hasKey() ? ("k" + key).getBytes(UTF_8) : null;
    }

    public byte @Nullable [] valueOf(int write) {
        return isTombstone() ? null : Values.of(write, valueBytes);
    }

    public List<RecordHeader> headersOf(int write) {
        return isTombstone() ? List.of(new RecordHeader("write", Values.of(write, Values.MIN_BYTES))) : List.of();
    }

    boolean hasKey() {
        return key != NO_KEY;
    }

    boolean isTombstone() {
        return valueBytes == 0;
    }

    /** The most that the write can take in a segment. */
    int maxStoredBytes() {
        return valueBytes + MAX_OVERHEAD_BYTES;
    }

    int pack() {
        return (key + 1) << SIZE_BITS | valueBytes;
    }

    static Content unpack(int packed) {
        return new Content((packed >>> SIZE_BITS) - 1, packed & MAX_VALUE_BYTES);
    }
}
