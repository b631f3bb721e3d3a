package io.keelson.state;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The keys from one on, and before another if there is one. */
@SuppressWarnings("ArrayRecordComponent")
record KeyRange(byte[] from, byte @Nullable [] before) {
    static KeyRange ofPrefix(byte[] prefix) {
        for (int length = prefix.length; length > 0; length--) {
            byte[] before = Arrays.copyOf(prefix, length);
            if (++before[length - 1] != 0) {
                return new KeyRange(prefix, before);
            }
        }
        return new KeyRange(prefix, null);
    }

    /** What is left of it after this key. */
    KeyRange after(byte[] key) {
        return new KeyRange(Arrays.copyOf(key, key.length + 1), before);
    }

    boolean endsAfter(byte[] key) {
        return before == null || Entry.KEY_ORDER.compare(key, before) < 0;
    }
}
