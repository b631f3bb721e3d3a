package io.keelson.replication;

import io.keelson.model.Answer;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.EpochEnd;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Isolation;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.LogSlice;
import io.keelson.replication.log.ReplicaLog;
import io.keelson.replication.log.TimedOffset;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * A leader's log as readers see it: the records below the high watermark, or below the stable offset. Those are true
 * for ever, so they are always served. Where the log ends is another matter, and a leader that is new or cut off
 * declines to say.
 *
 * <p>Owned by the partition's loop. Every callback runs once, if only to say that the leadership is over.
 */
public final class CommittedLog {
    private final String name;
    private final int leaderEpoch;
    private final long epochStartOffset;
    private final boolean readsCommitted;
    private final ReplicaLog log;
    private final BooleanSupplier mayHaveBeenReplaced;
    private final Map<Runnable, Long> watchers = new LinkedHashMap<>();
    private final Set<Consumer<Refusal>> onDisk = new LinkedHashSet<>();
    private Optional<Refusal> whyClosed = Optional.empty();

    CommittedLog(
            String name,
            int leaderEpoch,
            long epochStartOffset,
            Isolation isolation,
            ReplicaLog log,
            BooleanSupplier mayHaveBeenReplaced) {
        this.name = name;
        this.leaderEpoch = leaderEpoch;
        this.epochStartOffset = epochStartOffset;
        this.readsCommitted = isolation == Isolation.READ_COMMITTED;
        this.log = log;
        this.mayHaveBeenReplaced = mayHaveBeenReplaced;
    }

    public long startOffset() {
        return log.startOffset();
    }

    /** Everything below this can be read. See {@link #doubtAboutEnd} for whether a reader may have seen more. */
    public long endOffset() {
        return readsCommitted ? log.stableOffset() : log.highWatermark();
    }

    /** Why a reader may already have seen records beyond the high watermark, or empty if none can have. */
    public Optional<Refusal> doubtAboutEnd() {
        if (whyClosed.isPresent()) {
            return whyClosed;
        }
        if (mayHaveBeenReplaced.getAsBoolean()) {
            return Optional.of(cutOff(name));
        }
        if (log.highWatermark() < epochStartOffset) {
            return Optional.of(Refusal.of(
                    ErrorCode.LEADER_NOT_READY,
                    "The new leader of %s does not yet know how much is committed. It needs"
                            + " min.insync.replicas replicas in sync.",
                    name));
        }
        return Optional.empty();
    }

    /** As {@link #readAsStored}, with gaps in the place of markers and of what the reader is not to see. */
    public void read(long offset, OptionalInt lastEpoch, int maxBytes, Consumer<Fetched> done) {
        readAsStored(offset, lastEpoch, maxBytes, fetched -> done.accept(fetched.filtered()));
    }

    /**
     * Reads what is committed from the offset on, without waiting for more.
     *
     * @param lastEpoch the leader epoch of the record before the offset, if the reader has seen it
     */
    public void readAsStored(long offset, OptionalInt lastEpoch, int maxBytes, Consumer<Fetched> done) {
        Optional<Fetched> objection = whyClosed.map(Fetched::refused).or(() -> objectionTo(offset, lastEpoch));
        if (objection.isPresent() || offset >= endOffset() || maxBytes <= 0) {
            done.accept(
                    objection.orElseGet(() -> fetched(LogSlice.EMPTY, offset, compactedEndOffset(), Optional.empty())));
            return;
        }
        long compactedBefore = compactedEndOffset();
        Consumer<LogSlice> deliver =
                slice -> done.accept(fetched(slice, slice.endOffset(), compactedBefore, Optional.empty()));
        Consumer<Refusal> refuse = why -> done.accept(Fetched.refused(why));
        if (readsCommitted && log.mayHaveAborted(offset)) {
            log.readWithAborts(offset, endOffset(), maxBytes, unlessClosed(deliver, refuse));
            return;
        }
        log.readRecent(offset, endOffset(), maxBytes)
                .ifPresentOrElse(deliver, () -> log.read(offset, endOffset(), maxBytes, unlessClosed(deliver, refuse)));
    }

    /** The leader epoch in which the offset was written, or will be. */
    public int epochAt(long offset) {
        return offset >= epochStartOffset ? leaderEpoch : log.epochs().epochAt(offset);
    }

    /**
     * Where this log stops agreeing with a reader that has seen this epoch. Empty for one that this leader cannot
     * judge.
     */
    public Optional<EpochEnd> endOfEpoch(int epoch) {
        if (epoch < 0 || epoch > leaderEpoch) {
            return Optional.empty();
        }
        EpochEnd end = log.epochs().endOf(epoch, log.endOffset());
        boolean isExact = epoch == leaderEpoch || end.getEpoch() == EpochHistory.NO_EPOCH;
        return Optional.of(isExact ? end.toBuilder().setEpoch(epoch).build() : end);
    }

