package io.keelson.log;

import io.keelson.log.redo.Patch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes a log's tail to the disk. A small group that only lengthens the last segment shares a sync with other logs',
 * and any other has its own. Snapshots, and the forces that shared syncs leave owing, run beside the commits. Owned by
 * the log's loop.
 */
final class Committer {

    private final PartitionLog log;
    private final LogActivity activity;
    private final LoopShare share;
    private final LogMetrics metrics;
    private final String redoName;
    private final LogTail tail;
    private final LogWriter writer;
    private final SnapshotSchedule.Debt snapshotDebt;
    private final WriteBack.Debt forceDebt;

    /** One object, so that the log waits for a shared commit only once. */
    private final Runnable retry;

    /** The last segment as far as it is synced, and the latest frame of the redo log that holds any of that. */
    private Segment synced;

    private long lastSequence = -1;
    private boolean isSnapshotting;

    /** The producers as of the end of the group that was last taken, if a snapshot is to follow that group. */
    private @Nullable ByteBuffer producersToSnapshot;

    Committer(PartitionLog log, LogTail tail, LogWriter writer, LoopShare share, LogMetrics metrics) {
        this.log = log;
        this.activity = log.activity();
        this.share = share;
        this.metrics = metrics;
        this.redoName = writer.folderName();
        this.tail = tail;
        this.writer = writer;
        this.snapshotDebt = share.snapshots().newDebt(activity::wake);
        this.forceDebt = share.writeBack().newDebt(this::writeBack);
        this.retry = activity::proceed;
        this.synced = writer.active();
    }

    void onAppended(Appended appended) {
        if (appended.startsSegment()) {
            snapshotDebt.clear();
        }
        snapshotDebt.add(appended.batch().sizeBytes());
    }

    /** Starts to commit what is waiting, or waits for its turn. Requires that the log has no write in flight. */
    void commit() {
        boolean isShared =
                activity.isOnline() && tail.onlyLengthens() && share.commits().suits(tail.waitingBytes());
        if (isShared && !share.commits().admits(tail.waitingBytes(), retry)) {
            return;
        }
        Group group = tail.takeGroup();
        // The table describes the end of the log, which under load is on disk at no other moment than after this group.
        producersToSnapshot = snapshotDebt.isDue() && !isSnapshotting ? captureProducers() : null;
        long startNanos = share.loop().nowNanos();
        if (isShared) {
            activity.beginWrite();
            share.commits().join(new Shared(group, startNanos), group.sizeBytes());
        } else {
            long committed = log.highWatermark();
            forceNow(() -> writer.commit(group, committed), changed -> onSynced(group, changed, startNanos));
        }
    }

    /** Seals the last segment. Requires that nothing is waiting or in flight. */
    void roll(Runnable done) {
        ByteBuffer producers = captureProducers();
        long committed = log.highWatermark();
        forceNow(() -> writer.roll(producers, committed), segment -> done.run());
    }

    /** Requires that nothing is waiting or in flight. */
    void snapshotIfDue() {
        if (activity.isOnline() ? snapshotDebt.isDue() && !isSnapshotting : snapshotDebt.isOwed()) {
            snapshot(captureProducers());
        }
    }

    void checkSideFiles(LogScrub scrub, Stretch stretch) {
        scrub.checkSideFiles(writer, stretch, snapshotDebt);
    }

    /** It is not used again. */
    void discard() {
        snapshotDebt.clear();
        forceDebt.clear();
        tail.takeGroup();
    }

    private <T> void forceNow(DiskJobs.Job<T> forcing, Consumer<T> done) {
        forceDebt.clear();
        activity.write(
                () -> {
                    T result = forcing.run();
                    share.redo().onForced(redoName, Long.MAX_VALUE);
                    return result;
                },
                done);
    }

    private void onSynced(Group group, List<Segment> changed, long startNanos) {
        metrics.syncNanos().update(share.loop().nowNanos() - startNanos);
        metrics.groupBatches().update(group.batches().size());
        metrics.writtenBytes().inc(group.sizeBytes());
        synced = changed.get(changed.size() - 1);
        if (producersToSnapshot != null) {
            snapshot(producersToSnapshot);
            producersToSnapshot = null;
        }
        log.onSynced(group, changed);
    }

    private ByteBuffer captureProducers() {
        snapshotDebt.clear();
        return tail.producers().encode();
    }

    private void snapshot(ByteBuffer producers) {
        Snapshot snapshot = writer.end(producers);
        long committed = log.highWatermark();
        isSnapshotting = true;
        forceBeside(() -> writer.snapshots().take(snapshot, committed), () -> {
            isSnapshotting = false;
            activity.wake();
        });
    }

    private void writeBack(Runnable ended) {
        Segment segment = synced;
        if (log.isFree()) {
            forceBeside(() -> writer.sync().force(segment), ended);
        } else {
            ended.run(); // A rework or a stop forces it, unless nothing is cut. Then its snapshot does.
        }
    }

    private void forceBeside(DiskJobs.Action forcing, Runnable ended) {
        forceDebt.clear();
        long sequence = lastSequence;
        activity.inBackground(
                () -> {
                    forcing.run();
                    share.redo().onForced(redoName, sequence);
                },
                () -> {
                    share.writeBack().keepTicking();
                    ended.run();
                });
    }

    private final class Shared implements SharedCommits.Member {
        private final Group group;
        private final long startNanos;

        Shared(Group group, long startNanos) {
            this.group = group;
            this.startNanos = startNanos;
        }

        @Override
        public Patch write() throws IOException {
            return activity.markingDamage(() -> writer.lengthen(group)).run();
        }

        @Override
        public void onWritten(OptionalLong sequence) {
            activity.endWrite(() -> {
                List<Segment> changed = List.of(writer.active());
                if (sequence.isPresent()) {
                    lastSequence = sequence.getAsLong();
                    synced = writer.active();
                    forceDebt.add(lastSequence, group.sizeBytes());
                    onSynced(group, changed, startNanos);
                } else {
                    share.writeBack().keepTicking();
                    forceNow(writer::force, forced -> onSynced(group, changed, startNanos));
                }
            });
        }

        @Override
        public void onFailed(IOException cause) {
            activity.onWriteFailed(cause);
        }
    }
}
