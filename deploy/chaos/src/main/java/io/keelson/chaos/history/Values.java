package io.keelson.chaos.history;

import static io.keelson.model.Invariant.check;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The bytes of a write: its number, its size, and filler that follows from both, so that any change to them shows. */
public final class Values {
    public static final int MIN_BYTES = 12;

    /** Stands for bytes that no writer could have sent. */
    static final int GARBLED = -1;

    private static final int FILLER_AT = 8;

    private Values() {}

    public static byte[] of(int write, int sizeBytes) {
        check(sizeBytes >= MIN_BYTES, "a value has room for its number", sizeBytes);
        byte[] value =
                ByteBuffer.allocate(sizeBytes).putInt(write).putInt(sizeBytes).array();
        long state = write;
        for (int i = FILLER_AT; i < sizeBytes; i++) {
            state = state * 6364136223846793005L + 1442695040888963407L;
            // Sixteen letters leave a codec something to do.
            value[i] = (byte) ('a' + (state >>> 60));
        }
        return value;
    }

    /** The number of the write that has these bytes, or {@link #GARBLED}. */
    static int writeOf(byte @Nullable [] value) {
        if (value == null || value.length < MIN_BYTES) {
            return GARBLED;
        }
        int write = ByteBuffer.wrap(value).getInt();
        return write >= 0 && Arrays.equals(value, of(write, value.length)) ? write : GARBLED;
    }
}
