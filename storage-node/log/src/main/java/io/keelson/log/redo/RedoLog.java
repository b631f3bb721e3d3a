package io.keelson.log.redo;

import static io.keelson.model.Invariant.checkAtMost;

import io.keelson.log.disk.Disk;
import io.keelson.log.disk.DiskFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes what many logs have written to their segments durable with one sync, of a copy. A log then owes its segment a
 * force, and a file here is used again once nothing in it is owed. Shared by the disk threads.
 *
 * <p>It is only ever a short cut. When it is full or fails, a log forces its own segment at once.
 *
 * <p>Invariant: a patch that counts holds the bytes that its segment should have, or its segment does not exist. So a
 * log that has been cut or replaced has its patches revoked before it is written again.
 */
public final class RedoLog {
    private static final Logger LOG = LoggerFactory.getLogger(RedoLog.class);
    private static final Place START = new Place("", 0);

    /** Bounds how long one disk job, and so the ledger, is held up. */
    private static final int MAX_LOGS_PAID_AT_ONCE = 128;

    private final Disk disk;
    private final Path dataFolder;
    private final int maxFrameBytes;
    private final LongPredicate takeSpace;

    /** Held while the ledger is replaced, and taken before this. */
    private final Object ledgerLock = new Object();

    private volatile Ledger ledger;
    private volatile boolean isLedgerStored;
    private volatile long overdueSequence;
    private volatile boolean isFailing;

    /** The logs that are online or being recovered, and so force their own segments. */
    private final Set<String> tended = ConcurrentHashMap.newKeySet();

    /** Others, whose patches may be missing from the page cache, or be in pages that a failed force marked clean. */
    private final Set<String> doubtful = ConcurrentHashMap.newKeySet();

    /** The segments that the start wrote to, until their log is recovered. */
    private final Map<String, Set<Path>> redone;

    // Guarded by this.
    private final Ring ring;
    private final Debts debts;

    private final Map<String, Long> revocations = new HashMap<>();
    private long nextSequence;

    /**
     * @param sizeBytes the most that its files may take together
     * @param takeSpace says whether they may grow by some bytes
     */
    public RedoLog(Playback found, long sizeBytes, LongPredicate takeSpace, RandomGenerator random) {
        long fileBytes = sizeBytes / RedoFiles.SLOTS / Frame.BLOCK_BYTES * Frame.BLOCK_BYTES;
        this.disk = found.disk;
        this.dataFolder = found.dataFolder;
        this.maxFrameBytes = (int) Math.min(fileBytes, Frame.MAX_BYTES);
        this.takeSpace = takeSpace;
        this.ledger = found.files.ledger().orElse(Ledger.startingAt(found.freeSequence));
        this.isLedgerStored = found.files.ledger().isPresent();
        this.ring = new Ring(found, fileBytes, random);
        this.debts = found.debts;
        this.redone = new ConcurrentHashMap<>(found.written);
        this.doubtful.addAll(found.failed);
        this.nextSequence = found.freeSequence;
    }

    /** The most that one append may hold, with the overhead of its patches. It does not block. */
    public int maxAppendBytes() {
        return maxFrameBytes - Frame.HEADER_BYTES;
    }

    /** A log that owes a frame before this one should force its segment now. It does not block. */
    public long overdueSequence() {
        return overdueSequence;
    }

    /** Returns the frame's sequence once the patches are durable, or empty if they may not be. */
    public OptionalLong append(List<Patch> patches) {
        try {
            if (!isLedgerStored) {
                updateLedger();
            }
            return appendAndForce(patches);
        } catch (IOException cause) {
            report(cause);
            return OptionalLong.empty();
        }
    }

    /** The log has forced all that its patches hold, up to and including those of this frame. */
    public synchronized void onForced(String log, long sequence) {
        debts.settle(log, sequence);
    }

    /** The log's folder has durably gone, so nothing is owed to it. */
    public synchronized void onRemoved(String log) {
        debts.settle(log, Long.MAX_VALUE);
        doubtful.remove(log);
    }

    /** The log has stopped, or could not be opened, so it will force nothing more. It does not block. */
    public void onOffline(String log) {
        doubtful.add(log);
        tended.remove(log);
    }

    /** Makes the patches of a log that is offline durable in its segments, if the disk allows. */
    public void payFor(String log) {
        synchronized (this) {
            if (!debts.owes(log)) {
                return;
            }
        }
        // Logs tend to fail together, and one reading of the files serves them all.
        payAmong(() ->
                Stream.concat(Stream.of(log), debts.owingBefore(Long.MAX_VALUE).filter(doubtful::contains)));
    }

    /** Writes the log's patches again, if the start could not, or if a failed force may have dropped them since. */
    public void prepareToRecover(String log) throws IOException {
        synchronized (this) {
            tended.add(log);
            if (!doubtful.remove(log) || !debts.owes(log)) {
                return;
            }
        }
        // With the lock held no file is retired, and so none is overwritten.
        synchronized (ledgerLock) {
            Replay.of(Set.of(log), disk, dataFolder).requireSuccess();
        }
    }

