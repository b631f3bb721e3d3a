package io.keelson.log;

import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongConsumer;

/** The number of the latest record of each of a bounded set of keys, in one array. Belongs to one thread at a time. */
final class KeyTable {
    static final int DIGEST_LONGS = 4;

    /** An entry is a key's digest, and then a record's number. */
    static final int ENTRY_LONGS = DIGEST_LONGS + 1;

    private static final long VACANT = -1;

    /** Takes entries, each in an array that is used again for the next. */
    interface Sink {
        void accept(long[] entry) throws IOException;
    }

    private final int capacity;
    private final int slotCount;
    private final long[] slots;
    private final LongConsumer superseded;
    private int size;

    /** @param superseded is given the lower number whenever two entries have the same digest */
    KeyTable(long keys, LongConsumer superseded) {
        this.superseded = superseded;
        capacity = Math.toIntExact(Math.max(1, keys));
        slotCount = capacity + capacity / 3 + 1;
        slots = new long[slotCount * ENTRY_LONGS];
        clear();
    }

    /** How many keys a table of this size holds. A quarter of its slots stay vacant, which keeps searches short. */
    static int keysIn(int sizeBytes) {
        return sizeBytes / (ENTRY_LONGS * Long.BYTES) * 3 / 4;
    }

    int capacity() {
        return capacity;
    }

    /** False, with nothing changed, if the key is new and the table is full. */
    boolean offer(long[] entry) {
        int at = Math.floorMod(entry[0], slotCount) * ENTRY_LONGS;
        for (; slots[at + DIGEST_LONGS] != VACANT; at = at + ENTRY_LONGS == slots.length ? 0 : at + ENTRY_LONGS) {
            if (slots[at] == entry[0] && Arrays.equals(slots, at, at + DIGEST_LONGS, entry, 0, DIGEST_LONGS)) {
                long held = slots[at + DIGEST_LONGS];
                superseded.accept(Math.min(held, entry[DIGEST_LONGS]));
                slots[at + DIGEST_LONGS] = Math.max(held, entry[DIGEST_LONGS]);
                return true;
            }
        }
        if (size == capacity) {
            return false;
        }
        System.arraycopy(entry, 0, slots, at, ENTRY_LONGS);
        size++;
        return true;
    }

    void forEach(Sink sink) throws IOException {
        long[] entry = new long[ENTRY_LONGS];
        for (int at = 0; at < slots.length; at += ENTRY_LONGS) {
            if (slots[at + DIGEST_LONGS] != VACANT) {
                System.arraycopy(slots, at, entry, 0, ENTRY_LONGS);
                sink.accept(entry);
            }
        }
    }

    void clear() {
        Arrays.fill(slots, VACANT);
        size = 0;
    }
}
