package io.keelson.batch;

import java.nio.ByteBuffer;

/** Zigzag variable-length integers, as the records of a batch use them. */
final class Varints {
    private Varints() {}

    static int sizeOf(long value) {
        int bits = Long.SIZE - Long.numberOfLeadingZeros(zigzag(value) | 1);
        return (bits + 6) / 7;
    }

    static void put(ByteBuffer buffer, long value) {
        long rest = zigzag(value);
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            buffer.put((byte) (rest | 0x80));
        }
        buffer.put((byte) rest);
    }

    static long getLong(ByteBuffer buffer) {
        return get(buffer, Long.SIZE);
    }

    static int getInt(ByteBuffer buffer) {
        long value = get(buffer, Integer.SIZE);
        if (value != (int) value) {
            throw RecordCursor.malformed("a number does not fit in 32 bits");
        }
        return (int) value;
    }

    private static long get(ByteBuffer buffer, int bits) {
        long encoded = 0;
        for (int shift = 0; shift < bits && buffer.hasRemaining(); shift += 7) {
            byte next = buffer.get();
            encoded |= (long) (next & 0x7F) << shift;
            if (next >= 0) {
                return (encoded >>> 1) ^ -(encoded & 1);
            }
        }
        throw RecordCursor.malformed("a number is cut off or too long");
    }

    private static long zigzag(long value) {
        return (value << 1) ^ (value >> 63);
    }
}
