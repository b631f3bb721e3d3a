package io.keelson.quorum.raft;

import com.codahale.metrics.Histogram;
import io.keelson.loop.Deferred;
import io.keelson.model.CannotRunException;
import java.io.IOException;

/**
 * Brings the store up to date with the ballot and the log. One write runs at a time, and whatever changes meanwhile
 * forms the next. Runs on Raft's loop, but for {@link #writeOnDisk}.
 */
final class StoreWriter {
    private final RaftEnvironment environment;
    private final Ballot ballot;
    private final RaftLog log;
    private final Steps steps;
    private final Runnable onSynced;
    private final Deferred nextWrite;
    private final Histogram syncNanos;
    private boolean isWriting;

    StoreWriter(RaftEnvironment environment, Ballot ballot, RaftLog log, Steps steps, Runnable onSynced) {
        this.environment = environment;
        this.ballot = ballot;
        this.log = log;
        this.steps = steps;
        this.onSynced = onSynced;
        this.nextWrite = steps.deferred(this::begin);
        this.syncNanos = environment.metrics().histogram("raft.sync.nanos");
    }

    /** Writes whatever has changed, once the loop has worked through what is queued. */
    void writeSoon() {
        if (isDue()) {
            nextWrite.request();
        }
    }

    private boolean isDue() {
        return !isWriting && (!ballot.isSynced() || log.hasUnwritten());
    }

    private void begin() {
        if (isDue()) {
            isWriting = true;
            StoreWrite write = log.beginWrite(
                    ballot.beginWrite().setCommitIndex(log.commitIndex()).build());
            long startNanos = environment.loop().nowNanos();
            environment.disk().execute(() -> writeOnDisk(write, startNanos));
        }
    }

    private void writeOnDisk(StoreWrite write, long startNanos) {
        try {
            environment.store().write(write);
        } catch (IOException cause) {
            // No retry: after a failed sync, a second one can report success for data that never reached the disk.
            fail(new CannotRunException(
                    "Cannot write the metadata store: " + cause.getMessage()
                            + ". Free space on its disk or replace the disk, then start the node again.",
                    cause));
            return;
        } catch (RuntimeException bug) {
            // An executor might swallow this, and leave the node waiting for ever.
            fail(bug);
            return;
        }
        steps.post(() -> finish(startNanos));
    }

    private void fail(RuntimeException failure) {
        steps.post(() -> {
            throw failure;
        });
    }

    private void finish(long startNanos) {
        syncNanos.update(environment.loop().nowNanos() - startNanos);
        isWriting = false;
        ballot.onWritten();
        log.onWritten();
        onSynced.run();
    }
}
