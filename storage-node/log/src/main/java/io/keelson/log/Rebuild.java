package io.keelson.log;

import io.keelson.batch.RecordBatch;
import java.io.IOException;
import java.util.List;
import java.util.TreeSet;

/** Writes a new log from batches that are given in order, just as a running node would. Belongs to one thread. */
final class Rebuild implements Wreck.Sink {
    private static final long GROUP_BYTES = 8 << 20;
    private static final LogTail.RollPolicy ROLL = new LogTail.RollPolicy(0, 0);
    private static final LogTail.RollPolicy GO_ON = new LogTail.RollPolicy(Integer.MAX_VALUE, Long.MAX_VALUE);

    private final long appendTimeMillis;
    private final LogTail tail;
    private final LogWriter writer;
    private long waitingBytes;

    /** Requires a folder that does not exist. Every batch gets the same append time, so no producer expires. */
    Rebuild(LogFolder folder, Manifest origin, long appendTimeMillis) throws IOException {
        Restoration.Result empty = new Restoration.Result(origin, List.of(), origin.atFloor(), new TreeSet<>());
        folder.writeManifest(origin);
        folder.writeEpochs(origin.epochs());
        this.appendTimeMillis = appendTimeMillis;
        this.tail = new LogTail(empty.end(), Long.MAX_VALUE);
        this.writer = new LogWriter(folder, Long.MAX_VALUE, empty);
    }

    @Override
    public void accept(RecordBatch batch, boolean startsSegment) throws IOException {
        tail.append(batch, appendTimeMillis, startsSegment ? ROLL : GO_ON);
        // With no high watermark to move, the table would otherwise remember every marker of the log.
        tail.producers().transactions().onCommitted(batch.endOffset());
        waitingBytes += batch.sizeBytes();
        if (waitingBytes >= GROUP_BYTES) {
            commit();
        }
    }

    /** Makes all of it durable. */
    void finish() throws IOException {
        commit();
        writer.snapshots().take(writer.end(tail.producers().encode()), 0);
    }

    private void commit() throws IOException {
        if (tail.hasGroup()) {
            writer.commit(tail.takeGroup(), 0);
        }
        waitingBytes = 0;
    }
}
