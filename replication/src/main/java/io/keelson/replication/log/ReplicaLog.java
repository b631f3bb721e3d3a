package io.keelson.replication.log;

import io.keelson.batch.RecordBatch;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.Baseline;
import io.keelson.proto.peer.v1.Origin;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One replica's copy of a partition. It belongs to the partition's loop: call it there, and it calls back there, never
 * from inside a call. No method waits for the disk.
 *
 * <p>Invariant: {@code firstOffset <= startOffset <= highWatermark <= syncedEndOffset <= endOffset}, and every offset
 * from the first to the end is in one batch. A log starts out synced to its end. Once it has reported a fault or been
 * closed, it ignores every request and runs no further callback, even for requests made before.
 */
public interface ReplicaLog {
    /** Where the first batch starts. Segments go whole, so there may be deleted records between here and the start. */
    long firstOffset();

    /** The first offset that a reader may ask for. It is durable. */
    long startOffset();

    /** The offset after the last batch appended, which may not be on disk yet. */
    long endOffset();

    /** Everything below this offset survives a power cut. */
    long syncedEndOffset();

    /** Everything below this offset is committed. After a restart it may be lower than it was. */
    long highWatermark();

    /** Every transaction with a record below this offset has a committed marker. It is at most the high watermark. */
    default long stableOffset() {
        return Math.max(startOffset(), producers().transactions().stableOffset(highWatermark()));
    }

    /** Raises the high watermark, to a batch boundary at or below the synced end. */
    void advanceHighWatermark(long offset);

    /** The epochs of the batches up to {@link #endOffset}. */
    EpochHistory epochs();

    /** The producers of the batches up to {@link #endOffset}. Only the log changes the table. */
    ProducerTable producers();

    /**
     * Batches up to its position may have been removed or thinned. That is past the end while a copy is catching up.
     */
    Baseline baseline();

    Cleanup cleanup();

    /** Why a leader may not append this many bytes: they would cut into the disk's reserve. */
    Optional<Refusal> refusalToLead(int sizeBytes);

    /** Whether a follower may append this many bytes. It may go further into the reserve than a leader. */
    boolean hasRoomToFollow(int sizeBytes);

    /**
     * Appends a stamped batch that starts at the end offset, and takes over its bytes. The batch is readable at once,
     * and is synced together with whatever else has arrived by the time the disk is free.
     *
     * @param appendTimeMillis the leader's wall clock
     */
    void append(RecordBatch batch, long appendTimeMillis);

    /** What {@link #read} would give, or a first part of it, if that is in memory. */
    Optional<LogSlice> readRecent(long offset, long belowOffset, int maxBytes);

    /**
     * Reads whole batches, from the one that holds {@code offset}, while they end at or before {@code belowOffset} and
     * fit in {@code maxBytes}. It gives at least one, however large, and may stop early. Bytes from the disk are
     * verified first: damage is a fault, and is never returned.
     *
     * <p>Requires {@code firstOffset <= offset < belowOffset <= endOffset}, with {@code belowOffset} at a batch
     * boundary. If a truncation overtakes the read, it gives an empty slice.
     */
    void read(long offset, long belowOffset, int maxBytes, Consumer<LogSlice> done);

    /** False if no record from the offset up to the stable offset is aborted. */
    boolean mayHaveAborted(long offset);

    /**
     * As {@link #read}, and names the aborted transactions in the slice. Requires a limit at or below the stable
     * offset.
     */
    void readWithAborts(long offset, long belowOffset, int maxBytes, Consumer<LogSlice> done);

    /** Finds the first record below {@code belowOffset} whose timestamp is at least the one given. */
    void findByTime(long timestampMillis, long belowOffset, Consumer<Optional<TimedOffset>> done);

    /**
     * Durably removes every batch that ends after the offset, with what the epochs and producers derived from them, and
     * lowers the high watermark if it must. Until {@code done} runs, the caller does not append, read, truncate, or
     * trust any offset. By then the log is synced to its new end. If that would undo a clean-up, which takes an unclean
     * election, it removes everything.
     */
    void truncate(long endOffset, Runnable done);

    /** Durably takes over a leader's baseline, which is past the end. The caller waits as for a truncation. */
    void adopt(Baseline baseline, Runnable done);

    /** Durably removes everything, and goes on from the origin. The caller waits as for a truncation. */
    void restart(Origin origin, Baseline baseline, Runnable done);

    /** Sets who hears of syncs and faults. */
    void listen(Listener listener);

    /** What a log tells its replica. */
    interface Listener {
        /** The synced end offset has advanced. */
        void onSynced();

        /** The start or the compacted end may have advanced. */
        void onCleaned();

        /** The log is offline for good. This is the last call. */
        void onFault(LogFault fault);
    }
}