    /** Finds the first committed record whose timestamp is at least this one. */
    public void findByTime(long timestampMillis, Consumer<Answer<Optional<TimedOffset>>> done) {
        Optional<Refusal> doubt = doubtAboutEnd();
        log.findByTime(
                timestampMillis,
                endOffset(),
                unlessClosed(
                        found -> done.accept(
                                found.isEmpty() && doubt.isPresent() ? Answer.refused(doubt.get()) : Answer.of(found)),
                        why -> done.accept(Answer.refused(why))));
    }

    /** How much of the retention the record at this offset has used, by time or by size. It goes at 1. */
    public double retentionUsedAt(long offset) {
        return log.cleanup().retentionUsedAt(offset);
    }

    /** Runs the watcher once a read at the offset has something to say: records, or that the leadership is over. */
    public void watch(long offset, Runnable watcher) {
        if (offset < endOffset()) {
            watcher.run();
        } else {
            watchers.put(watcher, offset);
        }
    }

    public void unwatch(Runnable watcher) {
        watchers.remove(watcher);
    }

    void onCommitted() {
        wakeWatchers(endOffset() - 1);
    }

    void close(Refusal why) {
        whyClosed = Optional.of(why);
        List<Consumer<Refusal>> reading = List.copyOf(onDisk);
        onDisk.clear();
        wakeWatchers(Long.MAX_VALUE);
        reading.forEach(read -> read.accept(why));
    }

    static Refusal cutOff(String name) {
        return Refusal.of(
                ErrorCode.LEADER_NOT_READY,
                "The leader of %s hears from neither the controller nor its followers, and may have been"
                        + " replaced. Bring back the other nodes.",
                name);
    }

    private void wakeWatchers(long lastOffset) {
        if (watchers.isEmpty()) {
            return;
        }
        for (Runnable watcher : List.copyOf(watchers.keySet())) {
            Long offset = watchers.get(watcher); // An earlier watcher may have cancelled it.
            if (offset != null && offset <= lastOffset) {
                watchers.remove(watcher);
                watcher.run();
            }
        }
    }

    /** A read that outlives the leadership is dropped: a truncation may have put other records at its offsets. */
    private <T> Consumer<T> unlessClosed(Consumer<T> onResult, Consumer<Refusal> onClose) {
        onDisk.add(onClose);
        return result -> {
            if (onDisk.remove(onClose)) {
                onResult.accept(result);
            }
        };
    }

    private Optional<Fetched> objectionTo(long offset, OptionalInt lastEpoch) {
        if (lastEpoch.orElse(leaderEpoch) > leaderEpoch) {
            return Optional.of(Fetched.refused(
                    Refusal.of(ErrorCode.NOT_LEADER, "%s has had a later leader than this node.", name)));
        }
        if (lastEpoch.isPresent()) {
            EpochEnd own = log.epochs().endOf(lastEpoch.getAsInt(), log.endOffset());
            if (own.getEpoch() != lastEpoch.getAsInt() || own.getEndOffset() < offset) {
                long partsAt = Math.min(own.getEndOffset(), offset);
                return refuseIfSure(
                        partsAt,
                        Refusal.of(
                                ErrorCode.LOG_DIVERGED,
                                "Records read from %s before offset %d were since lost in an unclean election. Seek to"
                                        + " offset %d or earlier to go on.",
                                name,
                                offset,
                                partsAt));
            }
        }
        if (offset >= 0 && offset < log.startOffset()) {
            // However stale this leader is, what it has deleted stays deleted.
            return Optional.of(fetched(
                    LogSlice.EMPTY,
                    offset,
                    compactedEndOffset(),
                    Optional.of(Refusal.of(
                            ErrorCode.OFFSET_OUT_OF_RANGE,
                            "%s now starts at offset %d: the records before, such as %d, have been deleted. Read"
                                    + " from there on.",
                            name,
                            log.startOffset(),
                            offset))));
        }
        if (offset < 0 || offset > log.endOffset()) {
            return refuseIfSure(
                    offset,
                    Refusal.of(
                            ErrorCode.OFFSET_OUT_OF_RANGE,
                            "%s has no offset %d. Read from an offset between %d and %d.",
                            name,
                            offset,
                            log.startOffset(),
                            log.highWatermark()));
        }
        return Optional.empty();
    }

    private Optional<Fetched> refuseIfSure(long nextOffset, Refusal refusal) {
        return Optional.of(fetched(
                LogSlice.EMPTY,
                nextOffset,
                compactedEndOffset(),
                Optional.of(doubtAboutEnd().orElse(refusal))));
    }

    private Fetched fetched(LogSlice slice, long nextOffset, long compactedEndOffset, Optional<Refusal> refusal) {
        return new Fetched(
                slice,
                nextOffset,
                log.startOffset(),
                log.highWatermark(),
                log.stableOffset(),
                compactedEndOffset,
                log.cleanup().tombstoneEndOffset(),
                refusal);
    }

    /** A fresh copy has compacted nothing itself, but its source had compacted as far as any tombstone was released. */
    private long compactedEndOffset() {
        return Math.max(log.cleanup().compactedEndOffset(), log.cleanup().tombstoneEndOffset());
    }
}
