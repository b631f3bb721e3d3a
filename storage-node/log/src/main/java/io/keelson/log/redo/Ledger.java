package io.keelson.log.redo;

import io.keelson.log.disk.DamageException;
import io.keelson.log.disk.Disk;
import io.keelson.log.disk.SmallFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Says which patches count. The others are still in their files, until those are used again.
 *
 * @param firstSequence no file that starts with an earlier frame counts
 * @param revoked for some logs, the sequence before which no patch counts, because the log has been cut or replaced
 */
record Ledger(long firstSequence, SortedMap<String, Long> revoked) {
    static final String FILE_NAME = "ledger";

    private static final SmallFile FORMAT = new SmallFile(0x4b524544, 1); // "KRED"

    static Ledger startingAt(long firstSequence) {
        return new Ledger(firstSequence, new TreeMap<>());
    }

    /** @throws DamageException if it is missing or wrong */
    static Ledger read(Disk disk, Path folder) throws IOException {
        return FORMAT.read(disk, folder.resolve(FILE_NAME), body -> {
            Ledger ledger = startingAt(body.getLong());
            for (int left = body.getInt(); left > 0; left--) {
                ledger.revoked.put(Patch.nameIn(body), body.getLong());
            }
            return ledger;
        });
    }

    void write(Disk disk, Path folder) throws IOException {
        int sizeBytes = Long.BYTES + Integer.BYTES;
        for (String log : revoked.keySet()) {
            sizeBytes += 1 + log.length() + Long.BYTES;
        }
        ByteBuffer body = ByteBuffer.allocate(sizeBytes).putLong(firstSequence).putInt(revoked.size());
        revoked.forEach((log, sequence) -> Patch.putName(body, log).putLong(sequence));
        FORMAT.replace(disk, folder.resolve(FILE_NAME), body.flip());
    }

    boolean counts(String log, long sequence) {
        return sequence >= revoked.getOrDefault(log, firstSequence);
    }

    /** The lowest sequence whose frame is sure to count. */
    long freeSequence() {
        return revoked.values().stream().reduce(firstSequence, Math::max);
    }

    Ledger advancedTo(long sequence, Map<String, Long> revocations) {
        Ledger next = new Ledger(sequence, new TreeMap<>(revoked));
        next.revoked.putAll(revocations);
        next.revoked.values().removeIf(before -> before <= sequence);
        return next;
    }
}
