package io.keelson.log;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the records that have a later one with the same key, in bounded memory and in time proportional to their
 * number. A key is known by its whole SHA-256 digest.
 *
 * <p>Keys go into a table. Whenever that is full it is emptied into chains in a scratch file, a key's chain being
 * chosen by its digest. In the end each chain goes through the table alone, and whatever does not fit forms a new
 * chain. For disk jobs.
 */
final class KeySieve {
    private static final int MIN_BLOCK_BYTES = 4 << 10;
    private static final int MAX_BLOCK_BYTES = 256 << 10;

    private final Spill spill;
    private final KeyTable table;
    private final int chainCount;
    private final int blockBytes;
    private final MessageDigest sha256 = newSha256();
    private final long[] entry = new long[KeyTable.ENTRY_LONGS];
    private final List<Spill.Chain> chains = new ArrayList<>();

    private Spill.@Nullable Chain leftovers;
    private boolean isSettling;

    /** @param superseded is given the numbers of those records, in no order */
    KeySieve(Spill spill, int bufferBytes, long recordCount, LongConsumer superseded) {
        int blocksBytes = bufferBytes / 6;
        this.spill = spill;
        table = new KeyTable(Math.min(recordCount, KeyTable.keysIn(bufferBytes - blocksBytes)), superseded);
        // A tenth to spare, so that chance seldom gives a chain more keys than the table holds.
        chainCount = (int)
                Math.min(recordCount * 11 / 10 / table.capacity() + 1, Math.max(2, blocksBytes / MIN_BLOCK_BYTES));
        blockBytes = Math.min(MAX_BLOCK_BYTES, blocksBytes / chainCount);
    }

    long movedBytes() {
        return spill.movedBytes();
    }

    void add(ByteBuffer key, long recordNumber) throws IOException {
        sha256.update(key);
        ByteBuffer digest = ByteBuffer.wrap(sha256.digest());
        for (int i = 0; i < KeyTable.DIGEST_LONGS; i++) {
            entry[i] = digest.getLong();
        }
        entry[KeyTable.DIGEST_LONGS] = recordNumber;
        add(entry);
    }

    /** Takes a digest, followed by a record's number. */
    void add(long[] digested) throws IOException {
        while (!table.offer(digested)) {
            spillTable();
        }
    }

    /** Call this after the last record, until it says that all have been compared. */
    boolean settle() throws IOException {
        if (chains.isEmpty()) {
            return true;
        }
        if (!isSettling) {
            isSettling = true;
            spillTable();
        } else if (!chains.get(chains.size() - 1).takeBlock(this::compare)) {
            table.clear();
            chains.remove(chains.size() - 1);
            if (leftovers != null) {
                chains.add(leftovers);
                leftovers = null;
            }
        }
        return false;
    }

    /** A full table stays full, so a key's records are either all compared now, or all left over. */
    private void compare(long[] spilled) throws IOException {
        if (!table.offer(spilled)) {
            if (leftovers == null) {
                leftovers = spill.newChain(blockBytes);
            }
            leftovers.add(spilled);
        }
    }

    private void spillTable() throws IOException {
        while (chains.size() < chainCount) {
            chains.add(spill.newChain(blockBytes));
        }
        table.forEach(held -> chains.get(Math.floorMod(held[1], chainCount)).add(held));
        table.clear();
    }

    private static MessageDigest newSha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java platform has SHA-256", e);
        }
    }
}
