package io.keelson.quorum.raft;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.keelson.proto.peer.v1.RaftEntry;

/** Feeds the committed log to the state machine, and snapshots it as the log grows. Runs on Raft's loop. */
final class Replay {
    private final RaftLog log;
    private final StateMachine machine;
    private final long snapshotThresholdBytes;
    private final Counter snapshotsTaken;
    private final Counter snapshotsRestored;
    private long appliedIndex;
    private long bytesSinceSnapshot;

    Replay(RaftLog log, StateMachine machine, long snapshotThresholdBytes, MetricRegistry metrics) {
        this.log = log;
        this.machine = machine;
        this.snapshotThresholdBytes = snapshotThresholdBytes;
        this.snapshotsTaken = metrics.counter("raft.snapshots.taken");
        this.snapshotsRestored = metrics.counter("raft.snapshots.restored");
    }

    /** Calls the state machine at most once, and returns whether there was anything to do. */
    boolean advance() {
        if (appliedIndex < log.snapshotIndex()) {
            appliedIndex = log.snapshotIndex();
            bytesSinceSnapshot = 0;
            snapshotsRestored.inc();
            machine.restore(appliedIndex, log.snapshot().getData());
        } else if (appliedIndex < log.commitIndex()) {
            RaftEntry entry = log.entryAt(++appliedIndex);
            bytesSinceSnapshot += entry.getSerializedSize();
            if (entry.hasData()) {
                machine.apply(appliedIndex, entry.getData());
            }
        } else if (bytesSinceSnapshot > 0 && bytesSinceSnapshot >= snapshotThresholdBytes) {
            bytesSinceSnapshot = 0;
            snapshotsTaken.inc();
            log.compact(appliedIndex, machine.snapshot());
        } else {
            return false;
        }
        return true;
    }
}
