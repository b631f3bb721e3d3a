package io.keelson.state;

import java.util.Arrays;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** A key and its value, or null for its deletion. Nobody changes the arrays. */
@SuppressWarnings("ArrayRecordComponent")
record Entry(byte[] key, byte @Nullable [] value) {
    static final Comparator<byte[]> KEY_ORDER = Arrays::compareUnsigned;

    /** About what it takes on the heap, in a map. */
    long sizeBytes() {
        return 100L + key.length + (value == null ? 0 : value.length);
    }
}
