package io.keelson.log;

import io.keelson.log.disk.DamageException;
import io.keelson.loop.Deferred;
import io.keelson.replication.log.LogFault;
import io.keelson.replication.log.ReplicaLog;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Whether a log is online, and the disk jobs that it has in flight: any number of reads, and one write. Clean-up leaves
 * the end of the log alone, so its jobs count as reads. The first job that fails takes the log offline, and from then
 * on no outcome is passed on. Owned by the log's loop.
 */
final class LogActivity {
    private enum State {
        ONLINE,
        /** Takes no requests and makes no callbacks, but finishes its writes. */
        CLOSING,
        CLOSED,
        /** Faulted or abandoned, perhaps with writes undone. */
        OFFLINE
    }

    /** A job that waits for the reads which began before it was asked for. */
    private static final class Waiter {
        final long firstLaterRead;
        final Runnable job;
        int readsLeft;

        Waiter(long firstLaterRead, int readsLeft, Runnable job) {
            this.firstLaterRead = firstLaterRead;
            this.readsLeft = readsLeft;
            this.job = job;
        }
    }

    private final LogFolder folder;
    private final LoopShare share;
    private final LogMetrics metrics;
    private final Runnable startNextWrite;
    private final Runnable release;
    private final Deferred wakeUp;
    private final Queue<Waiter> afterReads = new ArrayDeque<>(0);

    private State state = State.ONLINE;
    private boolean isWriting;
    private int readsInFlight;
    private long readsBegun;
    private ReplicaLog.@Nullable Listener listener;
    private @Nullable Consumer<Boolean> onStopped;

    /**
     * @param startNextWrite runs whenever the log may start a write, which it need not do
     * @param release runs once, when the log has no more use for its memory
     */
    LogActivity(LogFolder folder, LoopShare share, LogMetrics metrics, Runnable startNextWrite, Runnable release) {
        this.folder = folder;
        this.share = share;
        this.metrics = metrics;
        this.startNextWrite = startNextWrite;
        this.release = release;
        this.wakeUp = new Deferred(share.loop(), this::proceed);
    }

    boolean isOnline() {
        return state == State.ONLINE;
    }

    boolean isReading() {
        return readsInFlight > 0;
    }

    void listen(ReplicaLog.Listener newListener) {
        listener = newListener;
    }

    void announceSync() {
        if (isOnline() && listener != null) {
            listener.onSynced();
        }
    }

    void announceCleanup() {
        if (isOnline() && listener != null) {
            listener.onCleaned();
        }
    }

    /** There may be something to write. It waits for the loop's current work, whose appends then share one sync. */
    void wake() {
        wakeUp.request();
    }

    <T> void write(DiskJobs.Job<T> job, Consumer<T> done) {
        isWriting = true;
        share.jobs().run(markingDamage(job), result -> endWrite(() -> done.accept(result)), this::onWriteFailed);
    }

    /** For a write that another job carries out. It ends with {@link #endWrite} or {@link #onWriteFailed}. */
    void beginWrite() {
        isWriting = true;
    }

    /** Has the checkpoint written, which counts as this log's write. */
    void record(Checkpointer.Entry checkpoint, Runnable done) {
        isWriting = true;
        checkpoint.recordNow(share.loop(), () -> endWrite(done), this::onWriteFailed);
    }

    <T> void read(DiskJobs.Job<T> job, Consumer<T> done) {
        long read = beginRead();
        share.jobs().run(markingDamage(job), result -> endRead(read, () -> done.accept(result)), cause -> {
            fence(cause);
            endRead(read, () -> {});
        });
    }

    /**
     * Runs a job that can wait behind others of its kind, though not once the log is closing. It counts as a read.
     *
     * @param ended runs whatever happens
     */
    void inBackground(DiskJobs.Action action, Runnable ended) {
        long read = beginRead();
        Runnable finish = () -> {
            endRead(read, () -> {});
            ended.run();
        };
        DiskJobs.Job<Boolean> job = () -> {
            action.run();
            return true;
        };
        (isOnline() ? share.backgroundJobs() : share.jobs()).run(markingDamage(job), ran -> finish.run(), cause -> {
            fence(cause);
            finish.run();
        });
    }

    /** Runs a job that deals with its own failures. */
    void tidy(Runnable job, Runnable done) {
        read(
                () -> {
                    job.run();
                    return true;
                },
                ran -> done.run());
    }

    /** The same, once the reads now in flight have ended. */
    void afterReads(Runnable job) {
        afterReads.add(new Waiter(readsBegun, readsInFlight, job));
        startWaiters();
    }

    /** Ends a read that needs no job, in a later task as if it had. */
    void answer(Runnable done) {
        long read = beginRead();
        share.loop().execute(() -> endRead(read, done));
    }

    /** Lets the log write until it has nothing left. Once no job is in flight, says whether all of them worked. */
    void close(Consumer<Boolean> synced) {
        if (isOnline()) {
            state = State.CLOSING;
        }
        onStopped = synced;
        wake();
    }

    /** Starts no further write, and calls back once no job is in flight. */
    void abandon(Runnable stopped) {
        stop(State.OFFLINE);
        close(synced -> stopped.run());
    }

    <T> DiskJobs.Job<T> markingDamage(DiskJobs.Job<T> job) {
        return () -> {
            try {
                return job.run();
            } catch (DamageException e) {
                folder.markSuspect();
                throw e;
            }
        };
    }

    private boolean isStopped() {
        return state == State.CLOSED || state == State.OFFLINE;
    }

    /** Starts the next write, if it can. */
    void proceed() {
        if (!isWriting && !isStopped()) {
            startNextWrite.run();
        }
        Consumer<Boolean> waiting = onStopped;
        if (waiting != null && !isWriting && !isReading()) {
            onStopped = null;
            stop(state == State.CLOSING ? State.CLOSED : state);
            waiting.accept(state == State.CLOSED);
        }
    }

    void endWrite(Runnable then) {
        isWriting = false;
        if (!isStopped()) {
            then.run();
        }
        proceed();
    }

    private long beginRead() {
        readsInFlight++;
        return readsBegun++;
    }

    private void startWaiters() {
        while (!afterReads.isEmpty() && afterReads.element().readsLeft == 0) {
            tidy(afterReads.remove().job, () -> {});
        }
    }

    private void endRead(long read, Runnable then) {
        readsInFlight--;
        for (Waiter waiter : afterReads) {
            waiter.readsLeft -= read < waiter.firstLaterRead ? 1 : 0;
        }
        if (isOnline()) {
            startWaiters();
            then.run();
        }
        if (!isReading()) {
            wake();
        }
    }

    void onWriteFailed(IOException cause) {
        endWrite(() -> fence(cause));
    }

    /** Nothing is tried again: after a failed force, a second one can report success for bytes that are lost. */
    private void fence(IOException cause) {
        if (isStopped()) {
            return;
        }
        boolean wasOnline = isOnline();
        stop(State.OFFLINE);
        LogFault fault = FaultReporter.report(folder.name(), cause, metrics);
        if (wasOnline && listener != null) {
            listener.onFault(fault);
        }
    }

    private void stop(State last) {
        if (!isStopped()) {
            release.run();
        }
        state = last;
    }
}