    /** The log has been recovered or cut, is durable up to the place, and will be written from there. */
    public void onRestored(String log, Place end) throws IOException {
        forceSealed(log, end);
        synchronized (this) {
            debts.settle(log, Long.MAX_VALUE);
            if (!debts.reachesPast(log, end)) {
                return;
            }
            revocations.put(log, nextSequence);
        }
        updateLedger();
    }

    /** Call this before other files take the place of the log's. */
    public void revoke(String log) throws IOException {
        onRestored(log, START);
    }

    /** Frees the files in which nothing is owed. If that fails, they stay in use until the next call. */
    public void retire() {
        if (overdueSequence == Long.MAX_VALUE) {
            payAmong(() -> debts.owingBefore(Long.MAX_VALUE));
        }
        try {
            if (isLedgerStored) {
                updateLedger();
            }
            synchronized (this) {
                ring.deleteOversized();
            }
        } catch (IOException cause) {
            report(cause);
        }
    }

    /** Nothing more is appended. If nothing is owed, the next start has nothing to redo. */
    public void close() throws IOException {
        synchronized (this) {
            ring.endLap();
        }
        retire();
    }

    /** Recovery takes a sealed segment to be durable. One that was damaged, and that the start has mended, is not. */
    private void forceSealed(String log, Place end) throws IOException {
        for (Path path : redone.getOrDefault(log, Set.of())) {
            if (path.getFileName().toString().compareTo(end.file()) < 0 && disk.exists(path)) {
                try (DiskFile segment = disk.open(path)) {
                    segment.force();
                }
            }
        }
        redone.remove(log);
    }

    private OptionalLong appendAndForce(List<Patch> patches) throws IOException {
        int sizeBytes = Frame.sizeOf(patches);
        checkAtMost("a frame's size", sizeBytes, "the limit", maxFrameBytes, dataFolder);
        LapWriter writer;
        long sequence;
        long endBytes;
        synchronized (this) {
            sequence = nextSequence++;
            writer = ring.writerFor(sequence, sizeBytes);
            overdueSequence = ring.overdueSequence();
            if (writer == null) {
                throw new IOException("all its files hold writes that are not yet synced in their segments");
            }
            if (writer.growthFor(sizeBytes) > 0 && !takeSpace.test(writer.growthFor(sizeBytes))) {
                return OptionalLong.empty();
            }
            // Before the write, which may reach the disk even if it fails.
            patches.forEach(patch -> debts.add(patch, sequence, true));
            endBytes = writer.write(sequence, patches);
        }
        writer.forceThrough(endBytes);
        isFailing = false;
        return OptionalLong.of(sequence);
    }

    /**
     * Does for logs that nobody tends what they would have done: otherwise one of them would keep every file in use.
     */
    private void payAmong(Supplier<Stream<String>> candidates) {
        synchronized (ledgerLock) {
            Set<String> logs;
            long lastSequence;
            synchronized (this) {
                logs = candidates
                        .get()
                        .filter(log -> !tended.contains(log))
                        .limit(MAX_LOGS_PAID_AT_ONCE)
                        .collect(Collectors.toCollection(TreeSet::new));
                // So that a recovery which starts now waits for the lock.
                doubtful.addAll(logs);
                lastSequence = nextSequence - 1;
            }
            try {
                Replay replay = Replay.of(logs, disk, dataFolder);
                logs.stream().filter(replay::force).forEach(log -> onForced(log, lastSequence));
            } catch (IOException cause) {
                report(cause);
            }
        }
    }

    /** Whoever comes first stores the revocations of all who are waiting. */
    private void updateLedger() throws IOException {
        synchronized (ledgerLock) {
            Ledger next;
            synchronized (this) {
                long firstSequence = ring.firstSequenceNeededFor(debts.oldestOwedSequence(), nextSequence);
                next = ledger.advancedTo(Math.max(ledger.firstSequence(), firstSequence), revocations);
            }
            if (isLedgerStored && next.equals(ledger)) {
                return;
            }
            Path folder = dataFolder.resolve(RedoFiles.FOLDER_NAME);
            if (!isLedgerStored) {
                disk.createFolder(folder);
                disk.syncFolder(dataFolder);
            }
            next.write(disk, folder);
            synchronized (this) {
                ledger = next;
                isLedgerStored = true;
                revocations.entrySet().removeIf(wanted -> !next.counts(wanted.getKey(), wanted.getValue() - 1));
                debts.follow(next);
                ring.retireBefore(next.firstSequence());
                overdueSequence = ring.overdueSequence();
            }
        }
    }

    private void report(IOException cause) {
        if (!isFailing) {
            LOG.warn(
                    "Cannot write the redo log, so each log is synced by itself, which is slower: {}. Check the disk"
                            + " and its free space.",
                    cause.getMessage());
        }
        isFailing = true;
    }
}
