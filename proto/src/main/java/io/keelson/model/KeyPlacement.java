package io.keelson.model;

/** Chooses a key's partition by the 32-bit MurmurHash2 with the seed that Kafka's clients use, so that both agree. */
public final class KeyPlacement {
    private static final int SEED = 0x9747b28c;
    private static final int MULTIPLIER = 0x5bd1e995;

    private KeyPlacement() {}

    public static int partitionOf(byte[] key, int partitionCount) {
        return (hash(key) & Integer.MAX_VALUE) % partitionCount;
    }

    private static int hash(byte[] key) {
        int tailBytes = key.length % Integer.BYTES;
        int tailAt = key.length - tailBytes;
        int hash = SEED ^ key.length;
        for (int at = 0; at < tailAt; at += Integer.BYTES) {
            int word = littleEndian(key, at, Integer.BYTES) * MULTIPLIER;
            hash = (hash * MULTIPLIER) ^ ((word ^ (word >>> 24)) * MULTIPLIER);
        }
        if (tailBytes > 0) {
            hash = (hash ^ littleEndian(key, tailAt, tailBytes)) * MULTIPLIER;
        }
        hash = (hash ^ (hash >>> 13)) * MULTIPLIER;
        return hash ^ (hash >>> 15);
    }

    private static int littleEndian(byte[] bytes, int at, int count) {
        int word = 0;
        for (int i = 0; i < count; i++) {
            word |= (bytes[at + i] & 0xFF) << (Byte.SIZE * i);
        }
        return word;
    }
}
